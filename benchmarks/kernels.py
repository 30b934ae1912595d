"""How near the main kernels come, on one thread, to what the machine does at best."""

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.harness import header, row, timed
from consensa_engine.cluster.method import Method
from consensa_engine.consensus.votes import Votes
from consensa_engine.distances.matrix import pairwise
from consensa_engine.runtime.threads import use_threads
from consensa_engine.space import Space
from testbed.data import planted


def rate(amount, work):
    work()
    return amount / timed(work, 3)[0] / 1e9


def report(kernel, ours, unit, ceiling, best):
    row(kernel, f"{ours:.0f} {unit}", f"{ceiling}, {best:.0f}", f"{ours / best:.0%}")


def main():
    use_threads(1)
    rng = np.random.default_rng(0)
    square, far, near = rng.random((2000, 2000)), np.ones(2**27, np.int32), np.ones(2**20, np.int32)
    flops = rate(2 * 2000**3, lambda: square @ square)
    memory, cache = rate(far.nbytes, far.min), rate(100 * near.nbytes, lambda: [near.min() for _ in range(100)])
    header("kernel", "rate", "ceiling", "share")
    # Products take 2 operations for each pair and feature, and Manhattan 3.
    for metric, operations in (("euclidean", 2), ("manhattan", 3)):
        ours = rate(operations * 2000**3 / 2, lambda metric=metric: pairwise(square, metric))
        report(f"{metric} distances, 2,000 × 2,000", ours, "GFLOP/s", "BLAS's matrix product", flops)
    # A tree has to read each of its items' rows once. All else that it does is on top of that.
    for n, ceiling, best in ((1000, "a scan of 4 MB", cache), (10_000, "a scan of 512 MB", memory)):
        fit, trees = Method().on(Space(planted([n // 2] * 2, 50, 1)[0], "euclidean")), 20_000 // n
        everyone, streams = np.tile(np.arange(n), (trees, 1)), np.zeros(trees, np.uint64)
        ours = rate(4 * n * n * trees, lambda: fit(everyone, np.array([2]), streams))  # noqa: B023
        report(f"Ward's tree, {n:,} items", ours, "GB/s of distances", ceiling, best)
    votes, out = Votes.of(rng.integers(0, 11, (1024, 3000), np.uint8), 10), np.empty((3000, 3000), np.float32)
    ours = rate(3000 / 2 * votes.planes.nbytes, lambda: votes.disagreement(out))
    report("Counting pairs, 3,000 items", ours, "GB/s of bit planes", "a scan of 4 MB", cache)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
