"""A disk fills up. Each is a small file system in memory, mounted for the test."""

import os
import shutil
from contextlib import suppress
from io import BytesIO

import numpy as np
import pytest

from testbed.requests import TABLE, csv_of, finished, refusal, small, submit, upload
from testbed.servers import Deployment, can_mount, small_disk, wait_until

pytestmark = pytest.mark.skipif(not can_mount(), reason="Mounting a small disk needs root on Linux")

FULL = (507, "storage_full")


def table_of(megabytes, seed=0):
    """An array file of numbers that no database can compress."""
    file = BytesIO()
    np.save(file, np.random.default_rng(seed).random((megabytes * 2**10, 128)))
    return file.getvalue()


def send(http, content):
    return http.post("/v1/datasets", params={"filename": "t.npy", "items": "rows"}, content=content)


def fill(disk, leave=0):
    """As another program would."""
    with suppress(OSError), (disk / "filler").open("ab", buffering=0) as file:
        while (spare := shutil.disk_usage(disk).free - leave) > 0:
            file.write(os.urandom(min(spare, 2**22)))


@pytest.fixture(scope="module")
def embedded_on_disk():
    with small_disk(64) as disk, Deployment(disk=disk) as deployment:
        yield deployment, disk


@pytest.fixture
def cramped(embedded_on_disk):
    deployment, disk = embedded_on_disk
    yield deployment, deployment.http(deployment.new_project()), disk
    (disk / "filler").unlink(missing_ok=True)


def test_an_upload_that_does_not_fit_is_refused_and_its_space_given_back(cramped):
    deployment, http, disk = cramped
    kept = upload(http)
    fill(disk, leave=34 * 2**20)
    assert refusal(send(http, table_of(64))) == FULL
    assert shutil.disk_usage(disk).free > 33 * 2**20
    assert deployment.sql("SELECT count(*) FROM orphans") == [(0,)]
    finished(http, small(upload(http, csv_of(seed=1))))
    assert http.delete(f"/v1/datasets/{kept}").status_code == 204


def test_deletion_frees_a_disk_that_another_program_filled_even_after_a_restart(cramped):
    deployment, http, disk = cramped
    first, second = (send(http, table_of(12, seed)).raise_for_status().json()["id"] for seed in (1, 2))
    fill(disk)
    assert refusal(http.post("/v1/datasets", content=TABLE)) == FULL
    assert refusal(http.post("/v1/jobs", json=small(first))) == FULL
    assert http.delete(f"/v1/datasets/{first}").status_code == 204
    upload(http)
    deployment.api.stop()
    fill(disk)
    deployment.api.start()
    assert http.delete(f"/v1/datasets/{second}").status_code == 204
    finished(http, small(upload(http)))


def test_a_result_that_does_not_fit_is_computed_once(cramped):
    deployment, http, disk = cramped
    request = {"kind": "cluster", "dataset": upload(http, csv_of((1500, 1500), 2)), "k": list(range(2, 252))}
    fill(disk, leave=4 * 2**20)
    job = submit(http, request, wait=280)
    assert (job["state"], job["error"]["code"], job["lost_attempts"]) == ("failed", "storage_full", 0)
    assert len(deployment.api.records(job_id=job["id"], outcome="failed")) == 1


def test_postgres_outlives_an_upload_that_does_not_fit_beside_its_log(needs_production):
    with small_disk(256) as disk, Deployment(production=True, disk=disk) as deployment:
        http = deployment.http()
        kept = upload(http)
        fill(disk, leave=34 * 2**20)
        assert refusal(send(http, table_of(64))) == FULL
        assert deployment.sql("SELECT count(DISTINCT owner) FROM chunks") == [(1,)]
        assert deployment.sql("SELECT pg_total_relation_size('chunks') < 1e6") == [(True,)]
        finished(http, small(upload(http, csv_of(seed=1))))
        fill(disk)
        assert refusal(send(http, table_of(2))) == FULL
        assert http.delete(f"/v1/datasets/{kept}").status_code == 204
        assert "PANIC" not in deployment.postgres.log.read_text()


def test_a_full_temporary_folder_is_named_however_the_upload_comes():
    with small_disk(4) as disk, Deployment(variables={"TMPDIR": str(disk)}) as deployment:
        http, content = deployment.http(), table_of(8)
        for body in ({"content": content}, {"content": iter([content])}, {"files": {"file": content}}):
            response = http.post("/v1/datasets", **body)
            assert refusal(response) == FULL
            assert "TMPDIR" in response.json()["detail"]
        wait_until(lambda: not list(disk.glob("consensa-*")))
        upload(http)
        fill(disk)
        assert refusal(http.post("/v1/jobs", json=small({"text": TABLE}))) == FULL
