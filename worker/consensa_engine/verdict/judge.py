"""From the consensus at each k to the verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from consensa_engine.arrays import Floats
from consensa_engine.cluster.graph import NeighbourGraphs
from consensa_engine.consensus.summary import ConsensusSummary
from consensa_engine.runtime import draws
from consensa_engine.space import Space
from consensa_engine.verdict.choice import Candidate, Roles, candidates, eigengaps, score, whole
from consensa_engine.verdict.cloud import cloud_of
from consensa_engine.verdict.constants import (
    DECISIVE_P,
    JUDGED_ITEMS,
    LARGEST_TESTED_K,
    LEAST_SCORE,
    SMALLEST_P,
    STRUCTURE_SHARE,
)
from consensa_engine.verdict.gaps import Gaps
from consensa_engine.verdict.outliers import smallest_cluster
from consensa_engine.verdict.structure import weigh_structure

Finding = Literal["clusters", "noise", "missed", "off", "no_null"]
"""`missed`: there is structure, but at no k with a sound cut. `off` and `no_null`: nothing was tested."""

_FEWEST_ITEMS = 6


@dataclass(frozen=True)
class Test:
    """The evidence at one k."""

    effect: float
    """Of the test of structure, in standard deviations of the references. NaN for bits, which do not take it."""
    p_value: float
    """Of the two tests together, corrected across k."""


@dataclass(frozen=True)
class Judgement:
    """What the verdict makes of one consensus."""

    finding: Finding
    tests: dict[int, Test] = field(default_factory=dict)
    ranked: Sequence[Candidate] = ()
    """The cut that is reported, then the other supported ones, best first. Empty at k = 1."""
    scores: dict[int, float] = field(default_factory=dict)
    stabilities: dict[int, float] = field(default_factory=dict)
    """Those that went into the scores."""

    @property
    def k(self) -> int:
        return self.ranked[0].k if self.ranked else 1

    @property
    def p_value(self) -> float | None:
        """That of the reported k or, at k = 1, the least of any. None if nothing was tested."""
        if not self.tests:
            return None
        return self.tests[self.k].p_value if self.ranked else min(test.p_value for test in self.tests.values())


class Judge:
    """Judges the consensus of one set of items. What does not depend on the consensus is computed once.

    Parameters
    ----------
    space
        The items as they are clustered, without outliers.
    measured
        The same items on their features, before any principal components.
    depths
        If those features are counts corrected for depth, each item's size factor.
    roles
        Which of them stand for rare groups. A cut that keeps those apart goes before one that does not.
    largest_k
        That may be tried.
    references
        For the test of structure. With 0 nothing is tested, and the most stable cut is reported.
    level
        The largest p-value that supports a k.
    seed
        For the sample of many items, the references, and ties.
    """

    def __init__(
        self,
        space: Space,
        measured: Space,
        depths: Floats | None,
        roles: Roles,
        largest_k: int,
        references: int,
        level: float,
        seed: int,
    ) -> None:
        n, rng = len(space), np.random.default_rng(draws.streams(seed, "verdict", range(1)))
        self._references, self._level, self._seed, self._largest_k = references, level, seed, largest_k
        self._sample = np.sort(rng.choice(n, n if roles.rare_groups else min(n, JUDGED_ITEMS), replace=False))
        self._smallest = smallest_cluster(n) * n // len(self._sample)
        self._structure: dict[int, tuple[float, float]] = {}
        self._roles, self._cloud, self._all_equal = roles, None, False
        if references and n > len(self._sample):
            space, measured = space.subset(self._sample), measured.subset(self._sample)
            depths = None if depths is None else depths[self._sample]
        self._space = space
        if references:
            self._all_equal = not space.distances.matrix.any()
        if references and n >= _FEWEST_ITEMS and not self._all_equal:
            self._cloud = cloud_of(measured, depths, rng, roles.fair[self._sample])

    @cached_property
    def eigengaps(self) -> Floats:
        """The neighbour graph's, by k, up to the largest that may be tried."""
        count = min(self._largest_k + 1, len(self._space))
        spectrum = NeighbourGraphs(self._space, count, self._roles.most_neighbours).spectrum
        return np.pad(eigengaps(spectrum, self._space.n_features), (0, self._largest_k + 1 - len(spectrum)))

    @property
    def can_test(self) -> bool:
        """Whether there is a null model to test against."""
        return self._cloud is not None

    @cached_property
    def _gaps(self) -> Gaps:
        assert self._cloud
        return Gaps(self._cloud.points)

    def judge(self, cuts: Sequence[ConsensusSummary]) -> Judgement:
        """The verdict on the consensus at each k tried. It is one of those k, or 1."""
        if self._all_equal:
            return Judgement("noise")
        if self._cloud is None:
            return self._most_stable(cuts)
        by_k = candidates(cuts, self._smallest)
        tests = self._test([cut.k for cut in cuts], by_k)
        scores = {k: score(candidate.cut, self.eigengaps[k], self._space.n_features) for k, candidate in by_k.items()}
        stabilities = {k: candidate.cut.stability for k, candidate in by_k.items()}
        least = LEAST_SCORE * max(scores.values(), default=0)
        supported = [k for k in by_k if tests[k].p_value <= self._level and scores[k] >= least]
        if not supported:
            missed = any(test.p_value <= self._level for test in tests.values())
            return Judgement("missed" if missed else "noise", tests, (), scores, stabilities)
        supported.sort(key=lambda k: (self._roles.merged_groups(by_k[k]), -scores[k]))
        return Judgement("clusters", tests, [by_k[k] for k in supported], scores, stabilities)

    def touching(self, candidate: Candidate) -> list[tuple[int, int]]:
        """The pairs of a tested candidate's clusters that no gap parts."""
        return self._gaps.touching(candidate.labels[self._sample], candidate.k)

    def _most_stable(self, cuts: Sequence[ConsensusSummary]) -> Judgement:
        """Cuts with a cluster too small to count come last. Of equally stable ones, the widest silhouette wins."""

        def merit(cut: ConsensusSummary) -> tuple[bool, float, float]:
            return cut.sizes.min() >= self._smallest, round(cut.stability, 3), np.nan_to_num(cut.silhouettes).mean()

        ranked = [whole(cut) for cut in sorted(cuts, key=merit, reverse=True)]
        return Judgement("no_null" if self._references else "off", ranked=ranked)

    def _test(self, ks: list[int], by_k: dict[int, Candidate]) -> dict[int, Test]:
        """Both tests at each k, with Bonferroni's correction. A k too large to test takes the largest that is not."""
        assert self._cloud
        tested = {k: min(k, LARGEST_TESTED_K, len(self._sample) // 3) for k in ks}
        if new := sorted(set(tested.values()) - set(self._structure)):
            structure = weigh_structure(self._cloud, np.array(new), self._references, self._seed)
            self._structure |= dict(zip(new, zip(structure.effects, structure.p_values, strict=True), strict=True))
        harmonic = sum(1 / k for k in range(2, LARGEST_TESTED_K + 1))
        tests = {}
        for k in ks:
            effect, p_value = self._structure[tested[k]]
            share = 1 / (tested[k] * harmonic)
            p_value /= share * STRUCTURE_SHARE
            if k in by_k and p_value > DECISIVE_P:
                of_gaps = self._gaps.p_value(by_k[k].labels[self._sample])
                p_value = min(p_value, of_gaps / (share * (1 - STRUCTURE_SHARE)))
            tests[k] = Test(float(effect), float(np.clip(p_value, SMALLEST_P, 1)))
        return tests
