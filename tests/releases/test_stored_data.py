"""What each release stored opens whole in this version, on both databases. `make.py` wrote the archives."""

import csv
import io
import json
import re
import shutil
import tarfile
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
from sqlalchemy import MetaData, create_engine, null, text

from consensa import Assign
from consensa.kinds import parse_spec
from consensa_migrations import current, upgrade
from testbed.requests import TABLE, answer, small
from testbed.servers import Deployment

ARCHIVES = sorted(Path(__file__).parent.glob("*.tar.xz"))
RENAMED = re.compile(r"(heatmap|annotation_\d+|consensus|gain|reach|shift)\.(svg|png)")
"""The figures whose new names the changelog gives."""
NUMBER = re.compile(r"(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)")


def restore(database, deployment):
    """For Postgres, the release's migrations make its schema, and its rows are copied in."""
    if not deployment.production:
        (deployment.folder / "data").mkdir()
        shutil.copy(database, deployment.folder / "data")
        return
    source, schema = create_engine(f"sqlite:///{database}"), MetaData()
    with source.connect() as old:
        upgrade(deployment.engine, current(old))
        schema.reflect(deployment.engine, only=lambda name, _: name != "alembic_version")
        with deployment.engine.begin() as new:
            for table in schema.sorted_tables:
                for row in old.execute(text(f"SELECT * FROM {table.name}").columns(*table.c)).mappings():
                    new.execute(table.insert().values({name: null() if v is None else v for name, v in row.items()}))
            new.execute(text("SELECT setval(pg_get_serial_sequence('tasks', 'id'), max(id)) FROM tasks"))
    source.dispose()


