"""An embedded server or a `consensa run` is killed or stopped, and another carries on."""

import json
import subprocess

import pytest

from testbed.requests import endless
from testbed.servers import CONSENSA, Deployment, wait_until
from tests.faults.scene import Scene


@pytest.fixture(scope="module")
def server():
    with Deployment(threads=1) as deployment:
        yield deployment


def test_a_killed_server_finishes_its_jobs_when_it_is_back(server):
    with Scene(server) as scene:
        job = scene.held_job()
        batch = scene.client.submit_batch([scene.request] * 20)
        server.api.kill()
        scene.thaw()
        server.api.start()
        assert scene.ends_well(job).lost_attempts == 1
        for member in batch.jobs:
            scene.ends_well(member)


def test_a_stopped_servers_job_is_left_alone_by_run_and_resumed_by_the_next_server(server, tmp_path):
    with Scene(server) as scene:
        job = scene.held_job()
        server.api.stop()
        assert server.api.popen.returncode == 0
        server.command("run", "encode_sequences", _fasta(tmp_path), "--out", str(tmp_path))
        assert server.sql("SELECT attempt, losses, lease_ends_at FROM tasks WHERE job_id = :id", id=job.id) == [
            (1, 0, None)
        ]
        server.api.start()
        assert scene.ends_well(job).lost_attempts == 0


def test_a_killed_runs_job_is_taken_up_by_a_server(server, tmp_path):
    client, spec = server.client(), tmp_path / "spec.json"
    spec.write_text(json.dumps(endless(server.http())))
    server.api.stop()
    command = [*CONSENSA, "run", "consensus", "--spec", str(spec), "--out", str(tmp_path)]
    with subprocess.Popen(command, env=server.environment, stderr=subprocess.DEVNULL) as run:
        try:
            ((job,),) = wait_until(lambda: server.sql("SELECT id FROM jobs WHERE state = 'running'"))
        finally:
            run.kill()
    server.api.start()
    wait_until(lambda: (now := client.job(job)).state == "running" and now.lost_attempts == 1)
    client.cancel(job)


def _fasta(folder):
    (folder / "peptides.fasta").write_text(">a\nACDE\n>b\nACDF\n")
    return str(folder / "peptides.fasta")
