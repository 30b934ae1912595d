"""A frozen clustering as a rule for new items. Everything in the rule comes from the training items alone."""

from dataclasses import dataclass

import numpy as np

from consensa.working_sizes import SAMPLED_NEIGHBOURS
from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.assign.references import Points, nearest
from consensa_engine.distances.bits import Bits
from consensa_engine.distances.embedding import CORRELATIONS, on_sphere
from consensa_engine.numeric.centres import cluster_means
from consensa_engine.numeric.units import range_unit

_CORE_AGREEMENT, _WHOLE_AGREEMENT = 0.98, 0.95
"""The shares of the core items, and of all that have a cluster, that centres must give their own."""
_PROBES = 2000
"""The training items on which the rule's agreement and the outlier limits are measured."""
_MOST_WITH_CENTRES = 5000
"""Where centres give the clusters, training items serve only to flag outliers, and a sample of this size is kept."""
_LEAST_FOR_OWN_LIMIT = 10
"""A cluster with so many of the probes may have a wider outlier limit of its own."""
_TYPICAL_CONFIDENCE, _LEAST_MARGIN = 0.9, 0.05
_OF_EACH = 50
"""The items of every cluster that a sample starts with. Among fewer, a small cluster's own would pass for outliers."""


@dataclass(frozen=True)
class Placed:
    labels: Ints
    runner_up: Ints
    """-1 if there is one cluster."""
    confidence: Floats
    nearest: Ints
    """The nearest training item, among those that the rule keeps."""
    distance: Floats
    """To that item, in the metric."""
    limit: Floats
    """The distance beyond which an item of this cluster is an outlier; infinite if the training items are all alike."""


@dataclass(frozen=True)
class Rule:
    """New items go to the nearest centre if that gives back the clusters, and otherwise to the nearest item."""

    metric: str
    unit: float
    items: Ints
    points: Points
    labels: Ints
    """The training items that are kept, core items first, with their embedded points and their labels."""
    centres: Floats | None
    clusters: Ints
    """The clusters' numbers, ascending; `centres` and `limits` follow them."""
    limits: Floats
    margin: float
    """That of a typical training item."""
    agreement: float
    """The share of the core items that get their own label; under the rule of the nearest item, from another item."""

    def place(self, points: Points) -> Placed:
        """Give each new item a cluster. Its answer does not depend on the other items.

        Parameters
        ----------
        points
            Prepared as the training items were, and all `measurable`.

        Returns
        -------
        Placed
            Confidence is 0 halfway between two clusters, 0.9 at the margin of a typical training item, and at most 1.
        """
        queries = embedded(points, self.metric, self.unit)
        near = chosen = nearest(queries, self.points, self.labels, self.metric)
        names = self.labels
        if self.centres is not None:
            chosen, names = nearest(queries, self.centres, self.clusters, self.metric), self.clusters
        labels, runner_up = names[chosen.index], np.where(chosen.rival < 0, -1, names[chosen.rival])
        margin = chosen.margin
        limit = self.limits[np.searchsorted(self.clusters, labels)]
        confidence = np.where(margin < 1, 1 - (1 - _TYPICAL_CONFIDENCE) ** (margin / self.margin), 1)
        distance = self._in_metric(near.distance)
        return Placed(labels, runner_up, confidence, self.items[near.index], distance, self._in_metric(limit))

    def _in_metric(self, distances: Floats) -> Floats:
        if isinstance(self.points, Bits) or self.metric == "hamming":
            return distances
        return np.square(distances) / 2 if self.metric in CORRELATIONS else distances * self.unit


def embedded(points: Points, metric: str, unit: float) -> Points:
    """The points as `nearest` takes them."""
    if isinstance(points, Bits) or metric == "hamming":
        return points
    if metric == "jaccard":
        return Bits.pack(points)
    return on_sphere(points, metric) if metric in CORRELATIONS else points / unit


