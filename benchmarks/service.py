"""The service itself: overhead, batches, many clients, cancelling, a large upload, and a second worker."""

import argparse
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil

from benchmarks.harness import header, row, seconds, timed
from testbed.data import planted
from testbed.requests import endless, finished, small, submit, upload
from testbed.servers import Deployment, gone, wait_until

WAIT = {"Prefer": "wait=300"}


def overhead(http, request):
    """The median time from submission to the result's JSON, less the time in the runner, and that time."""

    def once():
        took, result = timed(lambda: http.get(f"/v1/jobs/{submit(http, request, 300)['id']}/result").json())
        return took - result["provenance"]["timings"]["total"], result["provenance"]["timings"]["total"]

    return map(statistics.median, zip(*[once() for _ in range(110)][10:], strict=True))


def batch_rate(http, request):
    body = {"jobs": [request | {"seed": seed} for seed in range(1000)]}
    took, batch = timed(lambda: http.post("/v1/batches", json=body, headers=WAIT).json())
    assert batch["counts"]["succeeded"] == 1000, batch["counts"]
    return 1000 / took


def crowd(deployment, request):
    def visit(http):
        statuses = []
        for _ in range(4):
            job = http.post("/v1/jobs", json=request, headers=WAIT)
            answers = [job, http.get(f"{job.headers.get('Location')}/result"), http.get("/v1/jobs?limit=10")]
            statuses += [answer.status_code for answer in answers]
        return statuses

    with ThreadPoolExecutor(50) as pool:
        return Counter(status for each in pool.map(visit, [deployment.http() for _ in range(50)]) for status in each)


def cancelling(deployment, http):
    job = submit(http, endless(http))["id"]
    wait_until(lambda: http.get(f"/v1/jobs/{job}").json()["progress"] > 0)
    runners = (deployment.workers or [deployment.api])[0].runners()
    return timed(lambda: (http.post(f"/v1/jobs/{job}/cancel"), wait_until(lambda: any(map(gone, runners)))))[0]


def large_upload(deployment, http, request, size):
    """The API's growth in bytes, and the slowest small job, while a CSV of this size is sent, read and stored."""
    api, width = psutil.Process(deployment.api.popen.pid), 1000
    cells = [",".join(map(repr, line.tolist())) for line in np.random.default_rng(0).normal(size=(50, width))]

    def body():
        yield ",".join(["id", *(f"x{n}" for n in range(width))]).encode() + b"\n"
        for block in range(size // sum(map(len, cells))):
            yield "".join(f"s{block}_{n},{line}\n" for n, line in enumerate(cells)).encode()

    sizes, waits = [api.memory_info().rss], []
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(upload, deployment.http(), body())
        while not sending.done():
            waits.append(timed(lambda: finished(http, request))[0])
            sizes.append(api.memory_info().rss)
            time.sleep(0.1)
        sending.result()
    return max(sizes) - sizes[0], max(waits)


def service(production, gigabytes):
    name = "production" if production else "embedded"
    with Deployment(production, shutdown_grace=0) as deployment:
        http = deployment.http()
        request = small(upload(http), resamples=100)
        spent, computing = overhead(http, request)
        row(name, f"overhead of a 20-item job, median (it computes for {seconds(computing)})", seconds(spent))
        row(name, "a batch of 1,000 such jobs", f"{batch_rate(http, request):.0f} a second")
        statuses = crowd(deployment, request)
        failed = sum(count for status, count in statuses.items() if status >= 500)
        row(name, f"5xx among {statuses.total()} requests from 50 clients", failed)
        if gigabytes:
            growth, slowest = large_upload(deployment, http, request, int(gigabytes * 1e9))
            row(name, f"growth of the API during a {gigabytes} GB upload", f"{growth / 1e6:.0f} MB")
            row(name, "the slowest 20-item job meanwhile", seconds(slowest))
        row(name, "from cancel to the end of the computation", seconds(cancelling(deployment, http)))


def scale_out(n, resamples):
    """Two unsplit jobs at once show what two cores give on this machine, which share a cache and the memory."""

    def least_time(workers, jobs=1, **settings):
        with Deployment(True, workers, threads=1, **settings) as deployment, ThreadPoolExecutor() as pool:
            wait_until(lambda: all(len(worker.records(message="Ready")) == 3 for worker in deployment.workers))
            dataset = deployment.client().upload(planted([n // 5] * 5, 50)[0], items="rows").id
            request, callers = small(dataset, k=[2, 3, 4, 5, 6], resamples=resamples), [deployment.http()] * jobs
            return timed(lambda: list(pool.map(lambda http: finished(http, request), callers)), repeats=4)[0]

    one, two, side_by_side = least_time(1), least_time(2), least_time(2, jobs=2, split_seconds=1e9)
    work = f"{n:,} items × {resamples:,} resamples: one one-thread worker {seconds(one)}, two {seconds(two)}"
    row("production", work, f"{one / two:.2f}×")
    row("production", f"two such jobs at once, unsplit: {seconds(side_by_side)}", f"{2 * one / side_by_side:.2f}×")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="also upload a gigabyte to each back end")
    gigabytes = 1 if parser.parse_args().full else 0
    header("back end", "work", "measured")
    service(False, gigabytes)
    service(True, gigabytes)
    scale_out(2000, 1500)
    scale_out(3000, 2500)
