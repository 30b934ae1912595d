"""A whole consensus analysis: set outliers aside, resample, summarise and judge, until the answer is settled."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from typing import Protocol, TypeVar

import numpy as np

from consensa.algorithms import FIRST_RESAMPLES, LANDMARKS, MOST_RESAMPLES, SAMPLED_ITEMS, TRAITS, subsample_size
from consensa_engine.arrays import Array, Flags, Floats, Ints
from consensa_engine.cluster.method import Method
from consensa_engine.consensus.carrying import carry
from consensa_engine.consensus.landmarks import Landmarks, choose_landmarks
from consensa_engine.consensus.resample import Resampler, Resampling
from consensa_engine.consensus.sampled import summarise_sampled
from consensa_engine.consensus.scores import consensus_score
from consensa_engine.consensus.summary import ConsensusSummary, summarise
from consensa_engine.distances.anchors import nearest_anchors
from consensa_engine.errors import DataError
from consensa_engine.numeric.spacing import spread_over
from consensa_engine.runtime.threads import parallel_map
from consensa_engine.space import Space
from consensa_engine.verdict.choice import Candidate, Roles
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
    has_categories
        Whether the items lie on a lattice of categories. Among many, each of its points is a piece of the neighbour
        graph, so the verdict takes its graph from the `measured` items.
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
    has_categories: bool = False

    @property
    def landmarks(self) -> int | None:
        """The size of the random sample that stands for more items, if the algorithm takes one."""
        takes_one = self.sampled and TRAITS[self.method.algorithm].uses_landmarks
        return max(LANDMARKS, 2 * self.ks[-1]) if takes_one else None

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
        The items on their features, if `space` holds principal components of those. Of many items, only the landmarks
        are read.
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
    monitor = monitor or _Unmonitored()
    with monitor.stage("Choosing landmarks" if design.landmarks else "Preparing", 0.05):
        chosen = _chosen(space, measured or space, design)
    outliers, all_items = chosen.outliers, None
    if design.with_outliers and outliers.any() and not design.landmarks:
        all_items = _Run(space, np.arange(len(space)), design, monitor)
        all_items.add_resamples(design.resamples or FIRST_RESAMPLES)
        design = replace(design, resamples=min(all_items.resamples, FIRST_RESAMPLES))
    if chosen.roles.rare_groups:
        design = replace(design, method=replace(design.method, neighbours=chosen.roles.most_neighbours))
    run = _Run(space, chosen.items, design, monitor)
    with monitor.stage("Judging", 0.05):
        inner = _among(measured, run.items) if measured and design.references else run.space
        depths = None if depths is None else depths[run.items]
        largest_k = max(design.largest_k, design.ks[-1])
        graphed = inner if design.has_categories else run.space
        judge = Judge(graphed, inner, depths, chosen.roles, largest_k, design.references, design.level, design.seed)
        run.widen_to(run.clear_range(judge))
    run.add_resamples(design.resamples or FIRST_RESAMPLES)
    while True:
        with monitor.stage("Judging", 0.95):
            judgement = judge.judge(run.cuts)
        if not run.go_on(judge, judgement, chosen.roles):
            break

    with monitor.stage("Placing the other items" if design.landmarks else "Summarising", 0.98):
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
    elif answer and (design.landmarks or not design.with_outliers):
        cuts[run.ks.index(answer.k)] = answer
    return Analysis(cuts, (all_items or run).resamples, judgement, outliers, answer, touching)


class _Run:
    """The resamples of some of the items so far, and their consensus at each k."""

    def __init__(self, space: Space, items: Ints, design: Design, monitor: Monitor) -> None:
        self.space, self.items, self.ks = _among(space, items), items, list(design.ks)
        self.resamples, self.cuts = 0, list[ConsensusSummary]()
        self._design, self._monitor, self._plan = design, monitor, design.plan(len(items))
        self._largest_k = min(design.largest_k, self._plan.items - 1)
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
            if count:
                self.add_resamples(count)

    def go_on(self, judge: Judge, judgement: Judgement, roles: Roles) -> bool:
        """Widen the range of k, or else double the resamples, if the verdict calls for either."""
        if not judgement.tests:
            return False
        if (top := self._wider_range(judge, judgement, roles)) > self.ks[-1]:
            self.widen_to(top)
            return True
        if self._design.resamples or self.resamples >= MOST_RESAMPLES or len(judgement.ranked) < 2:
            return False
        if len({roles.merged_groups(candidate) for candidate in judgement.ranked[:2]}) > 1:
            return False
        best, second = (judgement.scores[candidate.k] for candidate in judgement.ranked[:2])
        if best > second * math.exp(SETTLED_MARGIN / math.sqrt(self.resamples)):
            return False
        self.add_resamples(self.resamples)
        return True

    def clear_range(self, judge: Judge, least_gap: float = CLEAR_EIGENGAP) -> int:
        """One past an eigengap that is over `least_gap` and much wider than any in the range; or the range's end."""
        top = self.ks[-1]
        if top >= self._largest_k or not judge.tests:
            return top
        widest = 2 + int(judge.eigengaps[2 : self._largest_k + 1].argmax())
        stands_out = judge.eigengaps[widest] > max(WIDER_EIGENGAP * judge.eigengaps[2 : top + 1].max(), least_gap)
        return min(widest + 1, self._largest_k) if stands_out else top

    def _wider_range(self, judge: Judge, judgement: Judgement, roles: Roles) -> int:
        """Past a much wider eigengap; with room for the rare groups; or half as far again, if k is the last."""
        top = self.ks[-1]
        if not judgement.ranked:
            return top
        if (past_gap := self.clear_range(judge, least_gap=0)) > top:
            return past_gap
        with_rare_groups = judgement.k + roles.merged_groups(judgement.ranked[0]) + 1
        return min(max(3 * top // 2 if judgement.k == top else top, with_rare_groups), self._largest_k)

    def _summarised(self, labels: Array, advance: Callable[[int], None]) -> list[ConsensusSummary]:
        if self._design.sampled and not self._design.landmarks:
            cuts = summarise_sampled(self.space, labels, self.ks, SAMPLED_ITEMS, self._design.seed, advance)
        else:
            cuts = summarise(self.space, labels, self.ks, advance)
        scores = parallel_map(lambda at: consensus_score(labels[at], cuts[at].labels, cuts[at].k), range(len(cuts)))
        return [replace(cut, score=score) for cut, score in zip(cuts, scores, strict=True)]


def _chosen(space: Space, measured: Space, design: Design) -> Landmarks:
    """The items that are resampled: landmarks, or all but the outliers."""
    n = len(space)
    if design.landmarks and n > design.landmarks:
        # Components may be compared by their directions alone, but an outlier shows in their lengths.
        with_lengths = space if measured is space else Space(space.points, measured.metric)
        return choose_landmarks(space, design.landmarks, design.seed, with_lengths if design.references else None)
    outliers = find_outliers(measured, design.seed) if design.references else np.zeros(n, np.bool_)
    if n - outliers.sum() <= design.ks[-1]:
        outliers[:] = False
    items = np.flatnonzero(~outliers)
    return Landmarks(items, Roles(np.ones(len(items), np.bool_)), outliers)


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
    clustered = clustered if cut.sample is None else np.intersect1d(clustered, cut.sample)
    anchors = clustered[spread_over(len(clustered), SAMPLED_ITEMS)]
    labels[labels < 0] = labels[anchors[nearest_anchors(space, np.flatnonzero(labels < 0), anchors).positions[:, 0]]]
    return replace(
        cut,
        k=best.k,
        labels=labels,
        item_consensus=np.where(outliers, np.nan, cut.item_consensus),
        cluster_consensus=cut.cluster_consensus[best.counts],
        jaccard=cut.jaccard[best.counts],
    )
