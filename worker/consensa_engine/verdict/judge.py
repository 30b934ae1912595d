"""From a finished consensus to the verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.cluster.method import Method
from consensa_engine.consensus.resample import Resampling, resample
from consensa_engine.consensus.summary import ConsensusSummary, summarise
from consensa_engine.runtime import draws
from consensa_engine.space import Space
from consensa_engine.verdict.choice import Candidate, by_fit, by_stability
from consensa_engine.verdict.cloud import metric_cloud
from consensa_engine.verdict.null import Evidence, weigh_evidence
from consensa_engine.verdict.outliers import find_outliers, nearest_clusters, smallest_cluster

SAMPLE = 1000
"""The most items that the verdict looks at together."""
_RERUN_RESAMPLES = 128

Finding = Literal["clusters", "noise", "missed", "off", "no_null"]
"""`missed`: there is structure, but no cut has two clusters. `off` and `no_null`: nothing was tested."""


@dataclass(frozen=True)
class Judgement:
    finding: Finding
    evidence: Evidence | None
    outliers: Flags
    labels: Ints
    """From 0 to k − 1 for every item. An outlier has the label of its nearest cluster."""
    item_consensus: Floats
    """NaN at k = 1, and for an item that took no part in its cluster's consensus."""
    ranked: Sequence[Candidate] = ()
    """The cut that is reported, then those that lost to it. Empty at k = 1."""
    rerun_on: Ints | None = None
    """The items of the reported cut, if its consensus was run again without the outliers."""

    @property
    def k(self) -> int:
        return self.ranked[0].k if self.ranked else 1

    @property
    def runners_up(self) -> list[int]:
        return list(dict.fromkeys(entry.k for entry in self.ranked if entry.k != self.k))


def judge(
    space: Space, method: Method, plan: Resampling, each: Sequence[ConsensusSummary], references: int, level: float
) -> Judgement:
    """The verdict on the consensus at each k, which `method` and `plan` made. It is 1 or one of those k.

    With 0 references nothing is tested or set aside, and the most stable cut is reported as it is.
    """
    n, ks = len(space), [found.k for found in each]
    if not references:
        return _most_stable("off", None, np.zeros(n, np.bool_), each)
    rng = np.random.default_rng(draws.streams(plan.seed, "verdict", range(1)))
    sample = np.arange(n) if n <= SAMPLE else np.sort(rng.choice(n, SAMPLE, replace=False))
    among = space if n <= SAMPLE else space.subset(sample)
    outliers = find_outliers(space, sample, among)
    kept = sample[~outliers[sample]]
    inner = among if len(kept) == len(sample) else among.subset(np.flatnonzero(~outliers[sample]))
    cloud = metric_cloud(inner, rng)
    evidence = weigh_evidence(cloud, ks[-1], references, rng) if cloud else None
    single = Judgement("noise", evidence, outliers, np.zeros(n, np.int64), np.full(n, np.nan))
    if (evidence and evidence.p_value > level) or not inner.distances.matrix.any():
        return single

    finding: Finding = "clusters" if evidence else "no_null"
    candidates = [entry for entry in _candidates(inner, method, plan, each, outliers) if entry.k in ks]
    if not candidates and evidence and ks[0] == 2:
        return replace(single, finding="missed")
    if not candidates:
        return _most_stable(finding, evidence, outliers, each)
    if cloud and evidence:
        ranked = by_fit(candidates, cloud.points, [_within(inner, kept, entry) for entry in candidates])
    else:
        ranked = by_stability(candidates)
    best, labels, consensus = ranked[0], np.full(n, -1), np.full(n, np.nan)
    covered = kept if best.rerun else np.arange(n)
    labels[covered], consensus[covered] = best.labels, np.where(best.labels < 0, np.nan, best.found.item_consensus)
    outliers[covered[best.labels < 0]] = True
    labels = _completed(space, labels, kept)
    return Judgement(finding, evidence, outliers, labels, consensus, ranked, kept if best.rerun else None)


def _most_stable(
    finding: Finding, evidence: Evidence | None, outliers: Flags, each: Sequence[ConsensusSummary]
) -> Judgement:
    """The most stable cut, with all its clusters. Cuts with a cluster too small to count come last."""
    ranked = by_stability([Candidate(found, np.ones(found.k, np.bool_)) for found in each])
    ranked.sort(key=lambda entry: entry.found.sizes.min() < smallest_cluster(len(outliers)))
    return Judgement(finding, evidence, outliers, ranked[0].labels, ranked[0].found.item_consensus, ranked)


def _candidates(
    inner: Space, method: Method, plan: Resampling, each: Sequence[ConsensusSummary], outliers: Flags
) -> list[Candidate]:
    """Each cut; but where outliers used up a cluster, the same cut of a consensus without them."""
    smallest, drawn = smallest_cluster(len(outliers)), plan.items * len(inner) // len(outliers)
    scaled = smallest * max(len(outliers), SAMPLE) // SAMPLE
    candidates = {found.k: Candidate.of(found, outliers, scaled) for found in each}
    most = min(drawn, len(inner) // smallest)
    if spoilt := [k for k, entry in candidates.items() if k <= most and (entry.labels[outliers] < 0).any()]:
        resampled = resample(inner, method, spoilt, replace(plan, items=drawn), range(_RERUN_RESAMPLES))
        for found in summarise(inner, resampled, spoilt):
            candidates[found.k] = Candidate.of(found, np.zeros(len(inner), np.bool_), smallest, rerun=True)
    return list(candidates.values())


def _within(inner: Space, kept: Ints, entry: Candidate) -> Ints:
    """A label for each kept item. The sample may miss a small cluster, so the rest are numbered anew."""
    labels = _completed(inner, entry.labels if entry.rerun else entry.labels[kept], np.arange(len(kept)))
    return np.unique(labels, return_inverse=True)[1]


def _completed(space: Space, labels: Ints, kept: Ints) -> Ints:
    """Give each item without a label that of its nearest cluster among the kept items."""
    loose, known = np.flatnonzero(labels < 0), kept[labels[kept] >= 0]
    if len(loose):
        labels[loose] = nearest_clusters(space, loose, known, labels[known]) if len(known) else 0
    return labels
