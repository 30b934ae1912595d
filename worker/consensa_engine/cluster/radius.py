"""A radius for DBSCAN, chosen from the data.

Noise falls into clusters too at small radii. So each join of two clusters, as the radius grows, is tested for a gap,
a valley or a seam between them, and the radius keeps apart only those that have one.
"""

import math

import numpy as np
from scipy import special

from consensa_engine.arrays import Flags, Floats, Ints, Singles
from consensa_engine.cluster.density import Density
from consensa_engine.cluster.leaves import Spans, leaf_spans
from consensa_engine.distances.embedding import CORRELATIONS
from consensa_engine.runtime.jit import kernel
from consensa_engine.space import Space

_LEVEL, _STRICT_LEVEL, _CERTAIN = 0.05, 0.005, 1e-4
"""A join is real at the first level. Beside one that is certain it needs the second, having more to spoil."""
_FEW_PILES = 10
"""Piles of equal items are clusters if there are at most this many. More are what rounding makes of any data."""
_LARGE, _MAJOR = 0.02, 0.1
"""The shares of the items that make a cluster large, and major."""
_VALLEY_SAMPLE = 1500
"""Valleys are sought in the distances of so many items. Seams need every item, so they are not sought among more."""
_SEAM_MEAN, _SEAM_SPREAD, _SEAM_NEIGHBOURS = 0.12, 0.28, 4
"""A facing pair's log ratio in even noise of 2 and 3 dimensions, as simulated. With fewer neighbours it is higher."""


