"""A whole consensus analysis: set outliers aside, resample, summarise and judge, until the answer is settled."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from typing import Protocol, TypeVar

import numpy as np

from consensa.algorithms import FIRST_RESAMPLES, MOST_RESAMPLES, SAMPLED_ITEMS, TRAITS, subsample_size
from consensa_engine.arrays import Array, Flags, Floats, Ints
from consensa_engine.cluster.method import Method
from consensa_engine.consensus.carrying import carry, nearest_anchors
from consensa_engine.consensus.resample import Resampler, Resampling
from consensa_engine.consensus.sampled import summarise_sampled
from consensa_engine.consensus.scores import consensus_score
from consensa_engine.consensus.summary import ConsensusSummary, summarise
from consensa_engine.errors import DataError
from consensa_engine.numeric.spacing import spread_over
from consensa_engine.runtime import draws
from consensa_engine.runtime.threads import parallel_map
from consensa_engine.space import Space
from consensa_engine.verdict.choice import Candidate
from consensa_engine.verdict.constants import CLEAR_EIGENGAP, SETTLED_MARGIN, WIDER_EIGENGAP
from consensa_engine.verdict.judge import Judge, Judgement
from consensa_engine.verdict.outliers import find_outliers

T = TypeVar("T")


@dataclass(frozen=True)
class Design:
    """What to run.

    Attributes
    ----------
    method
        What clusters each subsample.
    ks
        The numbers of clusters to try, ascending.
    largest_k
        If it is above those, the range grows towards it while the evidence does.
    resamples
        None goes on until the answer is settled.
    item_fraction, features
        The share of the items in a subsample, and its number of features if not all.
    sampled
        Whether to keep memory linear in the items.
    references, level
        Of the verdict's test. With no references nothing is tested, and no item is an outlier.
    with_outliers
        Whether `Analysis.cuts` are to cover the outliers too, as ConsensusClusterPlus's do.
    """

    method: Method
    ks: Sequence[int]
    largest_k: int = 0
    resamples: int | None = None
    item_fraction: float = 0.8
    features: int | None = None
    sampled: bool = False
    references: int = 100
    level: float = 0.05
    seed: int = 0
    with_outliers: bool = False

    def plan(self, n_items: int) -> Resampling:
        """How to draw from so many items."""
        return Resampling(max(subsample_size(n_items, self.item_fraction), self.ks[-1]), self.features, self.seed)


@dataclass(frozen=True)
class Analysis:
    """Labels, flags and item consensus cover all the items."""

    cuts: list[ConsensusSummary]
    """The consensus at each k."""
    resamples: int
    judgement: Judgement
    outliers: Flags
    answer: ConsensusSummary | None = None
    """The verdict's clusters; None at k = 1. It is one of `cuts`, unless the design was `with_outliers`."""
    touching: list[tuple[int, int]] = field(default_factory=list)
    """The pairs of those clusters that no gap parts, if that was tested."""


class Monitor(Protocol):
    """Times the stages, and may share the resamples among workers. A job's context is one."""

    def stage(self, name: str, until: float, units: int = 1) -> AbstractContextManager[Callable[[int], None]]:
        """A stage that takes the progress to `until`. It yields a function to call with the units just done."""

    def divide(self, units: int, compute: Callable[[range], T], cls: type[T]) -> list[T]:
        """`compute` over consecutive ranges that cover `range(units)`."""


class _Unmonitored:
    @contextmanager
    def stage(self, name: str, until: float, units: int = 1) -> Iterator[Callable[[int], None]]:
        yield lambda _: None

    def divide(self, units: int, compute: Callable[[range], T], cls: type[T]) -> list[T]:
        return [compute(range(units))]


@dataclass(frozen=True)
class Part:
    """Some resamples' labels, in the form in which workers share them."""

    labels: Array


