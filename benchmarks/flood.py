"""One project floods the service, each time in another way, while a second project does small work.

Each cell is the second project's time at the 95th percentile, as a multiple of that on the idle service.
The flood comes from a process of its own. The full disk is a small one in memory, and needs root.
"""

import argparse
import itertools
import json
import multiprocessing
import os
import random
import re
import shutil
import socket
import threading
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from io import BytesIO

import httpx
import numpy as np

from benchmarks.harness import header, row, seconds, timed
from testbed.floods import copy_job, inline_rows, smiles_file
from testbed.receiver import hung_receiver, receiver
from testbed.requests import csv_of, endless, finished, small, submit, upload
from testbed.servers import Deployment, can_mount, small_disk

STEPS = ("upload", "job", "report", "callback")
_seeds = itertools.count()


def small_work(http, duration):
    """The 95th percentile of each step, and the number of jobs. No file is uploaded twice, and no report made twice."""
    times, deadline = defaultdict(list), time.monotonic() + duration
    with receiver() as hook:
        while time.monotonic() < deadline:
            for _ in range(10):
                text = csv_of((15, 15), seed=next(_seeds))
                took, dataset = timed(lambda text=text: upload(http, text))
                times["upload"].append(took)
                request = {"kind": "cluster", "dataset": dataset, "k": 2}
                took, job = timed(lambda request=request: finished(http, request))
                times["job"].append(took)
            times["report"].append(
                timed(lambda job=job: http.get(f"/v1/jobs/{job['id']}/report").raise_for_status())[0]
            )
            time.sleep(random.uniform(0, 0.25))  # Or else the rounds would fall in step with the polling for callbacks.
            began = time.perf_counter()
            submit(http, request | {"callback_url": hook.url})
            while len(hook.calls) == len(times["callback"]):
                time.sleep(0.002)
            times["callback"].append(time.perf_counter() - began)
    return {step: np.percentile(times[step], 95) for step in STEPS}, len(times["job"])


def again_and_again(work, threads=2):
    """Until the flooding process is ended."""
    counter = itertools.count()

    def loop():
        for number in counter:
            work(number)

    for _ in range(threads):
        threading.Thread(target=loop, daemon=True).start()


# Each flood starts its work, which goes on in the background.


def hung_callbacks(http, _, stack):
    hung = stack.enter_context(hung_receiver())
    http.post("/v1/batches", json={"jobs": [{"callback_url": hung.url}] * 2400}).raise_for_status()


def large_smiles(http, *_):
    text = smiles_file(15_000_000).encode()
    again_and_again(lambda n: http.post(f"/v1/datasets?filename={n}.smi", content=text))


def workbooks(http, *_):
    request = {"kind": "cluster", "dataset": upload(http, csv_of((25_000, 25_000), 2)), "k": list(range(2, 40))}
    jobs = [finished(http, request)["id"] for _ in range(2)]
    again_and_again(lambda n: http.get(f"/v1/jobs/{jobs[n // 2]}/files/tables.xlsx") if n < 4 else time.sleep(60), 4)


def many_restarts(http, *_):
    request = {"kind": "cluster", "dataset": upload(http, csv_of((10_000, 10_000), 20)), "algorithm": "kmeans"}
    for seed in range(20):
        submit(http, request | {"restarts": 1000, "seed": seed})


def batches(http, *_):
    dataset, long = upload(http), endless(http)
    for seed in range(5):
        submit(http, long | {"seed": seed})
    for _ in range(2):
        http.post("/v1/batches", json={"jobs": [small(dataset, seed=n) for n in range(10_000)]}).raise_for_status()


def batches_submitted(http, *_):
    dataset = upload(http)
    body = json.dumps({"jobs": [small(dataset, seed=n) for n in range(10_000)]})
    again_and_again(lambda _: http.post(f"{http.post('/v1/batches', content=body).headers['Location']}/cancel"), 1)


