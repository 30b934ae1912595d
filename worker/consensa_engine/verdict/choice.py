"""The cuts of a consensus that could be reported, and their scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.consensus.summary import ConsensusSummary
from consensa_engine.verdict.constants import FEW_FEATURES, FEWEST_NEIGHBOURS, MOST_STRAYS, STABLE


@dataclass(frozen=True)
class Candidate:
    """A cut of the consensus, of which only the clusters that are large enough count."""

    cut: ConsensusSummary
    is_large: Flags
    """For each of its clusters."""

    @property
    def k(self) -> int:
        return int(self.is_large.sum())

    @property
    def numbers(self) -> Ints:
        """For each of the cut's clusters: from 0 to k − 1, and −1 if it does not count."""
        return np.where(self.is_large, np.cumsum(self.is_large) - 1, -1)

    @property
    def labels(self) -> Ints:
        """From 0 to k − 1, and −1 for a stray: an item in a cluster that does not count."""
        return self.numbers[self.cut.labels]


@dataclass(frozen=True)
class Roles:
    """Why each of the items that are clustered was chosen."""

    fair: Flags
    """Those that are all the items or a random sample of them, and not an addition to it."""
    rare_groups: Sequence[Ints] = ()
    """The positions of those that stand for each rare group."""

    @property
    def most_neighbours(self) -> int | None:
        """The most that an item of a neighbour graph may have, if each rare group is to stand apart in it."""
        return max(2 * min(map(len, self.rare_groups)) // 3, FEWEST_NEIGHBOURS) if self.rare_groups else None

    def merged_groups(self, candidate: Candidate) -> int:
        """How many of the rare groups are the lesser part of a cluster, or in none."""
        labels = candidate.labels + 1
        sizes, merged = np.bincount(labels), 0
        for group in self.rare_groups:
            shared = np.bincount(labels[group], minlength=len(sizes))
            merged += not (2 * shared[1:] > sizes[1:]).any()
        return merged


def whole(cut: ConsensusSummary) -> Candidate:
    """The cut with all of its clusters, however small."""
    return Candidate(cut, np.ones(cut.k, np.bool_))


def candidates(cuts: Sequence[ConsensusSummary], smallest: int) -> dict[int, Candidate]:
    """For each k tried, the first cut that has k clusters of at least `smallest` items, and few strays.

    That is the cut at k itself, unless the algorithm spends clusters on stray items, as average linkage tends to.
    A k that is asked for is never ruled out by small clusters alone: its cut is taken whole if two are large.
    """
    tried, by_k = [cut.k for cut in cuts], dict[int, Candidate]()
    for cut in cuts:
        candidate = Candidate(cut, _large_enough(cut, smallest))
        if candidate.k in tried and np.mean(candidate.labels < 0) <= MOST_STRAYS:
            by_k.setdefault(candidate.k, candidate)
    return by_k or {cut.k: whole(cut) for cut in cuts if _large_enough(cut, smallest).sum() >= 2}


def _large_enough(cut: ConsensusSummary, smallest: int) -> Flags:
    """Where the clusters are small on the whole, a very stable one may be as small as a triplicate."""
    triplicates = (cut.sizes >= 3) & (cut.jaccard >= STABLE) & (cut.k >= len(cut.labels) / smallest / 2)
    return np.asarray((cut.sizes >= smallest) | triplicates)


def eigengaps(spectrum: Floats, n_features: int) -> Floats:
    """At index k, the gap between the graph's kth eigenvalue and its next, which is wide if it has k clusters.

    In few features, the eigenvalues of a long cluster grow as fast as k². So there the gaps are those between their
    roots, which slices of such a cluster space evenly.
    """
    return np.concatenate([[0], np.diff(np.sqrt(spectrum) if 0 < n_features <= FEW_FEATURES else spectrum)])


def score(cut: ConsensusSummary, eigengap: float, n_features: int) -> float:
    """What k is chosen by. Stability alone prefers a coarse split, and the eigengap alone any tight group.

    The mean silhouette is left out in two or three features, since it is near 0 for a ring or a crescent.
    """
    silhouette = 1 if 1 < n_features <= FEW_FEATURES else max(np.nan_to_num(cut.silhouettes).mean(), 1e-3)
    return float(max(cut.stability, 0) ** 2 * np.sqrt((max(eigengap, 0) + 1e-9) * silhouette))
