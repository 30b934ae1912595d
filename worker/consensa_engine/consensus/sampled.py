"""The consensus without an n × n matrix, in time and memory linear in the items.

The exact route runs on a sample of the items, and gives the tree, the silhouettes and the sample's clusters.
Every item then goes to the cluster that it was joined with most often. PAC and the CDF come from random pairs.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints
from consensa_engine.consensus.stability import jaccard_stability
from consensa_engine.consensus.summary import ConsensusSummary, summarise, with_carried_numbers
from consensa_engine.consensus.votes import BINS, Votes
from consensa_engine.numeric.ratio import ratio
from consensa_engine.runtime.jit import kernel
from consensa_engine.runtime.threads import parallel_map
from consensa_engine.space import Space

PAIRS = 2**19
SHARE_ERROR = 0.5 / PAIRS**0.5
"""The standard error of PAC, or of a point of the CDF, at its largest."""
_SCOUTS = 8


def summarise_sampled(
    space: Space,
    resampled: Array,
    ks: Sequence[int],
    size: int,
    seed: int,
    advance: Callable[[int], None] = lambda _: None,
) -> list[ConsensusSummary]:
    """As `summarise`, on a sample of about `size` items.

    Item and cluster consensus pool the pairs' counts, where the exact route averages their shares.
    """
    n, rng = len(space), np.random.default_rng(seed)
    sample = _sample(resampled, max(size, 2 * max(ks)), rng)
    first = np.sort(rng.integers(n, size=PAIRS))
    second = (first + rng.integers(1, n, size=PAIRS)) % n
    on_sample = summarise(space.subset(sample), resampled.take(sample, axis=2), ks)

    def widen(index: int) -> ConsensusSummary:
        cut, runs = on_sample[index], resampled[index]
        labels = np.full(n, -1)
        labels[sample] = cut.labels
        labels = np.where(labels < 0, _most_joined(runs, labels, cut.k), labels)
        joined, both = _with_own_cluster(runs, labels, cut.k)
        counts = Votes.of(runs, cut.k).pair_histogram(first, second)
        advance(1)
        return replace(
            cut,
            histogram=counts[:BINS],
            unsampled_pairs=round(counts[BINS] / PAIRS * n * (n - 1) / 2),
            labels=labels,
            item_consensus=ratio(joined, both),
            cluster_consensus=ratio(np.bincount(labels, joined), np.bincount(labels, both)),
            jaccard=jaccard_stability(runs, labels, cut.k),
            sample=sample,
        )

    return with_carried_numbers(parallel_map(widen, range(len(ks))))


def _sample(resampled: Array, size: int, rng: np.random.Generator) -> Ints:
    """Random items, and one from each cluster that they miss in the first resamples, so that rare ones are seen."""
    n = resampled.shape[2]
    chosen = np.zeros(n, np.bool_)
    chosen[rng.choice(n, min(size, n), replace=False)] = True
    for labels in resampled[:, :_SCOUTS].reshape(-1, n):
        for cluster in np.setdiff1d(np.arange(1, int(labels.max()) + 1), labels[chosen]):
            chosen[np.argmax(labels == cluster)] = True
    return np.flatnonzero(chosen)


@kernel
def _overlaps(runs: Array, labels: Ints, k: int) -> Floats:
    """(resamples, k + 1, k): the items of each cluster under each label of each resample; at 0, those drawn."""
    counts = np.zeros((len(runs), k + 1, k))
    for item in np.flatnonzero(labels >= 0):
        for run in range(len(runs)):
            counts[run, runs[run, item], labels[item]] += 1
    for run in range(len(runs)):
        for cluster in range(k):
            counts[run, 0, cluster] = counts[run, 1:, cluster].sum()
    return counts


@kernel
def _most_joined(runs: Array, labels: Ints, k: int) -> Ints:
    """For every item, the cluster of labelled items with which it has the highest pooled consensus."""
    counts, best = _overlaps(runs, labels, k), np.zeros(runs.shape[1], np.int64)
    joined, both = np.empty(k), np.empty(k)
    for item in range(len(best)):
        joined[:], both[:] = 0, 1e-9
        for run in range(len(runs)):
            if runs[run, item]:
                for cluster in range(k):
                    joined[cluster] += counts[run, runs[run, item], cluster]
                    both[cluster] += counts[run, 0, cluster]
        for cluster in range(k):
            if joined[cluster] / both[cluster] > joined[best[item]] / both[best[item]]:
                best[item] = cluster
    return best


@kernel
def _with_own_cluster(runs: Array, labels: Ints, k: int) -> tuple[Floats, Floats]:
    """For every item, the times that it was joined with, and drawn with, another item of its cluster."""
    counts, joined, both = _overlaps(runs, labels, k), np.zeros(len(labels)), np.zeros(len(labels))
    for run in range(len(runs)):
        for item in range(len(labels)):
            drawn = runs[run, item] > 0
            joined[item] += drawn * (counts[run, runs[run, item], labels[item]] - 1)
            both[item] += drawn * (counts[run, 0, labels[item]] - 1)
    return joined, both
