"""`consensa.run`: what it adds to the engine's time, and every kind beside its peer's script.

`python -m benchmarks.library [KIND ...]`. Each kind runs at the smallest and the middle size of `benchmarks.kinds`,
from the input file to the main table on disk, as its peer does.
"""

import statistics
import subprocess
import sys
import tempfile
from functools import partial
from importlib import import_module
from pathlib import Path

import pandas as pd

import consensa
from benchmarks.harness import header, ratio, row, seconds, timed
from benchmarks.inputs import CASES
from benchmarks.kinds import by_peer, earlier_job, inputs_of, upload
from consensa.kinds import KINDS
from testbed.data import planted


class Library:
    """What `benchmarks.kinds` asks of a client, done without a server."""

    upload = staticmethod(consensa.read)
    run = staticmethod(partial(consensa.run, progress=False))


def added_time(spec, repeats=30):
    """The medians of the time in the job's stages, which are the engine's work, and of all the rest of the call."""
    Library.run(spec)
    engine, added = [], []
    for _ in range(repeats):
        whole, result = timed(lambda: Library.run(spec))
        engine.append(sum(took for stage, took in result.provenance.timings.items() if stage != "total"))
        added.append(whole - engine[-1])
    return statistics.median(engine), statistics.median(added)


def overheads(folder):
    values, _ = planted((60, 50, 40), 12)
    frame = pd.DataFrame(values, [f"s{item}" for item in range(len(values))]).add_prefix("x")
    frame.to_csv(folder / "small.csv")
    forms = {"`read`'s result": consensa.read(frame), "array": values, "DataFrame": frame, "CSV": folder / "small.csv"}
    header("150 × 12, at the defaults", "engine", *(f"added, from {name}" for name in forms))
    for kind in (partial(consensa.Cluster, k=3), consensa.Consensus):
        times = [added_time(kind(dataset=data)) for data in forms.values()]
        row(f"`{kind(dataset=values).kind}`", seconds(times[0][0]), *(seconds(added) for _, added in times))


def start_ups():
    first_job = "import consensa; consensa.run(consensa.Consensus(dataset='wine'))"
    header("a new Python, which runs", "time")
    for code in ("pass", "import consensa", "from consensa import run", first_job):
        run_python = partial(subprocess.run, [sys.executable, "-c", code], check=True, capture_output=True)
        row(f"`{code}`", seconds(timed(run_python, 3)[0]))


def by_library(kind, paths, earlier, main, out):
    inputs = inputs_of(kind, [upload(Library, path) for path in paths])
    (out / main).write_bytes(Library.run(KINDS[kind](**inputs, **earlier)).file(main))


def beside_peers(kinds, folder):
    header("kind", "input", "library", "peer", "ratio")
    for kind in kinds:
        peer = import_module(f"benchmarks.peers.{kind}")
        unit, write, sizes = CASES[kind]
        for place, size in enumerate([sizes[0], *sizes[:2]]):  # The first pass warms both sides.
            paths = write(size, folder)
            earlier = earlier_job(Library, kind, paths, folder)
            ours, _ = timed(partial(by_library, kind, paths, earlier, peer.MAIN, folder), 2)
            theirs = by_peer(peer, paths, folder)
            if place:
                row(f"`{kind}`" * (place == 1), f"{size:,} {unit}", seconds(ours), seconds(theirs), ratio(theirs, ours))


def main():
    with tempfile.TemporaryDirectory() as folder:
        if not sys.argv[1:]:
            overheads(Path(folder))
            print()
            start_ups()
            print()
        beside_peers(sys.argv[1:] or CASES, Path(folder))


if __name__ == "__main__":
    main()