def fit_rule(points: Points, metric: str, labels: Ints, core: Flags, sampled: bool = False) -> Rule:
    """Turn a clustering into a rule for new items, with the limits beyond which they are outliers.

    Parameters
    ----------
    points
        The training items, prepared as they were for clustering.
    metric
        The distance that they were clustered by.
    labels
        Their clusters, from 1, and perhaps with gaps. Noise (-1) takes no part. At least one item is in a cluster.
    core
        The items whose cluster is not in doubt.
    sampled
        Whether a sample may stand for many items under the rule of the nearest item too. Placing then takes a time
        that does not grow with them.

    Returns
    -------
    Rule

    Examples
    --------
    >>> points, labels = np.array([[0.0], [1.0], [9.0], [10.0]]), np.array([1, 1, 2, 2])
    >>> fit_rule(points, "euclidean", labels, np.ones(4, bool)).place(np.array([[8.0], [2.0]])).labels
    array([2, 1])
    """
    unit = 1.0 if isinstance(points, Bits) else range_unit(points)
    points = embedded(points, metric, unit)
    clustered = labels > 0
    sure = core & clustered if core[clustered].any() else clustered
    clusters = np.unique(labels[clustered])
    kept = np.random.default_rng(0).permutation(np.flatnonzero(clustered))
    by_centres = _try_centres(points, metric, labels, clusters, sure)
    if sampled and len(kept) > _PROBES:
        kept = some_of_each_first(kept, labels)
    if by_centres or sampled:
        kept = kept[_sample(labels[kept], _MOST_WITH_CENTRES if by_centres else SAMPLED_NEIGHBOURS)]
    items = kept[np.lexsort((kept, ~core[kept]))]
    probes = kept[:_PROBES]
    references, kept_labels = points[items], labels[items]
    others = nearest(points[probes], references, kept_labels, metric, apart=True)
    judged = sure[probes] if sure[probes].any() else np.ones(len(probes), np.bool_)
    trial = by_centres or _Trial(None, (kept_labels[others.index] == labels[probes])[judged].mean(), others.margin)
    limits = _limits(others.distance, np.searchsorted(clusters, labels[probes]), len(clusters))
    margin = max(float(np.median(trial.margins)), _LEAST_MARGIN)
    return Rule(metric, unit, items, references, kept_labels, trial.centres, clusters, limits, margin, trial.agreement)


@dataclass(frozen=True)
class _Trial:
    """How a rule fares on the training items."""

    centres: Floats | None
    agreement: float
    margins: Floats


def _try_centres(points: Points, metric: str, labels: Ints, clusters: Ints, sure: Flags) -> _Trial | None:
    """None if the metric has no centres, or if they do not give back the clusters."""
    if isinstance(points, Bits) or metric == "hamming":
        return None
    centres = cluster_means(points, np.where(labels > 0, np.searchsorted(clusters, labels), -1))
    closest = nearest(points, centres, clusters, metric)
    right = clusters[closest.index] == labels
    fits = right[sure].mean() >= _CORE_AGREEMENT and right[labels > 0].mean() >= _WHOLE_AGREEMENT
    return _Trial(centres, right[sure].mean(), closest.margin[sure]) if fits else None


def some_of_each_first(items: Ints, labels: Ints) -> Ints:
    """The items, with the first few of each cluster moved to the front. `labels` are those of all."""
    of_items, later = labels[items], np.ones(len(items), np.bool_)
    for label in np.unique(of_items):
        later[np.flatnonzero(of_items == label)[:_OF_EACH]] = False
    return items[np.argsort(later, kind="stable")]


def _sample(labels: Ints, count: int) -> Flags:
    """The first `count` items, and the first of each cluster."""
    chosen = np.arange(len(labels)) < count
    chosen[np.unique(labels, return_index=True)[1]] = True
    return chosen


def _limits(distances: Floats, clusters: Ints, k: int) -> Floats:
    """From the training items' distances to their nearest neighbour. A sparse cluster gets a wider limit."""
    if not np.isfinite(distances).all():
        return np.full(k, np.inf)
    limits = np.full(k, _limit(distances))
    for cluster in np.flatnonzero(np.bincount(clusters) >= _LEAST_FOR_OWN_LIMIT):
        limits[cluster] = max(limits[cluster], _limit(distances[clusters == cluster]))
    return limits


def _limit(distances: Floats) -> float:
    """The 99th percentile, held to Tukey's far fence on the log scale so that a wild training item cannot set it."""
    low, high, top = np.quantile(distances, [0.25, 0.75, 0.99], method="higher")
    return float(min(top, high * max((high / low) ** 3, 2)))
