"""Many jobs under a stream of faults. Their results must equal an undisturbed run's, and each must end once.

Postgres, Redis, two replicas of the API and three workers each have their own network namespace, so run it as root:

    python -m tests.faults.soak [--jobs 10000] [--rounds 2] [--seed 0]
"""

import argparse
import itertools
import random
import signal
import subprocess
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import redis

from consensa import Client
from testbed.network import HUB_ADDRESS, hosts_of, network_of, partition
from testbed.receiver import receiver
from testbed.requests import answer, csv_of, small, upload
from testbed.servers import Deployment, Host, wait_until
from tests.faults.scene import LEASE, signal_every_process

APIS, WORKERS = ["api", "api1"], ["worker0", "worker1", "worker2"]
NAMES = ["postgres", "redis", *APIS, *WORKERS]
DISTINCT_REQUESTS = 500
OUTAGE = 1.5 * LEASE


def faults(plant, hosts, rng):
    """Each leaves every server running, and the network whole."""

    def restart(process):
        process.kill()
        process.start()

    def stop_as_systemd_does(process):
        signal_every_process(process, signal.SIGTERM)
        process.stop()
        process.start()

    def freeze(process):
        process.signal(signal.SIGSTOP)
        time.sleep(OUTAGE)
        process.signal(signal.SIGCONT)

    def kill_runners():
        for runner in rng.choice(plant.workers).runners():
            with suppress(psutil.NoSuchProcess):
                runner.kill()

    def flush():
        with redis.from_url(plant.broker_url) as broker:
            broker.flushall()

    def cut(side, other_side=None):
        others = other_side or [name for name in NAMES if name not in side]
        with partition([hosts[name] for name in side], [hosts[name] for name in others]):
            time.sleep(OUTAGE)

    return {
        "worker killed": lambda: restart(rng.choice(plant.workers)),
        "worker stopped": lambda: stop_as_systemd_does(rng.choice(plant.workers)),
        "worker frozen": lambda: freeze(rng.choice(plant.workers)),
        "runners killed": kill_runners,
        "API killed": lambda: restart(rng.choice(plant.apis)),
        "Redis flushed": flush,
        "Redis killed": lambda: restart(plant.redis),
        "Redis frozen": lambda: freeze(plant.redis),
        "Postgres restarted": lambda: (plant.postgres.stop(), plant.postgres.start()),
        "worker cut off": lambda: cut([rng.choice(WORKERS)]),
        "workers cut from Postgres": lambda: cut(WORKERS, ["postgres"]),
        "API cut off": lambda: cut([rng.choice(APIS)]),
        "Redis cut off": lambda: cut(["redis"]),
        "Postgres cut off": lambda: cut(["postgres"]),
        "network halved": lambda: cut(["redis", rng.choice(APIS), rng.choice(WORKERS)]),
    }


def soak(hosts, count, rounds, seed):
    """Each kind of fault strikes `rounds` times, spread over the jobs. Every fiftieth job is split."""
    settings = {"lease": LEASE, "threads": 1, "callback_hosts": HUB_ADDRESS, "split_seconds": 0.02}
    with Deployment(True, len(WORKERS), hosts=hosts, **settings) as plant, receiver(host=HUB_ADDRESS) as hook:
        plant.add_api()
        clients = [plant.enter_context(Client(api.url, plant.key, retry_for=600)) for api in plant.apis]
        tiny, larger = upload(plant.http()), upload(plant.http(), csv_of((150, 150)))
        requests = [
            small(tiny, seed=n) if n % 50 else small(larger, seed=n, resamples=1000)
            for n in range(min(count, DISTINCT_REQUESTS))
        ]
        expected = {ended.job.index: answer(ended.result) for ended in clients[0].run_batch(requests)}

        def submit(index):
            """The replicas take turns. Every tenth request goes to both, as after an answer that was lost."""
            senders = clients if index % 10 == 0 else [clients[index % 2]]
            request = requests[index % len(requests)]
            (id,) = {client.submit(request, key=f"job {index}", callback_url=hook.url).id for client in senders}
            return id

        rng = random.Random(seed)
        schedule = [*faults(plant, hosts, rng).items()] * rounds
        rng.shuffle(schedule)
        waves = itertools.pairwise(count * step // len(schedule) for step in range(len(schedule) + 1))
        ended = []
        with ThreadPoolExecutor(8) as pool:
            for (name, fault), (start, stop) in zip(schedule, waves, strict=True):
                sent = [pool.submit(submit, index) for index in range(start, stop)]
                sent[len(sent) // 2].result()
                fault()
                # One fault to a wave: a job that three of them struck would rightly fail.
                ended += [clients[0].wait(future.result(), timeout=600) for future in sent]
                print(f"{stop:,} jobs: {name}", file=sys.stderr, flush=True)

        assert [job for job in ended if job.state != "succeeded"] == [], "Not all jobs succeeded"
        wrong = [job.id for n, job in enumerate(ended) if answer(clients[1].result(job)) != expected[n % len(requests)]]
        assert not wrong, f"{len(wrong):,} results differ: {wrong[:20]}"
        check_ended_once(plant, hook, ended)
        lost = sum(job.lost_attempts for job in ended)
        return f"{count:,} jobs ended once each, with equal results; {len(schedule)} faults cost {lost} attempts."


def check_ended_once(plant, hook, ended):
    """By the database, by the workers' logs, and by what the receiver was told."""
    count = len(ended)
    assert plant.sql("SELECT count(*) FROM jobs WHERE batch IS NULL") == [(count,)]
    assert plant.sql("SELECT count(*), count(DISTINCT about) FROM callbacks") == [(count, count)]
    assert plant.sql("SELECT id FROM tasks") == []
    logged = Counter(line["job_id"] for worker in plant.workers for line in worker.records(outcome="succeeded"))
    assert max(logged.values()) == 1
    wait_until(lambda: len({call.event["data"]["id"] for call in list(hook.calls)}) == count)
    messages = defaultdict(set)
    for call in list(hook.calls):
        messages[call.event["data"]["id"]].add((call.headers["webhook-id"], call.event["type"]))
    assert {len(each) for each in messages.values()} == {1}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--jobs", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=2, help="how often each kind of fault strikes")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--network", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # So that the servers and the namespaces are removed.
    if arguments.network:
        print(soak(hosts_of(arguments.network, NAMES), arguments.jobs, arguments.rounds, arguments.seed))
        return
    with network_of(NAMES) as network:
        again = [sys.executable, "-m", "tests.faults.soak", *sys.argv[1:], "--network", network]
        with subprocess.Popen(Host(HUB_ADDRESS, network).command(again), start_new_session=True) as inside:
            try:
                sys.exit(inside.wait())
            finally:
                inside.terminate()
                inside.wait()


if __name__ == "__main__":
    main()
