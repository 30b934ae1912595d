"""A radius for DBSCAN, chosen from the data.

Noise falls into clusters too at small radii. So each join of two clusters, as the radius grows, is tested for a gap
or a valley between them, and the radius keeps apart only those that have one.
"""

import math

import numpy as np

from consensa_engine.arrays import Flags, Floats, Ints, Singles
from consensa_engine.cluster.density import density_tree
from consensa_engine.cluster.leaves import Spans, leaf_spans

_LEVEL, _STRICT_LEVEL, _CERTAIN = 0.05, 0.005, 1e-4
"""A join is real at the first level. Beside one that is certain it needs the second, having more to spoil."""
_FEW_PILES = 10
"""Piles of equal items are clusters if there are at most this many. More are what rounding makes of any data."""
_LARGE, _MAJOR = 0.02, 0.1
"""The shares of the items that make a cluster large, and major."""
_VALLEY_SAMPLE = 1500


def choose_radius(matrix: Singles, nearest: Singles) -> float:
    """From `nearest_distances`, whose last column holds the core distances. At least half of the items are core.

    The radius is below the first real join or, if that leaves a large cluster in pieces, below a later one of two
    major clusters that does not. Within that bound it lies past the joins that are not real, and past the knee
    of the sorted core distances. Without a real join it gives one cluster.
    """
    n, cores = len(matrix), nearest[:, -1]
    tree, ordered = density_tree(matrix, cores), np.sort(cores).astype(np.float64)
    heights, middle = tree[:, 2], ordered[n // 2]
    steps = heights[heights > 0]
    if not middle and len(steps) < _FEW_PILES:
        return float(steps[0] / 2) if len(steps) else 0.0
    joins = np.flatnonzero((heights > middle) & (_both_sides_core(tree, cores) < heights))
    chances = _chances(matrix, nearest, tree, joins)
    real = chances < (_STRICT_LEVEL if (chances < _CERTAIN).any() else _LEVEL)
    tops, others = heights[joins[real]], heights[joins[~real]]
    knee = ordered[n // 2 + (np.linspace(ordered[0], ordered[-1], n) - ordered)[n // 2 :].argmax()]
    if not len(tops):
        return float(max(knee, others.max(initial=0)))
    sizes = _smaller_sides(leaf_spans(tree))[joins]
    whole = tops > others[sizes[~real] >= _LARGE * n].max(initial=0)
    top = tops[0 if whole[0] else np.argmax(whole & (sizes[real] >= _MAJOR * n))]
    bottom = others[others < top].max(initial=middle)
    just_below = np.nextafter(np.float32(top), np.float32(0))
    return float(min(max(knee, np.sqrt(bottom * top)), just_below))


def _both_sides_core(tree: Floats, cores: Singles) -> Floats:
    """For each merge, the radius from which both sides have a core item. Below its height, it joins two clusters."""
    least, both = cores.tolist(), []
    for first, second in tree[:, :2].astype(np.int64).tolist():
        least.append(min(least[first], least[second]))
        both.append(max(least[first], least[second]))
    return np.array(both)


def _smaller_sides(spans: Spans) -> Ints:
    return np.minimum(spans.middles - spans.starts, spans.stops - spans.middles)


def _chances(matrix: Singles, nearest: Singles, tree: Floats, joins: Ints) -> Floats:
    """For each join, the chance in noise of its gap or its valley, times the places in which one was sought.

    Where most items have an equal, one step of rounding is no valley.
    """
    n, spans, heights = len(matrix), leaf_spans(tree), tree[:, 2]
    grain = min(values.min(where=values > 0, initial=np.inf) for values in (heights, nearest))
    chances = n * _gap_chances(spans, heights, nearest, grain)[joins]
    coarse = heights[joins] > (0 if np.median(nearest[:, 1]) else 2 * grain)
    doubtful = np.flatnonzero((chances >= _CERTAIN) & coarse & (_smaller_sides(spans)[joins] >= max(3, _LARGE * n)))
    for position, join in zip(doubtful, joins[doubtful], strict=True):
        valley = _valley_chance(matrix, spans, join, nearest[:, -1] < heights[join])
        chances[position] = min(chances[position], len(doubtful) * valley)
    return chances


def _gap_chances(spans: Spans, heights: Floats, nearest: Singles, grain: float) -> Floats:
    """For each join, the chance of so wide a gap among evenly dense items, by the side that makes it likelier.

    A core distance spans m − 1 neighbours, and the gap is taken as half a ball that spans none. Volumes are in the
    dimension that the neighbours' distances show (Levina and Bickel 2004), or in one where those tie. A side of s
    items knows its density only roughly, so the chance of missing E items is (1 + E / 2s)^(−2s), and not exp(−E).
    No core distance counts as less than `grain`, to which the values may have been rounded.
    """

    def means(values: Floats, starts: Ints, stops: Ints) -> Floats:
        sums = np.concatenate([[0], values[spans.order].cumsum()])
        return np.asarray((sums[stops] - sums[starts]) / (stops - starts))

    neighbours, logs = nearest.shape[1] - 1, np.log(np.maximum(nearest[:, 1:], grain, dtype=np.float64))
    growth = (logs[:, -1:] - logs).sum(axis=1) / max(neighbours - 1, 1)
    dimension = 1 / np.minimum(means(np.where(growth > 0, growth, 1), spans.starts, spans.stops), 1)
    chances = []
    for starts, stops in ((spans.starts, spans.middles), (spans.middles, spans.stops)):
        volumes = dimension * (np.log(np.maximum(heights, grain)) - means(logs[:, -1], starts, stops))
        known = 2 * (stops - starts)
        chances.append(np.exp(-known * np.logaddexp(0, volumes + np.log(neighbours / 2 / known))))
    return np.asarray(np.maximum(*chances))


def _valley_chance(matrix: Singles, spans: Spans, join: int, core: Flags) -> float:
    """The chance that so few items lie midway between a join's sides, were they as dense there as at the sparser one.

    Items count if their nearest core item is on either side. Their place on the line between the sides' centres
    follows from their mean squared distances to each side.
    """
    places = np.arange(0, len(core), -(-len(core) // _VALLEY_SAMPLE))
    items = spans.order[places]
    first = (spans.starts[join] <= places) & (places < spans.middles[join])
    second = (spans.middles[join] <= places) & (places < spans.stops[join])
    squares = np.square(matrix[np.ix_(items, items)])
    along = squares @ first / (first.sum() - first) - squares @ second / (second.sum() - second)
    along = (along - along[first].mean()) / (along[second].mean() - along[first].mean())
    along = along[(first | second)[np.where(core[items], squares, np.inf).argmin(axis=1)]]
    start, midway, end = (int((np.abs(along - place) < 0.2).sum()) for place in (0, 0.5, 1))
    total = midway + min(start, end)
    return float(sum(math.comb(total, count) for count in range(midway + 1)) / 2**total)
