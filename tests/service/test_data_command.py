"""What `consensa run` leaves in the data folder, and `consensa data`."""

import sqlite3
import subprocess
from contextlib import closing

from testbed.requests import csv_of
from testbed.servers import CONSENSA, clean_environment


def test_runs_store_a_file_once_and_can_be_listed_deleted_and_pruned(tmp_path):
    def consensa(*words, **settings):
        environment = clean_environment(data_dir=tmp_path / "data", **settings)
        done = subprocess.run([*CONSENSA, *words], cwd=tmp_path, env=environment, capture_output=True, text=True)
        return done.stdout + done.stderr

    def stored():
        with closing(sqlite3.connect(tmp_path / "data" / "consensa.db")) as db:
            return [name for (name,) in db.execute("SELECT name FROM chunks") if not name.startswith("artifact/")]

    (tmp_path / "plate.csv").write_text(csv_of((100, 100), 1000))
    run = ["run", "cluster", "plate.csv", "--k", "2"]
    for _ in range(2):
        consensa(*run)
    assert sorted(stored()) == ["data", "result", "result"]
    first, _, second, job = [line.split("\t") for line in consensa("data", "list").splitlines()[:-1]]
    assert (first[3:], second[3:], job[4]) == (["1.61 MB", "plate.csv"], ["0.00 MB", "plate.csv"], "cluster, succeeded")

    assert "in use" in consensa("data", "delete", first[0])
    consensa("data", "delete", first[0], "--cascade")
    assert sorted(stored()) == ["data", "result"]
    assert "Report" in consensa("run", "characterize", job[0])
    assert consensa("data", "prune", "--older-than", "1").startswith("Deleted 0 ")
    assert consensa("data", "prune", "--older-than", "0").startswith("Deleted 3 ")
    assert stored() == []
    assert "Report" in consensa(*run, retention_days=1e-9)
    assert stored() == []


def test_a_backup_of_the_wrong_folder_is_refused(tmp_path):
    command = [*CONSENSA, "data", "backup", tmp_path / "backup.db"]
    done = subprocess.run(command, env=clean_environment(data_dir=tmp_path / "typo"), capture_output=True, text=True)

    assert done.returncode
    assert "holds no database" in done.stderr
    assert not any(tmp_path.iterdir())
