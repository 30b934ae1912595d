"""A job that is split across workers: its result, its progress, and faults in its parts."""

import os

import pytest

from testbed.requests import answer, csv_of, endless, small, submit, upload
from testbed.servers import Deployment, gone, wait_until
from tests.faults.scene import LEASE


@pytest.fixture(scope="module")
def pair(needs_production):
    """Two workers, which split all but the tiniest job."""
    with Deployment(True, workers=2, threads=1, split_seconds=1e-6, lease=2 * LEASE, shutdown_grace=0) as deployment:
        wait_until(lambda: all(len(worker.records(message="Ready")) == 3 for worker in deployment.workers))
        yield deployment


def sharers(pair, job):
    return pair.sql("SELECT count(DISTINCT task_id) FROM parts WHERE job_id = :id", id=job.id)[0][0]


def workers_with_parts(pair, job):
    """By process group. One worker may hold two parts, since it has a slot for small jobs too."""
    query = "SELECT pid FROM tasks JOIN parts ON task_id = id WHERE parts.job_id = :id AND NOT done AND pid > 0"
    return {os.getpgid(pid) for (pid,) in pair.sql(query, id=job.id)}


def leftovers(pair):
    tables = ["tasks", "parts", "chunks WHERE name LIKE 'piece/%'"]
    return sum(pair.sql(f"SELECT count(*) FROM {table}")[0][0] for table in tables)


@pytest.mark.parametrize(
    "request_",
    [
        {"kind": "consensus", "k": [2, 3, 4], "resamples": 100},
        {"kind": "consensus", "k": [2, 3], "resamples": 45, "algorithm": "kmeans", "feature_fraction": 0.5, "seed": 3},
        {"kind": "consensus", "k": [2, 3], "resamples": 50, "null_references": 0},
        {"kind": "ensemble", "k": 3},
        {"kind": "linkage_grid"},
    ],
    ids=["hierarchical", "kmeans", "no references", "ensemble", "grid"],
)
def test_a_split_job_gives_what_an_unsplit_one_does(pair, local, request_):
    request_ = request_ | {"dataset": {"text": csv_of((30, 20, 10), 6)}}
    assert answer(pair.client().run(request_)) == answer(local.run(request_))
    wait_until(lambda: leftovers(pair) == 0)


def test_a_split_job_on_landmarks_gives_what_an_unsplit_one_does(pair, local):
    request = {"kind": "consensus", "dataset": {"text": csv_of((1500, 1000, 30), 12), "items": "rows"}, "resamples": 16}
    split = pair.client().run(request)
    assert (split.route, sorted(split.sizes)) == ("sampled", [30, 1000, 1500])
    assert answer(split) == answer(local.run(request))
    wait_until(lambda: leftovers(pair) == 0)


def test_both_workers_take_parts_and_a_killed_ones_part_is_done_again(pair, embedded):
    client, fields = pair.client(), {"algorithm": "kmeans", "k": [6], "restarts": 150, "resamples": 960}
    text, shown = csv_of((100, 100), 10), []
    first, second = pair.workers[:2]
    job = client.submit(small(upload(pair.http(), text), **fields))
    both = {first.popen.pid, second.popen.pid}
    wait_until(lambda: shown.append(client.job(job).progress) or workers_with_parts(pair, job) == both)
    first.kill()
    ended = wait_until(lambda: shown.append((now := client.job(job)).progress) or (now.finished and now), 400)
    first.start()
    assert ended.lost_attempts >= 1
    assert len({progress for progress in shown if 0.05 < progress < 1}) >= 2
    assert answer(client.result(job)) == answer(embedded.client().run(small(upload(embedded.http(), text), **fields)))
    wait_until(lambda: leftovers(pair) == 0)


def test_cancelling_ends_every_part(pair):
    client = pair.client()
    job = client.submit(endless(pair.http()))
    wait_until(lambda: sharers(pair, job) == 2)
    runners = [worker.runners() for worker in pair.workers]
    client.cancel(job)
    wait_until(lambda: all(any(map(gone, each)) for each in runners))
    assert leftovers(pair) == 0


def test_a_failed_part_ends_the_whole_job(pair):
    client = pair.client()
    job = client.submit(endless(pair.http()))
    wait_until(lambda: sharers(pair, job) == 2)
    runners = [worker.runners() for worker in pair.workers]
    hasty = pair.add_worker(time_limit=0.5)
    ended = client.wait(job, timeout=240)
    hasty.stop()
    assert (ended.state, ended.error.code) == ("failed", "time_limit")
    wait_until(lambda: all(any(map(gone, each)) for each in runners))
    assert leftovers(pair) == 0


def test_a_split_job_gives_a_worker_up_to_another_project(pair):
    client, other = pair.client(), pair.http(pair.new_project())
    request = small(
        upload(pair.http(), csv_of((100, 100), 10)), algorithm="kmeans", k=[6], restarts=150, resamples=4000
    )
    waiting = endless(other)
    job = client.submit(request)
    wait_until(lambda: sharers(pair, job) == 2)
    second = submit(other, waiting)["id"]
    wait_until(lambda: other.get(f"/v1/jobs/{second}").json()["state"] == "running")
    assert (client.job(job).state, client.job(job).lost_attempts) == ("running", 0)
    client.cancel(job)
    other.post(f"/v1/jobs/{second}/cancel").raise_for_status()