def choose_radius(space: Space, density: Density) -> float:
    """In the unit of the tree. Joins are tested from where half of the items are core.

    The radius is below the first real join or, if that leaves a large cluster in pieces, below a later one of two
    major clusters that does not. Within that bound it lies past the joins that are not real, and past the knee
    of the sorted core distances. In many dimensions clusters may all join earlier, so without a real join the
    radius is below the first earlier one that is certain. Without that either, it gives one cluster.
    """
    n = len(space)
    tree = density.tree
    cores = density.neighbours.distances[:, -1].copy()
    ordered = np.sort(cores).astype(np.float64)
    heights, median_core = tree[:, 2], ordered[n // 2]
    positive_heights = heights[heights > 0]
    if not median_core and len(positive_heights) < _FEW_PILES:
        return float(positive_heights[0] / 2) if len(positive_heights) else 0.0
    joins = np.flatnonzero((heights > median_core) & (_both_sides_core(tree, cores) < heights))
    chances = _chances(space, density, joins)
    real = chances < (_STRICT_LEVEL if (chances < _CERTAIN).any() else _LEVEL)
    real_heights, chance_heights = heights[joins[real]], heights[joins[~real]]
    below_chord = np.linspace(ordered[0], ordered[-1], n) - ordered
    knee = ordered[n // 2 + below_chord[n // 2 :].argmax()]
    sizes = _smaller_sides(leaf_spans(tree))
    if not len(real_heights):
        early = np.flatnonzero((heights <= median_core) & (sizes >= max(3, _LARGE * n)))
        early = early[_chances(space, density, early) < _CERTAIN]
        return _just_below(heights[early[0]]) if len(early) else float(max(knee, chance_heights.max(initial=0)))
    sizes = sizes[joins]
    leaves_whole = real_heights > chance_heights[sizes[~real] >= _LARGE * n].max(initial=0)
    top = real_heights[0 if leaves_whole[0] else np.argmax(leaves_whole & (sizes[real] >= _MAJOR * n))]
    bottom = chance_heights[chance_heights < top].max(initial=median_core)
    return min(float(max(knee, np.sqrt(bottom * top))), _just_below(top))


def _just_below(height: float) -> float:
    return float(np.nextafter(np.float32(height), np.float32(0)))


@kernel
def _both_sides_core(tree: Floats, cores: Singles) -> Singles:
    """For each merge, the radius from which both sides have a core item. Below its height, it joins two clusters."""
    n = len(cores)
    least = np.empty(2 * n - 1, np.float32)
    both = np.empty(n - 1, np.float32)
    for item in range(n):
        least[item] = cores[item]
    for step in range(n - 1):
        first, second = least[int(tree[step, 0])], least[int(tree[step, 1])]
        least[n + step], both[step] = min(first, second), max(first, second)
    return both


def _smaller_sides(spans: Spans) -> Ints:
    return np.asarray(np.minimum(spans.middles - spans.starts, spans.stops - spans.middles))


def _chances(space: Space, density: Density, joins: Ints) -> Floats:
    """For each join, the chance in noise of its gap, valley or seam, times the places in which one was sought.

    Where most items have an equal, one step of rounding is no valley. A seam is measured in lengths, which 1 − r
    is not.
    """
    n = len(space)
    spans = leaf_spans(density.tree)
    heights = density.tree[:, 2]
    nearest = density.neighbours.distances
    grain = min(values.min(where=values > 0, initial=np.inf) for values in (heights, nearest))
    chances = n * _gap_chances(spans, heights, nearest, grain, space.n_features or np.inf)[joins]
    coarse = heights[joins] > (0 if np.median(nearest[:, 0]) else 2 * grain)
    large = _smaller_sides(spans)[joins] >= max(3, _LARGE * n)
    doubtful = np.flatnonzero((chances >= _CERTAIN) & coarse & large)
    if len(doubtful):
        sampled = np.arange(0, n, -(-n // _VALLEY_SAMPLE))
        sample = space.subset(spans.order[sampled]).distances.matrix
        squares = np.square(sample)
        cores = nearest[spans.order[sampled], -1]
        seams = len(sampled) == n and nearest.shape[1] >= _SEAM_NEIGHBOURS and space.metric not in CORRELATIONS
        for position, join in zip(doubtful, joins[doubtful], strict=True):
            sides = np.digitize(sampled, [spans.starts[join], spans.middles[join], spans.stops[join]])
            first, second = sides == 1, sides == 2
            valley = _valley_chance(squares, first, second, cores < heights[join])
            chances[position] = min(chances[position], len(doubtful) * valley)
            if seams and cores.all() and min(first.sum(), second.sum()) >= _MAJOR * n:
                chances[position] = min(chances[position], _seam_chance(squares, first, second, cores))
    return chances


def _gap_chances(spans: Spans, heights: Floats, nearest: Singles, grain: float, features: float) -> Floats:
    """For each join, the chance of so wide a gap among evenly dense items, by the side that makes it likelier.

    A typical core distance spans half a neighbour fewer than it lists, and the gap is taken as half a ball that spans
    none. Volumes are in the dimension that the neighbours' distances show (Levina and Bickel 2005), or in one where
    those tie. A side of s items knows its density only roughly, so the chance of missing E items is
    (1 + E / 2s)^(−2s), and not exp(−E). No distance counts as less than `grain`, to which values may be rounded.
    """

    def means(values: Floats, starts: Ints, stops: Ints) -> Floats:
        sums = np.concatenate([[0], values[spans.order].cumsum()])
        return np.asarray((sums[stops] - sums[starts]) / (stops - starts))

    neighbours = nearest.shape[1]
    logs = np.log(np.maximum(nearest, grain, dtype=np.float64))
    growth = (logs[:, -1:] - logs).sum(axis=1) / max(neighbours - 1, 1)
    dimension = np.clip(1 / means(np.where(growth > 0, growth, 1), spans.starts, spans.stops), 1, features)
    chances = []
    for starts, stops in ((spans.starts, spans.middles), (spans.middles, spans.stops)):
        volumes = dimension * (np.log(np.maximum(heights, grain)) - means(logs[:, -1], starts, stops))
        freedom = 2 * (stops - starts)
        chances.append(np.exp(-freedom * np.logaddexp(0, volumes + np.log((neighbours - 0.5) / 2 / freedom))))
    return np.asarray(np.maximum(*chances))


def _valley_chance(squares: Singles, first: Flags, second: Flags, core: Flags) -> float:
    """The chance that so few items lie midway between a join's sides, were they as dense there as at the sparser one.

    An item's place along the line between the sides' centres, and its offset from it, follow from its mean squared
    distances to each side. It counts if its nearest core item is on either side. Midway, so does any other item
    near the line, or two sides that wind around a third would seem to have a valley.
    """
    to_first, to_second = (squares @ side / (side.sum() - side) for side in (first, second))
    along = to_first - to_second
    extent = along[second].mean() - along[first].mean()
    along = (along - along[first].mean()) / extent
    offset = to_first - along**2 * extent / 2
    on_a_side = (first | second)[np.where(core, squares, np.inf).argmin(axis=1)]
    near = on_a_side | (offset <= np.quantile(offset[first | second], 0.9))
    windows = (0, on_a_side), (0.5, near), (1, on_a_side)
    start, midway, end = (int((np.abs(along[counted] - place) < 0.2).sum()) for place, counted in windows)
    return float(special.bdtr(midway, midway + min(start, end), 0.5))


def _seam_chance(squares: Singles, first: Flags, second: Flags, cores: Singles) -> float:
    """The chance that two sides stay so far apart wherever they face each other, as rings do, with no one wide gap.

    Two items face each other if each is the other's nearest across the join, and no item lies in the ball between
    them. Their distance is set against their core distances, or the sparser side's if that is more. Noise offers
    more seams as it grows, at a rate fitted to simulations.
    """
    across = squares[np.ix_(first, second)]
    partners = across.argmin(axis=1)
    mutual = across.argmin(axis=0)[partners] == np.arange(len(across))
    a, b = np.flatnonzero(first)[mutual], np.flatnonzero(second)[partners[mutual]]
    facing = ((squares[a] + squares[b]).min(axis=1) >= squares[a, b]) & (squares[a, b] > 0)
    a, b = a[facing], b[facing]
    if len(a) < 2:
        return 1.0
    usual = np.maximum(np.sqrt(cores[a] * cores[b]), max(np.median(cores[first]), np.median(cores[second])))
    excess = np.log(np.sqrt(squares[a, b]) / usual) - _SEAM_MEAN
    offered = math.pow(max(1, len(squares) / 160), 1.5)
    z = excess.sum() / (_SEAM_SPREAD * math.sqrt(len(a)))
    return offered * float(special.ndtr(-np.float64(z)))
