"""RDKit's work, spread over the cores. RDKit holds the GIL, so each core but one needs a process.

Such a helper is this module run as a program: it reads one share of the work, writes the answers and ends.
A share is a few seconds' work at most, so no helper outlives a cancelled job for long.
"""

import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

from consensa_engine.runtime.threads import parallel_map, thread_count

R = TypeVar("R")

_LEAST_SHARE, _LARGEST_SHARE = 1500, 20_000
_STARTING_UP = 700
"""The molecules that this process gets through while a helper starts."""


def spread(work: Callable[[list[str]], list[R]], texts: Sequence[str]) -> list[R]:
    """`work` over consecutive shares of `texts`, joined in order. It and its answers must pickle."""
    cores = min(thread_count(), len(texts) // _LEAST_SHARE)
    if cores < 2:
        return work(list(texts))
    count = cores * -(-len(texts) // (cores * _LARGEST_SHARE))
    size = (len(texts) - _STARTING_UP) // count
    edges = [0, *(len(texts) - size * later for later in reversed(range(count)))]
    here = threading.Lock()

    def run(index: int) -> list[R]:
        share = list(texts[edges[index] : edges[index + 1]])
        if not here.acquire(blocking=False):
            return _in_helper(work, share)
        try:
            return work(share)
        finally:
            here.release()

    return [answer for answers in parallel_map(run, range(count)) for answer in answers]


def _in_helper(work: Callable[[list[str]], list[R]], share: list[str]) -> list[R]:
    """Files, not pipes: a thread that fed a pipe would wait for the GIL at every buffer."""
    with tempfile.TemporaryFile() as request, tempfile.TemporaryFile() as reply:
        request.write(pickle.dumps((work, share)))
        request.seek(0)
        subprocess.run([sys.executable, "-P", "-m", __name__], stdin=request, stdout=reply, check=True)
        reply.seek(0)
        answers: list[R] = pickle.loads(reply.read())
    return answers


def _help() -> None:
    work, share = pickle.load(sys.stdin.buffer)
    sys.stdout.buffer.write(pickle.dumps(work(share)))


if __name__ == "__main__":
    _help()
