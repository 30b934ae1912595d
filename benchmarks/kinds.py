"""Every kind at three sizes: each step's time, the memory estimate, and the same work by a peer's script.

`python -m benchmarks.kinds [KIND ...]`. The client times the steps over HTTP on a warm server. The command line
starts an embedded server, uploads, runs the job and saves every file, and is timed whole.

A module of `peers/` has the script's `NAME`, and `run(paths, out, earlier)`, which goes from the input files to the
table that we call `MAIN`. If it does only a share of the work, it returns the factor to scale its time by. `earlier` is
the value of its untimed `prepare(paths)`, if it has one.
"""

import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from importlib import import_module

import psutil

from benchmarks.harness import (
    RUNS_JOBS,
    header,
    peak_memory,
    peer_timed,
    ratio,
    row,
    seconds,
    subprocesses,
    timed,
    unused_name,
)
from benchmarks.inputs import CASES, proteins, table
from consensa import Client, Cluster, ContactModel
from consensa.kinds import KINDS
from testbed.servers import CONSENSA, Deployment


@dataclass
class Lookup:
    """What a spec's `cost` needs, over the client."""

    client: Client
    memory_limit = 2**62
    threads = psutil.cpu_count()

    def dataset(self, id, *_):
        return self.client.dataset(id)

    def job(self, id, *_):
        return self.client.job(id)


def upload(client, path):
    return client.upload(path, filename=unused_name(path), **{"items": "rows"} if path.suffix == ".csv" else {}).id


def inputs_of(kind, ids):
    """The field that names these datasets, if the kind has one."""
    return {name: id for name, id in {"dataset": ids[0], "datasets": ids}.items() if name in KINDS[kind].model_fields}


def earlier_job(client, kind, paths, folder):
    """The field that names the job that this kind builds on."""
    if kind == "characterize":
        return {"job": client.run(Cluster(dataset=upload(client, paths[0]), k=3)).provenance.job}
    if kind == "assign":
        return {"model": client.run(Cluster(dataset=upload(client, *table(100, 1)(1000, folder)), k=3)).provenance.job}
    if kind == "contact_map":
        (folder / "training").mkdir(exist_ok=True)
        training = upload(client, *proteins(3, folder / "training"))
        return {"model": client.run(ContactModel(dataset=training)).provenance.job}
    return {}


def over_http(server, client, kind, paths, earlier, main):
    """The seconds of each step by its name, and the memory that was estimated and used."""
    took, out = {}, server.folder / "out"
    out.mkdir(exist_ok=True)
    took["upload"], ids = timed(lambda: [upload(client, path) for path in paths])
    spec, lookup = KINDS[kind](**inputs_of(kind, ids), **earlier), Lookup(client)
    idle = min(runner.memory_info().rss for runner in subprocesses(server, RUNS_JOBS))
    with peak_memory(server, RUNS_JOBS) as peak:
        took["job"], job = timed(lambda: client.wait(client.submit(spec, wait=1)))
    took["main"], _ = timed(lambda: client.download(job, main, out))
    took["result"], result = timed(lambda: client.result(job))
    took["report"], _ = timed(lambda: client.download(result, "report.html", out))
    others = [file.name for file in result.files if not file.on_request and file.name != main]
    took["files"], _ = timed(lambda: [client.download(result, name, out) for name in others])
    estimate = spec.resolve(lookup).cost(lookup).memory
    memory = f"{estimate / 1e6:,.0f} / {(peak.bytes - idle) / 1e6:,.0f} MB"
    return took, memory if took["job"] > 0.1 else "too brief to measure"


def by_command(server, kind, paths, earlier):
    words = [f"--{name}={id}" for name, id in earlier.items()]
    if KINDS[kind].model_fields.keys() & {"dataset", "datasets"}:
        words = [*paths, *words, *["--items", "rows"] * (paths[0].suffix == ".csv")]
    command = [*CONSENSA, "run", kind, *words, "--out", server.folder / "saved"]
    return timed(lambda: subprocess.run(command, env=server.environment, check=True, capture_output=True))[0]


def by_peer(peer, paths, out):
    earlier = peer.prepare(paths) if hasattr(peer, "prepare") else None
    took, factor = peer_timed(partial(peer.run, paths, out, earlier))
    return took * (factor or 1)


def start_up(code):
    """What a script pays before any work: a new Python, and its imports."""
    return seconds(timed(lambda: subprocess.run([sys.executable, "-c", code], check=True), 3)[0])


def main():
    steps = ("upload", "job", "main table", "result", "report", "other files", "command line")
    header("kind", "input", *steps, "peer", "ratio", "memory: estimated / used")
    peers = {kind: import_module(f"benchmarks.peers.{kind}") for kind in sys.argv[1:] or CASES}
    for kind, peer in peers.items():
        unit, write, sizes = CASES[kind]
        with Deployment() as server:
            client = server.client()
            for place, size in enumerate([sizes[0], *sizes]):  # The first pass warms both sides.
                paths = write(size, server.folder)
                earlier = earlier_job(client, kind, paths, server.folder)
                took, memory = over_http(server, client, kind, paths, earlier, peer.MAIN)
                theirs = by_peer(peer, paths, server.folder / "out")
                if place:
                    times = map(seconds, [*took.values(), by_command(server, kind, paths, earlier), theirs])
                    gain = ratio(theirs, took["upload"] + took["job"] + took["main"])
                    row(f"`{kind}`" * (place == 1), f"{size:,} {unit}", *times, gain, memory * (size == sizes[-1]))
    print()
    header("kind", "main table", "peer", "peer's start-up", "client's start-up")
    for kind, peer in peers.items():
        ours = f"from consensa import Client, {KINDS[kind].__name__}; Client()"
        row(f"`{kind}`", f"`{peer.MAIN}`", peer.NAME, start_up(f"import {peer.__name__}"), start_up(ours))


if __name__ == "__main__":
    main()
