"""Signals as systemd and Slurm send them: to every process."""

import signal
import subprocess
from types import SimpleNamespace

import pytest

from testbed.requests import endless
from testbed.servers import CONSENSA, Deployment, wait_until
from tests.faults.scene import signal_every_process


def stop_while_it_runs(deployment, server):
    client = deployment.client()
    job = client.submit(endless(deployment.http()))
    wait_until(lambda: client.job(job).progress > 0)
    signal_every_process(server, signal.SIGTERM)
    assert server.popen.wait(60) == 0
    assert deployment.sql("SELECT state, lost_attempts FROM jobs WHERE id = :id", id=job.id) == [("queued", 0)]
    return job


def test_a_stop_of_a_worker_costs_no_attempt(plant):
    job = stop_while_it_runs(plant, plant.workers[0])
    plant.client().cancel(job)


@pytest.fixture(scope="module")
def server():
    with Deployment(threads=1) as deployment:
        yield deployment


def test_a_stop_of_an_embedded_server_costs_no_attempt_and_a_run_cancels_its_job(server, tmp_path):
    job = stop_while_it_runs(server, server.api)
    ((spec,),) = server.sql("SELECT spec FROM jobs WHERE id = :id", id=job.id)
    (tmp_path / "spec.json").write_text(spec)
    command = [*CONSENSA, "run", "consensus", "--spec", "spec.json"]
    with subprocess.Popen(command, cwd=tmp_path, env=server.environment, stderr=subprocess.DEVNULL) as run:
        ((id,),) = wait_until(lambda: server.sql("SELECT id FROM jobs WHERE progress > 0"))
        signal_every_process(SimpleNamespace(popen=run), signal.SIGTERM)
        assert run.wait(60) == 143
    assert server.sql("SELECT state FROM jobs WHERE id = :id", id=id) == [("cancelled",)]
