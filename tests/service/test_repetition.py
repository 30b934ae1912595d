"""The request, the script and the command that repeat a job do repeat it."""

import json
import shlex
import subprocess
import sys

import pytest

from consensa.jobs import DryRun
from testbed.requests import csv_of, refusal
from testbed.servers import clean_environment

TABLE, LABELS = "-it's $HOME `x`.csv", "known classes.csv"


@pytest.fixture
def job(local, tmp_path):
    (tmp_path / TABLE).write_text(csv_of(features=5).replace("x4", '"dose, mg"'))
    (tmp_path / LABELS).write_text("notes\nid,class\n" + "".join(f"s{n},{'AB'[n // 10]}\n" for n in range(20)))
    request = {
        "kind": "consensus",
        "dataset": local.upload(tmp_path / TABLE, ignore_columns=["dose, mg"], missing_values=["-999"]).id,
        "annotations": local.upload(tmp_path / LABELS, type="annotations", header_line=2).id,
        "k": [2, 3, 4],
        "preprocess": {"scale": "zscore", "log2": False},
        "null_references": 0,
    }
    return local.wait(local.submit(request))


def essentials(result):
    """The parameters but for the inputs' ids, what was read and how, and the clusters."""
    record = result.provenance
    inputs = [(source.filename, source.sha256, source.reading) for source in record.inputs]
    return record.parameters | {"dataset": None, "annotations": None}, inputs, result.clusters


def test_the_request_leaves_out_what_the_defaults_give(local, job):
    request = local.repetition(job).request
    assert set(request) == {"kind", "dataset", "annotations", "k", "preprocess", "null_references"}
    assert local.dry_run(request).spec == job.spec
    plain = local.submit({"kind": "consensus", "dataset": job.spec["dataset"]})
    assert local.repetition(plain).request == {"kind": "consensus", "dataset": job.spec["dataset"]}


@pytest.mark.parametrize("from_files", [False, True])
def test_the_script_and_the_command_run_the_same_job(local, job, from_files, tmp_path):
    repetition = local.repetition(job, from_files)
    script = repetition.python.replace("result.save('results')", "print('Job', result.provenance.job)")
    command = repetition.command.replace(" consensa ", f" {sys.executable} -m consensa_service ") + " --dry-run"

    def output(*words):
        return subprocess.check_output(words, cwd=tmp_path, env=clean_environment(), text=True)

    assert (job.spec["dataset"] in script) == (job.spec["dataset"] in command) == (not from_files)
    by_script = local.result(output(sys.executable, "-c", script).split()[1])
    by_command = local.run(DryRun.model_validate_json(output("sh", "-c", command)).spec)
    assert essentials(by_script) == essentials(by_command) == essentials(local.result(job))


def test_what_no_file_name_would_find_again_goes_by_its_id(local, tmp_path):
    views = {"-rna": {"text": csv_of(seed=1)}}
    for seed, name in enumerate(["a=b", "protein"]):
        (tmp_path / "data.csv").write_text(csv_of(seed=seed, features=5))
        views[name] = local.upload(tmp_path / "data.csv").id
    job = local.submit({"kind": "cluster", "views": views, "k": 2})
    repetition = local.repetition(job, from_files=True)
    words = shlex.split(repetition.command)
    assert json.loads(words[words.index("--views") + 1]) == job.spec["views"]
    assert repr(job.spec["views"]) in repetition.python


def test_a_request_that_a_batch_refused_comes_back_as_it_was_sent(http):
    requests = [{"kind": "cluster", "dataset": 5, "k": "many", "preprocess": []}, {"kind": "pleiotropy"}, {}]
    *known, unknown = http.post("/v1/batches", json={"jobs": requests}).json()["jobs"]
    assert [http.get(f"/v1/jobs/{job['id']}/repetition").json()["request"] for job in known] == requests[:2]
    assert refusal(http.get(f"/v1/jobs/{unknown['id']}/repetition")) == (409, "no_result")