def large_deletion(http, prepared, _):
    again_and_again(lambda n: http.delete(f"/v1/datasets/{prepared}?cascade=true") if n < 20 else time.sleep(60), 20)


def oversized_and_stalled(http, _, stack):
    for _ in range(100):
        connection = stack.enter_context(socket.create_connection((http.base_url.host, http.base_url.port)))
        head = f"Host: localhost\r\nAuthorization: {http.headers['Authorization']}\r\nContent-Length: 1000"
        connection.sendall(f"POST /v1/datasets HTTP/1.1\r\n{head}\r\n\r\nid".encode())
    body = inline_rows(30_000_000)
    again_and_again(lambda _: http.post("/v1/jobs", content=body))


def too_large_for_the_disk(http, *_):
    file = BytesIO()
    np.save(file, np.random.default_rng(0).random((2**16, 128)))
    body = file.getvalue()
    again_and_again(lambda _: http.post("/v1/datasets?filename=t.npy&items=rows", content=body), 1)


FLOODS = {
    "2,400 callbacks to a hung receiver": hung_callbacks,
    "`cluster` with 1,000 restarts, 20 times": many_restarts,
    "5 long jobs and two batches of 10,000": batches,
    "submitting and cancelling batches of 10,000 without a pause": batches_submitted,
    "30 MB of inline rows, and 100 stalled uploads": oversized_and_stalled,
    "deleting a dataset with 150,000 jobs, 20 times at once": large_deletion,
    "two large `tables.xlsx`, each asked for twice": workbooks,
    "two 15 MB SMILES files at a time": large_smiles,
}


def _flood(flood, url, key, prepared, begun):
    with (
        ExitStack() as stack,
        httpx.Client(base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=600) as http,
    ):
        flood(http, prepared, stack)
        begun.set()
        time.sleep(600)


@contextmanager
def flooded(deployment, flood):
    key, context, prepared = deployment.new_project(), multiprocessing.get_context("spawn"), None
    if flood is large_deletion:
        prepared = upload(deployment.http(key))
        copy_job(deployment, finished(deployment.http(key), small(prepared))["id"], 150_000)
    begun = context.Event()
    process = context.Process(target=_flood, args=(flood, deployment.url, key, prepared, begun))
    process.start()
    try:
        assert begun.wait(300), "The flood did not begin"
        time.sleep(0.5)
        yield
    finally:
        process.kill()
        process.join()


def measure(production, name, flood, duration, disk=None):
    """Each flood gets a service of its own, and is set against that one's idle times."""
    with Deployment(production, disk=disk, shutdown_grace=0, callback_hosts="127.0.0.1") as deployment:
        http = deployment.http(deployment.new_project())
        small_work(http, 3)
        idle, _ = small_work(http, duration / 2)
        if disk:
            leave_free(disk, 34 * 2**20)
        with flooded(deployment, flood):
            busy, count = small_work(http, duration)
        deployment.api.kill()  # A stop would wait for the flood's requests.
    cells = [f"{busy[step] / idle[step]:.1f}× {seconds(idle[step])}" for step in STEPS]
    row("production" if production else "embedded", name, *cells, count)


def leave_free(disk, size):
    with (disk / "filler").open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(disk).free - size)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10, help="for each flood")
    parser.add_argument("--back-end", choices=["embedded", "production"], help="both by default")
    parser.add_argument("--only", default="", help="a pattern for the names of the floods")
    arguments = parser.parse_args()
    header("back end", "flood", *STEPS, "jobs timed")
    for back_end in [arguments.back_end] if arguments.back_end else ["embedded", "production"]:
        for name, flood in FLOODS.items():
            if re.search(arguments.only, name):
                measure(back_end == "production", name, flood, arguments.seconds)
        if can_mount() and re.search(arguments.only, name := "64 MB uploads onto 34 MB of free disk"):
            with small_disk(256) as disk:
                measure(back_end == "production", name, too_large_for_the_disk, arguments.seconds, disk)
