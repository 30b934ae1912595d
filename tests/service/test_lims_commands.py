"""Models, recipes, dry runs and repeated jobs, from the command line."""

import json
import shutil
import subprocess

import pandas as pd
import pytest

from testbed.requests import TABLE, csv_of
from testbed.servers import CONSENSA, clean_environment

CENSORED = TABLE + "low,<0.5,1,1,1\n"


@pytest.fixture
def command(embedded, tmp_path):
    """Runs against the server, in a project of its own unless `key` names another."""
    own_key = embedded.new_project()

    def run(line, key=own_key, status=0):
        environment = clean_environment(url=embedded.url, api_key=key)
        done = subprocess.run([*CONSENSA, *line.split()], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout

    (tmp_path / "reference.csv").write_text(CENSORED)
    return run


def result_in(folder):
    return json.loads((folder / "result.json").read_text())


def test_a_results_manifest_repeats_its_job_and_tells_two_readings_apart(command, embedded, tmp_path):
    command("run cluster reference.csv --k 2 --linkage average --censored half_limit --out first")
    command("run --spec first/result.json --out elsewhere", key=embedded.new_project())
    command("run cluster --spec first --censored zero --out zero")
    first, elsewhere, zero = (result_in(tmp_path / name) for name in ("first", "elsewhere", "zero"))
    assert first | {"provenance": None} == elsewhere | {"provenance": None}
    readings = [result["provenance"]["inputs"][0]["reading"]["options"] for result in (first, elsewhere, zero)]
    assert readings == [{"censored": "half_limit"}, {"censored": "half_limit"}, {"censored": "zero"}]
    assert zero["provenance"]["parameters"]["linkage"] == "average"
    assert zero["inertia"] != first["inertia"]

    (tmp_path / "reference.csv").write_text(CENSORED + "more,1,1,1,1\n")
    stored = json.loads(command("run --spec first --dry-run"))
    assert stored["spec"] == first["provenance"]["parameters"]
    assert "has changed" in command("run --spec first", key=embedded.new_project(), status=1)


def test_a_model_and_a_recipe_place_a_folder_of_plates(command, tmp_path):
    (tmp_path / "plates").mkdir()
    (tmp_path / "plates" / "a.csv").write_text(csv_of((2, 2), features=5, seed=1))  # Its fifth is warned of.
    shutil.copy(tmp_path / "reference.csv", tmp_path / "plates" / "b.csv")
    command("run cluster reference.csv --k 2 3 --censored limit --out fit")
    assert "Saved panel@1, with 2 clusters" in command("models save panel fit --k 2")
    assert "New clusters: 3." in command("models save panel fit --k 3")
    command("recipes save assign nightly --model panel --censored limit")
    assert "Jobs with warnings: 1." in command("run assign plates --recipe nightly --external-id RUN-7 --out night")
    rows = pd.read_csv(tmp_path / "night" / "assignments.csv")
    assert rows.input.value_counts().to_dict() == {"a.csv": 4, "b.csv": 21}
    assert rows[["model_name", "model_version", "external_id"]].drop_duplicates().values.tolist() == [
        ["panel", 2, "RUN-7"]
    ]
    assert len(command("jobs --external-id RUN-7 --created-after 2020-01-01").splitlines()) == 2
    command("recipes save cluster again --from fit")
    assert json.loads(command("recipes show again"))["reading"] == {"censored": "limit"}


def test_models_are_listed_without_a_server(tmp_path):
    environment = clean_environment(data_dir=tmp_path)
    done = subprocess.run([*CONSENSA, "models", "show", "panel"], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "Error: There is no model 'panel'.\n")