def analyse(
    space: Space,
    design: Design,
    measured: Space | None = None,
    depths: Floats | None = None,
    monitor: Monitor | None = None,
) -> Analysis:
    """The consensus at each k, and the verdict on it.

    Parameters
    ----------
    space
        The items to cluster.
    design
        What to run.
    measured
        The items on their features, if `space` holds principal components of those.
    depths
        If the features are counts corrected for depth, each item's size factor.
    monitor
        Is told of the progress.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> points = np.repeat(10 * np.eye(3), 30, axis=0) + rng.normal(size=(90, 3))
    >>> design = Design(Method("pooled"), range(2, 7))
    >>> analysis = analyse(Space(points, "euclidean"), design)
    >>> analysis.answer.sizes.tolist(), analysis.touching
    ([30, 30, 30], [])
    >>> analyse(Space(rng.normal(size=(90, 3)), "euclidean"), design).judgement.k
    1
    """
    monitor, measured, n = monitor or _Unmonitored(), measured or space, len(space)
    outliers = find_outliers(measured, design.seed) if design.references else np.zeros(n, np.bool_)
    if n - outliers.sum() <= design.ks[-1]:
        outliers[:] = False
    all_items = None
    if design.with_outliers and outliers.any():
        all_items = _Run(space, _analysed(np.zeros(n, np.bool_), design), design, monitor)
        all_items.add_resamples(design.resamples or FIRST_RESAMPLES)
        design = replace(design, resamples=min(all_items.resamples, FIRST_RESAMPLES))
    run = _Run(space, _analysed(outliers, design), design, monitor)
    run.add_resamples(design.resamples or FIRST_RESAMPLES)
    with monitor.stage("Judging", 0.95):
        inner = run.space if measured is space else _among(measured, run.items)
        depths = None if depths is None else depths[run.items]
        largest_k = max(design.largest_k, design.ks[-1])
        judge = Judge(run.space, inner, depths, largest_k, design.references, design.level, design.seed)
        judgement = judge.judge(run.cuts)
    while run.go_on(judge, judgement):
        judgement = judge.judge(run.cuts)

    cuts, answer, touching = carry(space, run.cuts, run.items, outliers), None, []
    if judgement.ranked:
        best = judgement.ranked[0]
        with monitor.stage("Judging", 0.95):
            touching = judge.touching(best) if judgement.tests else []
        answer = cuts[run.ks.index(best.cut.k)]
        if best.k < best.cut.k:
            outliers = outliers | ~best.counts[answer.labels]
            answer = _without_strays(space, answer, best, outliers)
    if all_items:
        all_items.widen_to(run.ks[-1])
        cuts = carry(space, all_items.cuts, all_items.items, outliers)
    elif answer and not design.with_outliers:
        cuts[run.ks.index(answer.k)] = answer
    return Analysis(cuts, (all_items or run).resamples, judgement, outliers, answer, touching)


