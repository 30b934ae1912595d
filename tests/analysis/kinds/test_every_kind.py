"""What holds for every kind, shown on its own example."""

import io
import json
import re
from functools import cache
from importlib import import_module

import pandas as pd
import pytest

import consensa
from consensa.kinds import KINDS
from consensa_analysis.data import samples
from testbed.data import ROOT
from tests.support.pages import assert_accessible, assert_legible, open_report


def example_of(client, kind):
    """The kind's example, with each sample's name replaced by a dataset's id, and each kind's by a finished job's."""
    if (ROOT / "tests/support/examples" / f"{kind}.py").exists():  # No sample suits it, so its input is generated.
        return import_module(f"tests.support.examples.{kind}").example(client)

    def filled(value):
        if isinstance(value, list):
            return [filled(entry) for entry in value]
        if isinstance(value, str) and value in KINDS:
            return client.run(example_of(client, value)).provenance.job
        return client.sample(value).id if isinstance(value, str) and value in samples.names() else value

    fields = KINDS[kind].model_json_schema()["properties"]
    inputs = {name for name, field in fields.items() if "x-dataset-types" in field} | {"job", "jobs", "model"}
    return KINDS[kind](
        **{name: filled(value) if name in inputs else value for name, value in KINDS[kind].example.items()}
    )


class Library:
    """What the examples ask of a client, done without a server."""

    sample = upload = staticmethod(consensa.read)
    run = staticmethod(consensa.run)


@cache
def in_the_library(kind):
    return consensa.run(example_of(Library, kind))


@pytest.fixture(scope="module", params=KINDS)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def result(kind, client):
    return client.run(example_of(client, kind))


def comparable(result):
    """Its JSON, without what differs between any two runs. An archive's hash covers the time at which it was made."""
    run_specific = {"timings": True, "versions": True, "inputs": {"__all__": {"sha256"}}}
    text = result.model_dump_json(exclude={"provenance": run_specific})
    return json.loads(re.sub(r"(ds|job)_[0-9a-f]{24}", r"\1", text))


def test_the_library_gives_what_the_server_does(kind, result):
    here = in_the_library(kind)
    assert type(here) is type(result)
    assert comparable(here) == comparable(result)
    for name in result.tables:
        assert here.file(f"{name}.csv") == result.file(f"{name}.csv"), name
    assert here.figure().svg == result.figure().svg


def test_every_listed_table_is_a_frame_like_its_csv(result):
    assert result.tables
    for name in result.tables:
        frame, saved = result.table(name), pd.read_csv(io.BytesIO(result.file(f"{name}.csv")))
        assert (list(frame.columns), len(frame)) == (list(saved.columns), len(saved)), name


def test_the_result_says_where_it_came_from(result):
    record = result.provenance
    assert result.summary
    assert record.citations
    assert record.seed == record.parameters["seed"] == 0
    assert {"consensa", "python", "numpy"} <= set(record.versions)
    assert record.timings["total"] > 0
    assert all(len(source.sha256) == 64 for source in record.inputs)


def test_no_nan_reaches_the_result(deployment, result):
    text = deployment.http().get(f"/v1/jobs/{result.provenance.job}/result").text
    assert json.loads(text, parse_constant=pytest.fail)["summary"] == result.summary


def test_every_listed_file_downloads(client, result, tmp_path):
    assert result.files
    for file in result.files:
        assert client.download(result, file.name, tmp_path).stat().st_size > 0


def test_the_report_stands_alone_and_starts_with_the_summary(client, result, browser, tmp_path):
    page = open_report(browser, client.download(result, "report.html", tmp_path))
    assert result.summary[0] in page.inner_text("header")
    page.close()


def test_the_report_answers_in_the_readers_words_and_suits_any_reader(kind, browser, tmp_path):
    path = tmp_path / "report.html"
    path.write_bytes(in_the_library(kind).file("report.html"))
    page = open_report(browser, path)
    assert page.locator("header dt").count() >= 2
    assert not re.findall(r".*\b[Ii]tems?\b.*", page.inner_text("body").partition("Computed by Consensa")[0])
    assert page.locator("table").count() == page.locator("[data-save=csv]").count()
    assert_accessible(page)
    assert_legible(page)
    page.close()
