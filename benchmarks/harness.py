"""What the benchmarks share: timing, peak memory, R, and the table that they print."""

import json
import subprocess
import threading
import time
import uuid
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import psutil
from threadpoolctl import threadpool_limits

RUNS_JOBS = "LoadKind"
"""What a subprocess that runs jobs has in its command line."""


def timed(work, repeats=1):
    """The least wall time of `work()` in seconds, and its last value."""
    best = float("inf")
    for _ in range(repeats):
        began = time.perf_counter()
        value = work()
        best = min(best, time.perf_counter() - began)
    return best, value


def unused_name(path):
    """A new name for each upload that is timed, since the server does not read a file twice under one name."""
    return f"{uuid.uuid4().hex[:8]}-{path.name}"


def peer_timed(work):
    """As `timed`: the faster of a peer's runs on all threads and on one, which is often the better on small tables."""
    with threadpool_limits(1):
        alone, _ = timed(work)
    together, value = timed(work)
    return min(alone, together), value


def peer_time(work):
    return peer_timed(work)[0]


def job_time(deployment, spec, repeats=3):
    """Seconds from submission to the result's JSON, once a first run has warmed the server, and that JSON."""
    http = deployment.http()

    def run():
        job = http.post("/v1/jobs", json=spec.model_dump(mode="json"), headers={"Prefer": "wait=300"})
        return http.get(f"{job.raise_for_status().headers['Location']}/result").raise_for_status().content

    run()
    seconds, content = timed(run, repeats)
    return seconds, json.loads(content)


def subprocesses(deployment, named=""):
    """Those of the server that have this text in their command line."""
    children = psutil.Process(deployment.api.popen.pid).children()
    return [child for child in children if named in " ".join(child.cmdline())]


@contextmanager
def peak_memory(deployment, named=""):
    """`.bytes` is the largest resident size that any one of the server's subprocesses reached in the block.

    `named` keeps to those with this text in their command line, such as `RUNS_JOBS`.
    """
    peak, done = SimpleNamespace(bytes=0), threading.Event()

    def watch():
        while not done.wait(0.02):
            with suppress(psutil.Error):
                children = subprocesses(deployment, named)
                peak.bytes = max([peak.bytes, *(child.memory_info().rss for child in children)])

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peak
    finally:
        done.set()


def r_value(script, *arguments):
    """The number that an R script prints last."""
    done = subprocess.run(["Rscript", "-e", script, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return float(done.stdout.split()[-1])


def header(*names):
    row(*names)
    row(*["---"] * len(names))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def seconds(value):
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.3g} s" if value < 999 else f"{value:,.0f} s"


def comparison_header():
    header("work", "peer", "peer's time", "ours", "ratio")


def ratio(theirs, ours):
    return f"{theirs / ours:,.0f}×" if theirs >= 10 * ours else f"{theirs / ours:.1f}×"


def comparison(work, peer, theirs, ours):
    row(work, peer, seconds(theirs), seconds(ours), ratio(theirs, ours))
