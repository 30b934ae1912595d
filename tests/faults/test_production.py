"""One fault at a time, against Postgres, Redis, the API and a Celery worker."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import takewhile

import psutil
import redis

from consensa_store.settings import Settings
from consensa_worker.broker import LONG, QUICK
from consensa_worker.celery_app import TASK, create_celery
from testbed.receiver import receiver
from testbed.requests import csv_of, endless, refusal, small, upload
from testbed.servers import gone, wait_until
from tests.faults.scene import LEASE


@contextmanager
def stopped(process):
    process.stop()
    try:
        yield
    finally:
        process.start()


@contextmanager
def frozen(process):
    process.signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.signal(signal.SIGCONT)


def outcomes(plant, job):
    return [line["outcome"] for worker in plant.workers for line in worker.records(job_id=job.id, message="Ended")]


def test_a_killed_workers_job_is_run_again_and_its_runners_die(plant, scene):
    job, runners = scene.held_job(), scene.worker.runners()
    scene.worker.popen.kill()
    slots = [runner.parent() for runner in runners]
    wait_until(lambda: all(slot is None or slot.pid == 1 or gone(slot) for slot in slots))
    scene.thaw()
    wait_until(lambda: all(map(gone, runners)))
    scene.worker.kill()
    scene.worker.start()
    assert scene.ends_well(job).lost_attempts >= 1


def test_a_killed_slot_is_replaced(scene):
    job = scene.held_job()
    for slot in psutil.Process(scene.worker.popen.pid).children():
        slot.kill()
    scene.thaw()
    assert scene.ends_well(job).lost_attempts >= 1


def test_a_killed_runners_job_is_run_again(scene):
    job = scene.held_job()
    scene.kill_runners()
    assert scene.ends_well(job).lost_attempts >= 1


def test_a_job_that_always_crashes_stops_after_three_attempts(plant, scene):
    job = scene.client.submit(endless(scene.http))
    wait_until(lambda: scene.kill_runners() or scene.client.job(job).finished)
    job = scene.client.job(job)
    assert (job.state, job.error.code, job.lost_attempts) == ("failed", "worker_lost", 3)
    assert len(scene.worker.records(job_id=job.id, message="Started")) == 3
    scene.ends_well(scene.client.submit(scene.request))


def test_a_killed_api_loses_no_job_or_callback_and_the_client_rides_it_out(plant, scene):
    with receiver() as hook, ThreadPoolExecutor() as pool:
        job = scene.held_job(callback_url=hook.url)
        plant.api.kill()
        later = pool.submit(scene.client.submit, scene.request, external_id="sent while down")
        scene.thaw()
        wait_until(lambda: "succeeded" in outcomes(plant, job))
        plant.api.start()
        scene.ends_well(job)
        scene.ends_well(later.result())
        assert wait_until(lambda: hook.calls)[0].event["data"]["id"] == job.id
    assert len(list(scene.client.jobs(external_id="sent while down"))) == 1


def test_a_flushed_redis_loses_no_job(plant, scene):
    with stopped(scene.worker), redis.from_url(plant.broker_url) as broker:
        jobs = [scene.client.submit(scene.request) for _ in range(3)]
        wait_until(lambda: broker.llen(QUICK) == 3)
        with frozen(plant.api):
            broker.flushall()
    for job in jobs:
        scene.ends_well(job)


def test_a_restarted_redis_loses_no_job(plant, scene):
    before = scene.held_job()
    plant.redis.kill()
    during = scene.client.submit(scene.request)
    assert refusal(scene.http.get("/readyz")) == (503, "broker_unavailable")
    plant.redis.start()
    scene.thaw()
    for job in (before, during):
        scene.ends_well(job)
    for _ in range(2):
        scene.ends_well(scene.client.submit(scene.request))


def test_a_frozen_redis_blocks_no_request(plant, scene):
    with frozen(plant.redis):
        jobs = [scene.client.submit(scene.request) for _ in range(3)]
        assert refusal(scene.http.get("/readyz")) == (503, "broker_unavailable")
    for job in jobs:
        scene.ends_well(job)


def test_a_slot_has_nothing_to_acknowledge_to_redis(plant, scene):
    """If it had, an outage at that moment would leave the slot deaf for good."""
    with redis.from_url(plant.broker_url) as broker, broker.monitor() as monitor:
        scene.ends_well(scene.client.submit(scene.request))
        broker.echo("the end")
        commands = takewhile(lambda command: "the end" not in command, (seen["command"] for seen in monitor.listen()))
        assert not [command for command in commands if command.startswith(("ZADD unacked", "HSET unacked"))]


def test_a_restarted_postgres_restarts_no_healthy_job(plant, scene):
    job = scene.held_job()
    with stopped(plant.postgres):
        assert refusal(scene.http.get("/readyz")) == (503, "database_unavailable")
        assert refusal(scene.http.get(f"/v1/jobs/{job.id}")) == (503, "database_unavailable")
        assert scene.http.get("/healthz").is_success
        assert "consensa_database_up 0.0" in scene.http.get("/metrics").text
        time.sleep(LEASE + 1)  # The outage itself: it must outlast the lease.
    renewed = "SELECT 1 FROM tasks WHERE job_id = :id AND lease_ends_at > extract(epoch FROM now())"
    wait_until(lambda: plant.sql(renewed, id=job.id))
    scene.thaw()
    assert scene.ends_well(job).lost_attempts == 0


def test_a_worker_frozen_past_its_lease_cannot_finish_the_job_again(plant, scene):
    with receiver() as hook:
        job = scene.held_job(callback_url=hook.url)
        with frozen(scene.worker):
            scene.thaw()
            relief = plant.add_worker()
            first = scene.ends_well(job)
            result = scene.http.get(f"/v1/jobs/{job.id}/result").content
        wait_until(lambda: len(outcomes(plant, job)) >= 2)
        relief.stop()
    assert sorted(set(outcomes(plant, job))) == ["succeeded", "superseded"]
    assert outcomes(plant, job).count("succeeded") == len(list(scene.client.callbacks(about=job.id))) == 1
    assert (scene.client.job(job), scene.http.get(f"/v1/jobs/{job.id}/result").content) == (first, result)


def test_repeated_messages_run_nothing_twice(plant, scene):
    celery = create_celery(Settings(database_url=plant.database_url, broker_url=plant.broker_url))
    jobs = []
    for _ in range(5):
        jobs.append(scene.client.submit(scene.request))
        for queue in [QUICK, LONG] * 5:
            celery.send_task(TASK, queue=queue)
    with redis.from_url(plant.broker_url) as broker:
        wait_until(lambda: broker.llen(QUICK) + broker.llen(LONG) == 0)
    for job in jobs:
        scene.ends_well(job)
        assert wait_until(lambda job=job: outcomes(plant, job)) == ["succeeded"]


def test_a_job_past_the_memory_or_time_limit_fails_clearly_and_once(plant, scene):
    """The worker has less to give than the API was told."""
    large = small(upload(scene.http, csv_of((6000, 6000), 2)), linkage="average", resamples=1000)
    cases = [("memory_limit", "10MB", large), ("time_limit", 0.5, endless(scene.http))]
    with stopped(scene.worker):
        for limit, value, request in cases:
            worker = plant.add_worker(**{limit: value})
            job = scene.client.wait(scene.client.submit(request), timeout=240)
            worker.stop()
            assert (job.state, job.error.code, job.lost_attempts) == ("failed", limit, 0)
            assert f"CONSENSA_{limit.upper()}" in job.error.detail
            assert outcomes(plant, job) == ["failed"]


def test_cancelling_kills_the_computation(plant, scene):
    """benchmarks/service.py measures how soon."""
    job = scene.client.submit(endless(scene.http))
    wait_until(lambda: scene.client.job(job).progress > 0)
    runners = scene.worker.runners()
    assert scene.client.cancel(job).state == "cancelled"
    wait_until(lambda: any(map(gone, runners)))
    assert wait_until(lambda: outcomes(plant, job)) == ["superseded"]
    assert refusal(scene.http.get(f"/v1/jobs/{job.id}/result")) == (409, "no_result")


def test_a_stopping_worker_hands_its_job_back_at_no_cost(plant, scene):
    job = scene.held_job()
    runners = scene.worker.runners()
    with stopped(scene.worker):
        assert scene.worker.popen.returncode == 0
        assert outcomes(plant, job) == ["handed back"]
        assert scene.client.job(job).state == "queued"
        assert all(map(gone, runners))
    assert scene.ends_well(job).lost_attempts == 0


def test_a_stopping_api_answers_those_who_wait(plant, scene):
    job = scene.held_job()
    with ThreadPoolExecutor() as pool:
        request = scene.request | {"external_id": "waiting"}
        waiting = pool.submit(scene.http.post, "/v1/jobs", json=request, headers={"Prefer": "wait=200"})
        wait_until(lambda: list(scene.client.jobs(external_id="waiting")))
        with stopped(plant.api):
            assert plant.api.popen.returncode == 0
            assert waiting.result().status_code == 202
    scene.thaw()
    scene.ends_well(job)