@pytest.fixture(scope="module", params=ARCHIVES, ids=lambda path: path.name.removesuffix(".tar.xz"))
def unpacked(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(request.param) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module", params=["embedded", "production"])
def old(request, unpacked):
    """This version, serving a release's database to the holder of that release's key."""
    production = request.param == "production"
    if production:
        request.getfixturevalue("needs_production")
    known = json.loads((unpacked / "known.json").read_text())
    with Deployment(production, restore=partial(restore, unpacked / "consensa.db")) as server:
        yield SimpleNamespace(**known, client=server.client(known["key"]), http=server.http(known["key"]))


def within(now, then):
    """`now` without the fields that have been added since `then`."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: within(value, then[name]) for name, value in now.items() if name in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(within, now, then))
    return now


def assert_same_text(now, then, where):
    """The same words, and the same numbers but for a last digit, which another processor may round differently."""
    now, then = NUMBER.split(now), NUMBER.split(then)
    assert now[::2] == then[::2], where
    for new, was in zip(now[1::2], then[1::2], strict=True):
        if (new + was).replace("-", "").isdigit():
            assert new == was, where
        else:
            assert float(new) == pytest.approx(float(was), 2e-5, 2e-6), where


def columns(table):
    return {name: "\n".join(cells) for name, *cells in zip(*csv.reader(io.StringIO(table)), strict=True)}


def test_every_resource_and_result_reads_back_with_all_its_values(old):
    for path, then in old.answers.items():
        if not isinstance(then, str):
            assert within(old.http.get(path).raise_for_status().json(), then) == then, path
    for job in old.jobs.values():
        then = old.answers[f"/v1/jobs/{job}/result"]
        assert within(old.client.result(job).model_dump(mode="json"), then) == then


def test_labels_and_idempotency_keys_still_find_their_things(old):
    assert {job.external_id: job.id for job in old.client.jobs(tag="kept")} == old.jobs
    assert [dataset.id for dataset in old.client.datasets(external_id="table")] == [old.datasets["table"]]
    again = old.client.submit_batch([small({"text": TABLE}), small(old.datasets["table"], k=[99])], key="plate-1")
    assert f"/v1/batches/{again.id}" in old.answers


def test_the_tables_and_text_files_hold_what_they_held(old):
    for path, then in old.answers.items():
        if isinstance(then, str):
            now = old.http.get(path).raise_for_status().text
            if path.endswith(".csv"):
                now = columns(now)
                for name, cells in columns(then).items():
                    assert_same_text(now[name], cells, (path, name))
            else:
                assert_same_text(now, then, path)


@pytest.mark.parametrize("old", ["embedded"], indirect=True)
def test_every_listed_file_and_report_can_be_made(old):
    """Drawing is slow, and the same on either database. A PNG is its SVG painted, so one for each job will do."""
    for name, job in old.jobs.items():
        files = [file.name for file in old.client.result(job).files]
        later_pngs = [file for file in files if file.endswith(".png")][1:]
        for route in ["report", "overview", "answer", *(f"files/{file}" for file in files if file not in later_pngs)]:
            made = old.http.get(f"/v1/jobs/{job}/{route}")
            assert made.is_success, (name, route, made.text)
            assert made.content, (name, route)


def test_the_queued_job_runs(old):
    fresh = old.client.run(parse_spec(old.client.job(old.queued).spec))
    assert answer(old.client.result(old.queued)) == answer(fresh)


MODELS = ["consensus", "consensus/sampled", "cluster", "cluster/gmm", "explore", "ensemble", "linkage_grid"]
MOLECULE_MODELS = ["consensus/molecules", "cluster/butina", "ensemble/molecules"]


@pytest.mark.parametrize("name", MODELS + MOLECULE_MODELS)
def test_a_stored_model_gives_its_items_their_clusters(old, name):
    job = old.client.job(old.jobs[name])
    placed = old.client.run({"kind": "assign", "dataset": job.spec["dataset"], "model": job.id})
    assert (old.client.table(placed).cluster == old.client.table(job).cluster).mean() >= 0.95


def test_a_stored_model_gives_new_items_the_answers_that_it_gave(old):
    for name in (name for name in old.jobs if name.startswith("assign")):
        then = columns(old.answers[f"/v1/jobs/{old.jobs[name]}/files/assignments.csv"])
        again = old.client.run(old.client.job(old.jobs[name]).spec).provenance.job
        now = columns(old.http.get(f"/v1/jobs/{again}/files/assignments.csv").text)
        for column in ("id", "cluster", "confidence", "outlier"):
            assert_same_text(now[column], then[column], (name, column))


@pytest.mark.parametrize("name", [*MODELS, *MOLECULE_MODELS, "consensus/distances", "ensemble/partitions"])
def test_a_stored_job_can_be_characterized(old, name):
    annotations = None if name in MOLECULE_MODELS else old.datasets["annotations"]
    result = old.client.run({"kind": "characterize", "job": old.jobs[name], "annotations": annotations})
    sizes = old.client.table(old.jobs[name]).cluster.value_counts()
    assert result.clusters
    assert all(entry.size == sizes[entry.cluster] for entry in result.clusters)


def test_a_stored_contact_model_predicts_what_it_did(old):
    then = old.jobs["contact_map"]
    now = old.client.run(old.client.job(then).spec).provenance.job

    def scores(text):
        rows = [line.split() for line in text.splitlines() if line[:1].isdigit()]
        return {(i, j): float(score) for i, j, *_, score in rows}

    expected = scores(old.answers[f"/v1/jobs/{then}/files/p0.rr"])
    assert expected
    assert scores(old.http.get(f"/v1/jobs/{now}/files/p0.rr").text) == pytest.approx(expected, abs=0.01)


def test_stored_specs_run_again_on_the_stored_datasets(old):
    for name, job in old.jobs.items():
        again, stored = old.client.run(old.client.job(job).spec), old.client.result(job)
        assert again.provenance.inputs == stored.provenance.inputs, name
        saved, saved_then = ({file.name for file in each.files if not file.on_request} for each in (again, stored))
        for file in saved_then - saved:
            assert RENAMED.fullmatch(file), f"`consensa run` no longer saves {file} of {name}"
            assert file.endswith(".png") or again.file(file), "A server still answers to the old name"


def test_the_migration_counts_the_warnings_of_stored_jobs(old):
    counts = {job: len(old.answers[f"/v1/jobs/{job}/result"]["warnings"]) for job in old.jobs.values()}
    assert any(counts.values())
    assert {job: old.client.job(job).n_warnings for job in counts} == counts


def test_a_stored_job_can_be_saved_as_a_model(old):
    job = old.client.job(old.jobs["consensus"])
    saved = old.client.save_model("kept", job)
    by_name, by_id = (old.client.run(Assign(dataset=job.spec["dataset"], model=model)) for model in (saved, job))
    assert by_name.clusters == by_id.clusters
