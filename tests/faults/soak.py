"""Many jobs under a stream of faults. Their results must equal an undisturbed run's, and each must end once.

python -m tests.faults.soak [--jobs 2000] [--seed 0]
"""

import argparse
import itertools
import random
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import redis

from consensa import Client
from testbed.requests import answer, csv_of, small, upload
from testbed.servers import Deployment, wait_until
from tests.faults.scene import LEASE
from tests.support.receiver import receiver


def faults(plant, rng):
    """Each leaves every server running."""

    def restart(process):
        process.kill()
        process.start()

    def freeze(process, seconds):
        process.signal(signal.SIGSTOP)
        time.sleep(seconds)
        process.signal(signal.SIGCONT)

    def kill_runners():
        for runner in rng.choice(plant.workers).runners():
            with suppress(psutil.NoSuchProcess):
                runner.kill()

    def flush():
        with redis.from_url(plant.broker_url) as broker:
            broker.flushall()

    return {
        "worker killed": lambda: restart(rng.choice(plant.workers)),
        "runners killed": kill_runners,
        "API killed": lambda: restart(plant.api),
        "Redis flushed": flush,
        "Redis killed": lambda: restart(plant.redis),
        "Redis frozen": lambda: freeze(plant.redis, LEASE),
        "Postgres restarted": lambda: (plant.postgres.stop(), plant.postgres.start()),
        "worker frozen": lambda: freeze(rng.choice(plant.workers), 1.5 * LEASE),
        "worker stopped": lambda: ((worker := rng.choice(plant.workers)).stop(), worker.start()),
    }


def soak(count, seed=0, rounds=2):
    """Each kind of fault strikes `rounds` times, spread over the jobs. Every fiftieth job is split."""
    settings = {"lease": LEASE, "threads": 1, "callback_hosts": "127.0.0.1", "split_seconds": 0.02}
    with Deployment(production=True, workers=2, **settings) as plant, receiver() as hook:
        client = plant.enter_context(Client(plant.url, plant.key, retry_for=600))
        tiny, larger = upload(plant.http()), upload(plant.http(), csv_of((150, 150)))
        requests = [small(tiny, seed=n) if n % 50 else small(larger, seed=n, resamples=1000) for n in range(count)]
        expected = {ended.job.index: answer(ended.result) for ended in client.run_batch(requests)}

        rng = random.Random(seed)
        schedule = rng.sample([*faults(plant, rng).items()] * rounds, k=9 * rounds)
        jobs, struck, lock = {}, Counter(), threading.Lock()

        def submit(index):
            job = client.submit(requests[index], callback_url=hook.url)
            with lock:
                jobs[index] = job

        cuts = itertools.pairwise(count * step // len(schedule) for step in range(len(schedule) + 1))
        with ThreadPoolExecutor(4) as pool:
            for (name, fault), (start, stop) in zip(schedule, cuts, strict=True):
                sent = [pool.submit(submit, index) for index in range(start, stop)]
                sent[len(sent) // 2].result()
                fault()
                struck[name] += 1
                # One fault to a wave: a job that three of them struck would rightly fail.
                for index, future in enumerate(sent, start):
                    future.result()
                    client.wait(jobs[index], timeout=600)

        ended = {index: client.job(job) for index, job in jobs.items()}
        assert [job for job in ended.values() if job.state != "succeeded"] == [], "Not all jobs succeeded"
        found = {index: answer(client.result(job)) for index, job in ended.items()}
        differing = [(n, name) for n in sorted(found) for name in found[n] if found[n][name] != expected[n][name]]
        assert not differing, f"{len(differing):,} fields differ, in these jobs: {differing[:20]}"
        assert plant.sql("SELECT count(*) FROM jobs WHERE batch IS NULL") == [(count,)]
        assert plant.sql("SELECT count(*), count(DISTINCT about) FROM callbacks") == [(count, count)]
        assert plant.sql("SELECT id FROM tasks") == []
        wait_until(lambda: len({call.event["data"]["id"] for call in list(hook.calls)}) == count)
        lost = sum(job.lost_attempts for job in ended.values())
        return f"{count:,} jobs ended once each, with equal results; {struck.total()} faults cost {lost} attempts."


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print(soak(arguments.jobs, arguments.seed))
