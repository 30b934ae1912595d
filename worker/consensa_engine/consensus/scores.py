"""Published scores of a consensus, which are reported beside the verdict and do not enter it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints
from consensa_engine.cluster.method import Method
from consensa_engine.consensus.resample import Resampling, resample
from consensa_engine.consensus.votes import Votes
from consensa_engine.runtime import draws
from consensa_engine.runtime.jit import kernel
from consensa_engine.space import Space

RCSI_REFERENCES, _RCSI_RESAMPLES, _RCSI_ITEMS = 25, 100, 1000


def consensus_score(resampled: Array, labels: Ints, k: int) -> float:
    """The score of Bodinier et al. (2023): the z statistic by which pairs in one cluster were joined more often
    than pairs in two, out of the resamples that drew both. NaN if either kind of pair was never drawn.

    `resampled` is (resamples, items), from 1 to k, with 0 for an item not drawn.
    """
    order, ends = np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))
    joined_within, drawn_within, joined, drawn = map(
        float, _count_pairs(np.ascontiguousarray(resampled), order, ends, k)
    )
    if not (0 < drawn_within < drawn and 0 < joined < drawn):
        return np.nan
    difference = joined_within / drawn_within - (joined - joined_within) / (drawn - drawn_within)
    variance = joined / drawn * (1 - joined / drawn) * (1 / drawn_within + 1 / (drawn - drawn_within))
    return float(difference / np.sqrt(variance))


@kernel
def _count_pairs(resampled: Array, order: Ints, ends: Ints, k: int) -> tuple[int, int, int, int]:
    """Over all resamples: the pairs joined and drawn within the clusters, then the same for all pairs."""
    shared, sizes = np.zeros(k + 1, np.int64), np.empty(k + 1, np.int64)
    joined_within = drawn_within = joined = drawn = 0
    for row in range(len(resampled)):
        sizes[:], start = 0, 0
        for end in ends:
            for position in range(start, end):
                shared[resampled[row, np.uint64(order[position])]] += 1
            present = end - start - shared[0]
            drawn_within += present * (present - 1) // 2
            for c in range(k + 1):
                joined_within += shared[c] * (shared[c] - 1) // 2 if c else 0
                sizes[c] += shared[c]
                shared[c] = 0
            start = end
        drawn += (len(order) - sizes[0]) * (len(order) - sizes[0] - 1) // 2
        for c in range(1, k + 1):
            joined += sizes[c] * (sizes[c] - 1) // 2
    return joined_within, drawn_within, joined, drawn


def rcsi(
    space: Space, method: Method, ks: Sequence[int], plan: Resampling, advance: Callable[[int], None] = lambda _: None
) -> Floats:
    """M3C's relative cluster stability index (John et al. 2020) at each k; NaN where k exceeds a subsample.

    It is the mean ln of the consensus entropy of normal references with the data's mean and covariance, less
    that of the data. As in M3C, there are 25 references, a consensus has 100 resamples, and an entropy of 0
    counts as 0.0001. Of more than 1,000 items it takes a sample.
    """
    rng = np.random.default_rng(draws.streams(plan.seed, "rcsi", range(1)))
    n = min(len(space), _RCSI_ITEMS)
    points = space.subset(np.sort(rng.choice(len(space), n, replace=False))).coordinates()
    plan = replace(plan, items=max(plan.items * n // len(space), 2))
    cuts, mean = [k for k in ks if k <= plan.items], points.mean(axis=0)
    out = np.full(len(ks), np.nan)

    def log_entropies(points: Floats) -> Floats:
        resampled = resample(Space(points, space.metric), method, cuts, plan, range(_RCSI_RESAMPLES))
        advance(1)
        return np.log([entropy(Votes.of(labels, k)) or 1e-4 for labels, k in zip(resampled, cuts, strict=True)])

    if cuts:
        root = np.linalg.qr(points - mean, mode="r") / np.sqrt(n - 1)
        null = [log_entropies(mean + rng.standard_normal((n, len(root))) @ root) for _ in range(RCSI_REFERENCES)]
        out[: len(cuts)] = np.mean(null, axis=0) - log_entropies(points)
    return out


def entropy(votes: Votes) -> float:
    """The bits of uncertainty in whether each distinct pair belongs together, summed."""
    shares = votes.consensus()
    shares = shares[(shares > 0) & (shares < 1)]
    return float(-(shares @ np.log2(shares) + (1 - shares) @ np.log2(1 - shares)) / 2)