class _Run:
    """The resamples of some of the items so far, and their consensus at each k."""

    def __init__(self, space: Space, items: Ints, design: Design, monitor: Monitor) -> None:
        self.space, self.items, self.ks = _among(space, items), items, list(design.ks)
        self.resamples, self.cuts = 0, list[ConsensusSummary]()
        self._design, self._monitor, self._plan = design, monitor, design.plan(len(items))
        self._labels: Array | None = None
        self._resampler: Resampler | None = None

    def add_resamples(self, count: int) -> None:
        """Run so many more, and summarise them all."""
        first = self.resamples
        with self._monitor.stage("Resampling", 0.7, count) as advance, _positions_in(self.items):
            self._resampler = resampler = self._resampler or Resampler(
                self.space, self._design.method, self.ks, self._plan
            )

            def part(share: range) -> Part:
                return Part(resampler.labels(range(first + share.start, first + share.stop), advance))

            parts = [each.labels for each in self._monitor.divide(count, part, Part)]
        parts = parts if self._labels is None else [self._labels, *parts]
        self._labels = parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)
        self.resamples += count
        with self._monitor.stage("Summarising", 0.85, len(self.ks)) as advance:
            self.cuts = self._summarised(self._labels, advance)

    def widen_to(self, top: int) -> None:
        """Try every k up to `top` too. One fit of a subsample serves all k, so the same resamples are run again."""
        if top > self.ks[-1]:
            self.ks += range(self.ks[-1] + 1, top + 1)
            count, self.resamples, self._labels, self._resampler = self.resamples, 0, None, None
            self.add_resamples(count)

    def go_on(self, judge: Judge, judgement: Judgement) -> bool:
        """Widen the range of k, or else double the resamples, if the verdict calls for either."""
        if not judgement.tests:
            return False
        if (top := self._wider_range(judge, judgement)) > self.ks[-1]:
            self.widen_to(top)
            return True
        if self._design.resamples or self.resamples >= MOST_RESAMPLES or len(judgement.ranked) < 2:
            return False
        best, second = (judgement.scores[candidate.k] for candidate in judgement.ranked[:2])
        if best > second * math.exp(SETTLED_MARGIN / math.sqrt(self.resamples)):
            return False
        self.add_resamples(self.resamples)
        return True

    def _wider_range(self, judge: Judge, judgement: Judgement) -> int:
        """One past a much wider eigengap; or half as far again, if the verdict is the largest k tried."""
        top, largest = self.ks[-1], min(self._design.largest_k, self._plan.items - 1)
        if top >= largest:
            return top
        widest = 2 + int(judge.eigengaps[2 : largest + 1].argmax())
        stands_out = judge.eigengaps[widest] > WIDER_EIGENGAP * judge.eigengaps[2 : top + 1].max()
        if stands_out and (judgement.ranked or judge.eigengaps[widest] > CLEAR_EIGENGAP):
            return min(widest + 1, largest)
        return min(3 * top // 2, largest) if judgement.k == top else top

    def _summarised(self, labels: Array, advance: Callable[[int], None]) -> list[ConsensusSummary]:
        if self._design.sampled and not TRAITS[self._design.method.algorithm].uses_landmarks:
            cuts = summarise_sampled(self.space, labels, self.ks, SAMPLED_ITEMS, self._design.seed, advance)
        else:
            cuts = summarise(self.space, labels, self.ks, advance)
        scores = parallel_map(lambda at: consensus_score(labels[at], cuts[at].labels, cuts[at].k), range(len(cuts)))
        return [replace(cut, score=score) for cut, score in zip(cuts, scores, strict=True)]


def _analysed(outliers: Flags, design: Design) -> Ints:
    """The items that are resampled: all but the outliers or, for an algorithm that uses them, landmarks."""
    items = np.flatnonzero(~outliers)
    count = max(SAMPLED_ITEMS, 2 * design.ks[-1])
    if not design.sampled or not TRAITS[design.method.algorithm].uses_landmarks or len(items) <= count:
        return items
    rng = np.random.default_rng(draws.streams(design.seed, "landmarks", range(1)))
    return np.sort(rng.choice(items, count, replace=False))


def _among(space: Space, items: Ints) -> Space:
    return space if len(items) == len(space) else space.subset(items)


@contextmanager
def _positions_in(items: Ints) -> Iterator[None]:
    """Have an error about some of `items` name their positions among all the items."""
    try:
        yield
    except DataError as error:
        raise DataError(error.code, str(error), items[error.items]) from error


def _without_strays(space: Space, cut: ConsensusSummary, best: Candidate, outliers: Flags) -> ConsensusSummary:
    """The cut with its large clusters alone. Each item of a small one goes to the cluster of its nearest item."""
    labels = np.where(best.counts, np.cumsum(best.counts) - 1, -1)[cut.labels]
    clustered = np.flatnonzero(~outliers)
    anchors = clustered[spread_over(len(clustered), SAMPLED_ITEMS)]
    labels[labels < 0] = labels[anchors[nearest_anchors(space, np.flatnonzero(labels < 0), anchors)]]
    return replace(
        cut,
        k=best.k,
        labels=labels,
        item_consensus=np.where(outliers, np.nan, cut.item_consensus),
        cluster_consensus=cut.cluster_consensus[best.counts],
        jaccard=cut.jaccard[best.counts],
    )
