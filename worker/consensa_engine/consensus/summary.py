"""From the resamples' labels to the consensus at each k (Monti 2003, as ConsensusClusterPlus computes it)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from consensa_engine.arrays import Array, Flags, Floats, Ints, Singles
from consensa_engine.cluster.hierarchical import build_tree, cut_tree
from consensa_engine.consensus.numbering import carry_numbers
from consensa_engine.consensus.stability import jaccard_stability
from consensa_engine.consensus.votes import BINS, Votes
from consensa_engine.distances.matrix import Distances
from consensa_engine.numeric.ratio import ratio
from consensa_engine.runtime.threads import in_blocks, parallel_map
from consensa_engine.space import Space
from consensa_engine.validity.silhouette import cluster_sums, silhouettes

CORE_CONSENSUS = 0.8
_SIDE_BY_SIDE = 2048
"""Up to this many items each thread takes a k, with a matrix of its own; beyond, all share one matrix."""


@dataclass(frozen=True)
class ConsensusSummary:
    """The consensus at one k. Undefined numbers are NaN; pairs never drawn together enter no statistic."""

    k: int
    votes: Votes
    histogram: Ints
    """Distinct pairs in each of 100 right-closed bins of consensus."""
    unsampled_pairs: int
    tree: Floats
    """Average linkage on 1 − consensus."""
    labels: Ints
    item_consensus: Floats
    cluster_consensus: Floats
    jaccard: Floats
    silhouettes: Floats
    sample: Ints | None = None
    """The items that `votes`, `tree` and `silhouettes` cover, if not all."""
    score: float = np.nan
    """Bodinier's, where it was computed."""

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.labels, minlength=self.k)

    @property
    def cdf(self) -> Floats:
        return ratio(np.cumsum(self.histogram), self.histogram.sum())

    @property
    def pac(self) -> float:
        """The share of pairs with 0.1 < consensus ≤ 0.9."""
        return float(ratio(self.histogram[10:90].sum(), self.histogram.sum()))

    @property
    def stability(self) -> float:
        """1 − mean(M(1 − M)) / (m(1 − m)), with m the mean of the consensus M: about the mean ARI of two resamples."""
        consensus, shares = np.linspace(0, 1, BINS), self.histogram / max(self.histogram.sum(), 1)
        mean = shares @ consensus
        return float(1 - shares @ (consensus * (1 - consensus)) / (mean * (1 - mean))) if 0 < mean < 1 else 0.0

    @property
    def area(self) -> float:
        return float(self.cdf.mean())

    @property
    def core(self) -> Flags:
        """Items that stay with their cluster. One that is alone in its cluster is ambiguous."""
        return self.item_consensus >= CORE_CONSENSUS


def summarise(
    space: Space, resampled: Array, ks: Sequence[int], advance: Callable[[int], None] = lambda _: None
) -> list[ConsensusSummary]:
    """The consensus at each k, from `resample`'s labels. Clusters keep their numbers from one k to the next."""
    n, distances = len(space), space.distances.matrix
    shared = None if n <= _SIDE_BY_SIDE else np.empty((n, n), np.float32)

    def at(index: int) -> ConsensusSummary:
        scratch = np.empty((n, n), np.float32) if shared is None else shared
        cut = _consensus(resampled[index], ks[index], distances, scratch)
        advance(1)
        return cut

    return with_carried_numbers(
        parallel_map(at, range(len(ks))) if shared is None else [at(index) for index in range(len(ks))]
    )


def with_carried_numbers(cuts: list[ConsensusSummary]) -> list[ConsensusSummary]:
    for index, cut in enumerate(cuts):
        cuts[index] = _renumbered(cut, carry_numbers(cuts[index - 1].labels if index else None, cut.labels))
    return cuts


def delta_areas(cuts: Sequence[ConsensusSummary]) -> Floats:
    """The first area, then each area's relative gain over the one before."""
    areas = np.array([cut.area for cut in cuts])
    return np.concatenate([areas[:1], ratio(np.diff(areas), areas[:-1])])


def _consensus(resampled: Array, k: int, distances: Singles, scratch: Singles) -> ConsensusSummary:
    votes = Votes.of(resampled, k)
    counts = votes.disagreement(scratch)
    tree = build_tree(Distances(scratch), "average")
    labels = cut_tree(tree, [k])[0]
    others = np.bincount(labels)[labels] - 1
    agreement = others - cluster_sums(scratch, labels)[labels, np.arange(len(labels))]
    known = others - _unsampled_within(votes, labels) if counts[BINS] else others
    return ConsensusSummary(
        k=k,
        votes=votes,
        histogram=counts[:BINS],
        unsampled_pairs=int(counts[BINS]),
        tree=tree,
        labels=labels,
        item_consensus=ratio(agreement, known),
        cluster_consensus=ratio(np.bincount(labels, agreement), np.bincount(labels, known)),
        jaccard=jaccard_stability(resampled, labels, k),
        silhouettes=silhouettes(cluster_sums(distances, labels), labels),
    )


def _unsampled_within(votes: Votes, labels: Ints) -> Ints:
    """For each item, the members of its cluster that it was never drawn with."""

    def count(start: int, stop: int) -> Array:
        within = labels[start:stop, np.newaxis] == labels
        return np.asarray((np.isnan(votes.consensus(start, stop)) & within).sum(axis=1))

    return np.concatenate(in_blocks(count, len(labels), 256))


def _renumbered(cut: ConsensusSummary, labels: Ints) -> ConsensusSummary:
    old = np.empty(cut.k, np.int64)
    old[labels] = cut.labels
    return replace(cut, labels=labels, cluster_consensus=cut.cluster_consensus[old], jaccard=cut.jaccard[old])
