"""`consensa run`, embedded and against a server."""

import json
import os
import subprocess

import pandas as pd
import pytest
from pydantic import ValidationError

from consensa import Consensus
from consensa.errors import InvalidInput
from consensa_service.commands.arguments import parse
from consensa_service.commands.inputs import plan
from testbed.cells import cell_counts, write_10x_folder
from testbed.data import planted
from testbed.servers import CONSENSA, clean_environment


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "inputs" / "samples.tsv"
    path.parent.mkdir()
    pd.DataFrame(planted([9, 9], 6)[0].T).add_prefix("s").rename(index="g{}".format).to_csv(path, sep="\t")
    return path


def run(folder, *arguments, stdin="", **settings):
    environment = clean_environment(data_dir=folder / "data", **settings)
    return subprocess.run(
        [*CONSENSA, "run", *map(str, arguments)],
        cwd=folder,
        env=environment,
        input=stdin,
        capture_output=True,
        text=True,
    )


def test_the_built_in_sample_leaves_a_report_tables_and_figures(tmp_path):
    done = run(tmp_path, "consensus", "wine")
    assert done.stdout.startswith("Clustered 178 samples"), done.stderr
    out = tmp_path / "consensa-results"
    assert json.loads((out / "result.json").read_text())["k"] == 3
    assert {"report.html", "assignments.csv", "consensus_k3.csv", "cdf.svg", "cdf.png"} <= {
        p.name for p in out.iterdir()
    }


@pytest.mark.parametrize(("words", "status"), [("run cluster wine --k 3", 0), ("jobs", 141)])
def test_a_reader_that_has_gone_is_no_error_and_loses_no_result(embedded, tmp_path, words, status):
    key = embedded.new_project()
    embedded.client(key).submit({"kind": "cluster", "dataset": "wine", "k": 2})
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    environment = clean_environment(url=embedded.url, api_key=key)
    with os.fdopen(writing_end) as pipe:
        done = subprocess.run(
            [*CONSENSA, *words.split()], cwd=tmp_path, env=environment, stdout=pipe, stderr=subprocess.PIPE, text=True
        )
    assert done.returncode == status
    assert "Broken" not in done.stderr
    assert (tmp_path / "consensa-results/report.html").exists() == words.startswith("run")


def test_an_empty_input_is_not_the_working_folder():
    with pytest.raises(InvalidInput, match="INPUT is empty"):
        plan(None, parse(["run", "cluster", ""]))


def test_flags_override_the_spec_file_on_a_server(deployment, table, tmp_path):
    (tmp_path / "spec.json").write_text('{"resamples": 30, "seed": 1, "preprocess": {"scale": "center"}}')
    flags = ["--items", "columns", "--k", "2-3,5", "--top-features", "4", "--item_fraction", "0.9", "--seed", "8"]
    done = run(
        tmp_path,
        "consensus",
        table,
        *flags,
        "--spec",
        "spec.json",
        "--out",
        "o",
        url=deployment.url,
        api_key=deployment.key or "",
    )
    assert done.returncode == 0, done.stderr
    used = json.loads((tmp_path / "o/result.json").read_text())["provenance"]["parameters"]
    assert (used["k"], used["resamples"], used["seed"], used["item_fraction"]) == ([2, 3, 5], 30, 8, 0.9)
    assert (used["preprocess"]["scale"], used["preprocess"]["top_features"]) == ("center", 4)
    assert not (tmp_path / "data").exists()


def test_a_folder_makes_a_job_of_each_file_and_a_bad_one_stops_no_other(embedded, table, tmp_path):
    table.with_name("a-note.txt").write_text("")
    table.with_name("copy.tsv").write_bytes(table.read_bytes())
    done = run(tmp_path, "consensus", table.parent, "--items", "columns", "--k", "2", "--out", "o", url=embedded.url)
    assert done.returncode == 1
    assert done.stderr.startswith("Error in a-note.txt: ")
    assert done.stderr.endswith("1 of 3 inputs failed: 'a-note.txt'.\n")
    assert {path.parent.name for path in tmp_path.glob("o/*/report.html")} == {"copy.tsv", "samples.tsv"}


def test_files_left_by_an_earlier_job_are_named_and_kept(embedded, table, tmp_path):
    words = ["consensus", table, "--items", "columns", "--k"]
    assert "earlier job" not in run(tmp_path, *words, "2-3", url=embedded.url).stderr
    warning = run(tmp_path, *words, "2", url=embedded.url).stderr.partition("earlier job's")[2]
    assert "_k3" in warning
    assert "_k2" not in warning
    assert (tmp_path / "consensa-results/consensus_k3.csv").exists()


def test_the_input_may_be_a_pipe(embedded, table, tmp_path):
    done = run(tmp_path, "cluster", "/dev/stdin", "--items", "columns", stdin=table.read_text(), url=embedded.url)
    assert done.stdout.startswith("Clustered 18 samples"), done.stderr


