"""Which of the consensus cuts to report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.consensus.summary import ConsensusSummary
from consensa_engine.verdict.likelihood import fit, has_valleys, tidied

UNTRUSTWORTHY, STABLE = 0.6, 0.85
"""Hennig's marks on the Jaccard stability of a cluster."""
_AS_WELL = 0.02
"""In nats an item, the most that a simpler model may lose and still fit as well."""
_STABILITY_ITEMS = 30


@dataclass(frozen=True)
class Candidate:
    """A cut of a consensus, of which only the clusters that are large enough count."""

    found: ConsensusSummary
    counts: Flags
    """For each of its clusters."""
    rerun: bool = False
    """Whether the consensus was run again, on the sample without its outliers."""

    @classmethod
    def of(cls, found: ConsensusSummary, outliers: Flags, smallest: int, rerun: bool = False) -> Self:
        """A cluster counts if it has `smallest` items that are not outliers."""
        return cls(found, np.bincount(found.labels[~outliers], minlength=found.k) >= smallest, rerun)

    @property
    def k(self) -> int:
        return int(self.counts.sum())

    @property
    def labels(self) -> Ints:
        """From 0 to k − 1, and −1 for an item in a cluster that does not count."""
        return np.where(self.counts, np.cumsum(self.counts) - 1, -1)[self.found.labels]

    @property
    def weakest(self) -> float:
        """The Jaccard stability of the least stable cluster."""
        return float(np.nan_to_num(self.found.jaccard[self.counts]).min())

    @property
    def stability(self) -> float:
        """Midway between the least stable cluster and the average one."""
        return (self.weakest + float(np.nan_to_num(self.found.jaccard[self.counts]).mean())) / 2


def by_stability(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Most stable first. Of equally stable ones the one with the widest silhouette wins."""

    def merit(entry: Candidate) -> tuple[float, float]:
        return round(entry.stability, 3), float(np.nan_to_num(entry.found.silhouettes).mean())

    return sorted(candidates, key=merit, reverse=True)


def by_fit(candidates: Sequence[Candidate], points: Floats, labellings: Sequence[Ints]) -> list[Candidate]:
    """Best first, given each candidate's label for every one of `points`.

    If normal clusters of one shape and spread fit as well as any, the model is right and its likelihood decides,
    with the stability weighing as much as `_STABILITY_ITEMS` items. Such clusters are unstable only where they
    overlap, which is no reason to merge them. The slices of a long cluster are alike too, so only a cut with valleys
    between all its clusters can show that the model is right.

    Otherwise the likelihood keeps rising with k, and is discounted by the stability, and below `STABLE` by a further
    factor that falls evenly to 0 at `UNTRUSTWORTHY`. Cuts below that come last, by stability.
    """
    stability = np.array([entry.stability for entry in candidates])
    straightened = [tidied(points, each) for each in labellings]
    plain, tidy = [fit(points, each) for each in labellings], [fit(points, each) for each in straightened]
    alike = np.maximum([each.alike for each in plain], [each.alike for each in tidy])
    parted = np.array([has_valleys(points, each) for each in straightened])
    if (alike[parted] > max(each.free for each in plain + tidy) - _AS_WELL).any():
        likelihoods = np.exp(alike - alike.max()) * stability ** (_STABILITY_ITEMS / len(points))
        return [candidates[at] for at in np.argsort(-likelihoods, kind="stable")]
    trust = np.minimum((stability - UNTRUSTWORTHY) / (STABLE - UNTRUSTWORTHY), 1)
    likelihoods = np.exp(np.array([each.free for each in plain]) - alike.max()) * stability * trust
    trusted = [candidates[at] for at in np.argsort(-likelihoods, kind="stable") if trust[at] > 0]
    return trusted + by_stability([entry for entry in candidates if entry.stability <= UNTRUSTWORTHY])
