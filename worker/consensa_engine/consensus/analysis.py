"""A whole consensus analysis: set outliers aside, resample, summarise and judge, until the answer is settled."""

from dataclasses import dataclass, field, replace

import numpy as np

from consensa.algorithms import FIRST_RESAMPLES, SAMPLED_ITEMS
from consensa_engine.arrays import Flags, Floats
from consensa_engine.consensus.carrying import carry
from consensa_engine.consensus.design import Design
from consensa_engine.consensus.landmarks import Landmarks, choose_landmarks
from consensa_engine.consensus.monitor import Monitor, Unmonitored
from consensa_engine.consensus.run import Run, among
from consensa_engine.consensus.summary import ConsensusSummary
from consensa_engine.distances.anchors import nearest_anchors
from consensa_engine.numeric.spacing import spread_over
from consensa_engine.space import Space
from consensa_engine.verdict.choice import Candidate, Roles
from consensa_engine.verdict.judge import Judge, Judgement
from consensa_engine.verdict.outliers import find_outliers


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
    >>> from consensa_engine.cluster.method import Method
    >>> rng = np.random.default_rng(0)
    >>> points = np.repeat(10 * np.eye(3), 30, axis=0) + rng.normal(size=(90, 3))
    >>> design = Design(Method("pooled"), range(2, 7))
    >>> analysis = analyse(Space(points, "euclidean"), design)
    >>> analysis.answer.sizes.tolist(), analysis.touching
    ([30, 30, 30], [])
    >>> analyse(Space(rng.normal(size=(90, 3)), "euclidean"), design).judgement.k
    1
    """
    monitor = monitor or Unmonitored()
    with monitor.stage("Choosing landmarks" if design.landmarks else "Preparing", 0.05):
        chosen = _chosen(space, measured or space, design)
    outliers, all_items = chosen.outliers, None
    if design.with_outliers and outliers.any() and not design.landmarks:
        # The cuts come from all the items, and only the verdict from a shorter run without the outliers.
        all_items = Run(space, np.arange(len(space)), design, monitor)
        all_items.add_resamples(design.resamples or FIRST_RESAMPLES)
        design = replace(design, resamples=min(all_items.resamples, FIRST_RESAMPLES))
    if chosen.roles.rare_groups:
        design = replace(design, method=replace(design.method, neighbours=chosen.roles.most_neighbours))
    run = Run(space, chosen.items, design, monitor)
    with monitor.stage("Judging", 0.05):
        judge = _judge_of(run, design, measured, depths, chosen.roles)
        run.widen_to(run.clear_range(judge))
    run.add_resamples(design.resamples or FIRST_RESAMPLES)
    while True:
        with monitor.stage("Judging", 0.95):
            judgement = judge.judge(run.cuts)
        if not run.grow_if_unsettled(judge, judgement, chosen.roles):
            break

    with monitor.stage("Placing the other items" if design.landmarks else "Summarising", 0.98):
        cuts = carry(space, run.cuts, run.items, outliers)
    answer, touching = None, []
    if judgement.ranked:
        best = judgement.ranked[0]
        with monitor.stage("Judging", 0.98):
            touching = judge.touching(best) if judgement.tests else []
        answer = cuts[run.ks.index(best.cut.k)]
        if best.k < best.cut.k:
            outliers = outliers | ~best.is_large[answer.labels]
            answer = _without_strays(space, answer, best, outliers)
    if all_items:
        all_items.widen_to(run.ks[-1])
        cuts = carry(space, all_items.cuts, all_items.items, outliers)
    elif answer and (design.landmarks or not design.with_outliers):
        cuts[run.ks.index(answer.k)] = answer
    return Analysis(cuts, (all_items or run).resamples, judgement, outliers, answer, touching)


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


def _judge_of(run: Run, design: Design, measured: Space | None, depths: Floats | None, roles: Roles) -> Judge:
    """The judge of the run's items. `measured` and `depths` cover all the items."""
    on_features = among(measured, run.items) if measured and design.references else run.space
    return Judge(
        space=on_features if design.has_categories else run.space,
        measured=on_features,
        depths=None if depths is None else depths[run.items],
        roles=roles,
        largest_k=max(design.largest_k, design.ks[-1]),
        references=design.references,
        level=design.level,
        seed=design.seed,
    )


def _without_strays(space: Space, cut: ConsensusSummary, best: Candidate, outliers: Flags) -> ConsensusSummary:
    """The cut with its large clusters alone. Each item of a small one goes to the cluster of its nearest item."""
    labels = best.numbers[cut.labels]
    clustered = np.flatnonzero(~outliers)
    clustered = clustered if cut.sample is None else np.intersect1d(clustered, cut.sample)
    anchors = clustered[spread_over(len(clustered), SAMPLED_ITEMS)]
    strays = np.flatnonzero(labels < 0)
    nearest = anchors[nearest_anchors(space, strays, anchors).positions[:, 0]]
    labels[strays] = labels[nearest]
    return replace(
        cut,
        k=best.k,
        labels=labels,
        item_consensus=np.where(outliers, np.nan, cut.item_consensus),
        cluster_consensus=cut.cluster_consensus[best.is_large],
        jaccard=cut.jaccard[best.is_large],
    )