def planned(client, *words):
    return [job.spec() for job in plan(client, parse(["run", *map(str, words)]))]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--k", "2", "3"], {"k": [2, 3]}),
        (["--k", "3"], {"k": 3}),
        (["--linkage", "average"], {"linkage": "average"}),
        (["--log2"], {"preprocess": {"log2": True}}),
        (["--items", "rows"], {}),
    ],
)
def test_the_input_may_follow_a_flag(local, flags, expected):
    (spec,) = planned(local, "consensus", *flags, "wine")
    assert spec == Consensus(dataset=spec.dataset, **expected)
    assert local.dataset(spec.dataset).filename == "wine"


def test_the_input_overrides_the_spec_files_dataset(local, tmp_path):
    (tmp_path / "spec.json").write_text('{"kind": "consensus", "dataset": "ID", "seed": 4}')
    (spec,) = planned(local, "consensus", "wine", "--spec", tmp_path / "spec.json")
    assert (local.dataset(spec.dataset).filename, spec.seed) == ("wine", 4)


def test_a_result_saved_by_an_earlier_release_is_repeated_as_it_ran(local, table):
    """Releases up to 0.2.0 wrote neither `preprocess.auto` nor how each input was read."""
    result = local.run({"kind": "cluster", "dataset": local.upload(table, items="columns").id, "k": 2})
    saved = result.model_dump(mode="json")
    (record,) = saved["provenance"]["inputs"]
    del record["reading"]
    saved["provenance"]["parameters"]["preprocess"] = {"log2": False, "impute": "median", "scale": "auto"}
    (table.parent / "result.json").write_text(json.dumps(saved))
    (spec,) = planned(local, "cluster", "--spec", table.parent)
    assert (spec.dataset, spec.preprocess.auto, spec.preprocess.scale) == (record["id"], False, "auto")

    local.delete(record["id"], cascade=True)
    with pytest.raises(InvalidInput, match=r"does not say how .*samples\.tsv was read"):
        planned(local, "cluster", "--spec", table.parent)
    (spec,) = planned(local, "cluster", "--spec", table.parent, "--items", "columns")
    assert local.dataset(spec.dataset).n_items == 18


def test_a_port_past_the_range_is_refused(capsys):
    with pytest.raises(SystemExit):
        parse(["serve", "--port", "99999"])
    assert "invalid port" in capsys.readouterr().err


def test_a_wrong_parameter_is_refused_before_any_upload(table):
    with pytest.raises(ValidationError, match="linkage"):
        planned(None, "consensus", table, "--linkage", "closest")


def test_a_folder_of_results_stands_for_its_job(local, table, tmp_path):
    (tmp_path / "result.json").write_text('{"summary": [], "provenance": {"job": "job_1"}}')
    assert planned(local, "characterize", tmp_path)[0].job == "job_1"
    assert planned(local, "assign", "--model", tmp_path, table)[0].model == "job_1"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["absent.csv"], "neither a file nor a sample"),
        (["wine", "--k", "500"], "larger than the subsample"),
        (["wine", "--linkage", "closest"], "`linkage`"),
        (["wine", "--items", "columns"], "items in rows"),
        (["wine", "--seed"], "`seed`"),
        (["wine", "--spec", "absent.json"], "absent.json"),
        ([], "`dataset`"),
    ],
)
def test_bad_input_gets_one_line_and_no_traceback(embedded, tmp_path, arguments, words):
    done = run(tmp_path, "consensus", *arguments, url=embedded.url)
    assert done.returncode == 1
    assert words in done.stderr
    assert len(done.stderr.splitlines()) == 1


@pytest.mark.parametrize(("input", "flag"), [("wine", "--header-line"), ("table", "--annotations.header-line")])
def test_reading_flags_reach_the_annotations(local, table, tmp_path, input, flag):
    (tmp_path / "notes.csv").write_text("name,group\nid,arm\nwine_001,a\nwine_002,b\n")
    words = ["run", "cluster", str(table) if input == "table" else input]
    (job,) = plan(local, parse([*words, "--annotations", str(tmp_path / "notes.csv"), flag, "2"]))
    assert local.dataset(job.spec().annotations).annotations == ["arm"]
    with pytest.raises(InvalidInput, match="`--sheet` says how to read a file"):
        plan(local, parse(["run", "consensus", "wine", "--sheet", "2"]))


def test_a_10x_folder_is_one_input(local, tmp_path):
    folder = write_10x_folder(tmp_path / "filtered_feature_bc_matrix", cell_counts(40, 200, (1, 1), depth=100)[0])
    for given in (folder, tmp_path):
        (job,) = plan(local, parse(["run", "consensus", str(given)]))
        assert local.dataset(job.spec().dataset).n_items == 40
