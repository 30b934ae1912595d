"""Items that lie far from all but a few others."""

import math

import numpy as np

from consensa_engine.arrays import Array, Flags, Ints
from consensa_engine.distances.anchors import nearest_anchors
from consensa_engine.distances.bits import Bits
from consensa_engine.distances.embedding import CORRELATIONS, SQUARED_ALREADY
from consensa_engine.numeric.spacing import spread_over
from consensa_engine.runtime import draws
from consensa_engine.space import Space
from consensa_engine.verdict.constants import OUTLIER_FENCE, OUTLIER_ITEMS

_SCREEN = 128


def smallest_cluster(n_items: int) -> int:
    """Fewer items than this are not a cluster: 3 up to 36 items, 4 up to 64, then 5."""
    return min(max(math.ceil(math.sqrt(n_items) / 2), 3), 5)


def find_outliers(space: Space, seed: int, rare: Ints | None = None) -> Flags:
    """Flags for all the items, each of which is compared with a random sample of them and with the `rare` ones.

    An item's reach is the distance within which it finds enough of the sample to make the smallest cluster.
    That is compared with the items' radii, within which they find an eighth of the sample. An outlier's reach
    is five interquartile ranges above their upper quartile, and a quarter above their median. It is also a
    quarter above the reach of the last item reached, which spares a cluster that is merely diffuse.
    In a wide table such a cluster's items are nearer to tighter clusters than to each other; then the fence moves out.

    Under a correlation the faintest quarter of the rows are never outliers: noise sets their direction, and
    taking them from the middle of a gradient would leave two clusters. Under jaccard an empty row always is one:
    it shares nothing with any item, and only a convention puts it next to other empty rows.
    """
    rng = np.random.default_rng(draws.streams(seed, "outliers", range(1)))
    sample = np.sort(rng.choice(len(space), min(len(space), OUTLIER_ITEMS), replace=False))
    sample = sample if rare is None else np.union1d(sample, rare)
    among = space if len(sample) == len(space) else space.subset(sample)
    empty = _empty_rows(space)
    if empty[sample].any():
        sample, among = sample[~empty[sample]], among.subset(np.flatnonzero(~empty[sample]))
    flags, size = np.zeros(len(space), np.bool_), len(sample)
    rank = smallest_cluster(size) - 1
    matrix, unit = among.distances.matrix, among.distances.unit
    if size < 3 * (rank + 1) or not matrix.any():
        return empty if size else flags
    ordered = np.sort(matrix, axis=1)
    reach = ordered[:, rank].astype(np.float64) * unit
    low, middle, high = np.quantile(ordered[:, max(rank + 1, size // 8)], [0.25, 0.5, 0.75]).astype(np.float64) * unit
    fence = max(high + OUTLIER_FENCE * (high - low), 1.25 * middle) or float(np.median(matrix[matrix > 0])) * unit / 2
    if _lie_together(among, reach > fence):
        fence = 1.25 * float(np.quantile(reach[reach > fence], 0.75))
    suspects = np.flatnonzero(reach > fence)
    reached = np.argpartition(matrix[suspects], rank, axis=1)[:, rank]
    flags[sample[suspects]] = reach[suspects] > 1.25 * reach[reached]
    if len(rest := np.setdiff1d(np.arange(len(space)), sample, assume_unique=True)):
        # Most items find enough neighbours among a few of the sample, which spares comparing them with all of it.
        few = sample[spread_over(size, _SCREEN)]
        rest = rest[nearest_anchors(space, rest, few, rank).distances[:, -1] > fence]
        positions, distances = nearest_anchors(space, rest, sample, rank)
        flags[rest] = distances[:, -1] > np.maximum(fence, 1.25 * reach[positions[:, -1]])
    if space.metric in CORRELATIONS and flags.any():
        flags[flags] = _lengths(space, np.flatnonzero(flags)) >= np.quantile(_lengths(space, sample), 0.25)
    return flags | empty


def _lie_together(among: Space, far: Flags) -> bool:
    """Whether the far items are many, and their centre is three of their standard deviations from that of the rest."""
    count, matrix = int(far.sum()), among.distances.matrix
    if count < max(2 * smallest_cluster(len(far)), len(far) / 20):
        return False
    squares = matrix.astype(np.float64) ** (1 if among.metric in SQUARED_ALREADY else 2)
    to_rest, to_far = squares @ ~far / (len(far) - count - ~far), squares @ far / (count - far)
    # How much nearer an item is to the far items than to the rest gives its place on the line between their centres.
    places = to_rest - to_far
    low, middle, high = np.quantile(places[far], [0.25, 0.5, 0.75])
    return bool(middle - np.median(places[~far]) > 3 * (high - low) / 1.35)


def _empty_rows(space: Space) -> Flags:
    if space.metric != "jaccard" or space.points is None:
        return np.zeros(len(space), np.bool_)
    return np.asarray(~(space.points.words if isinstance(space.points, Bits) else space.points).any(axis=1))


def _lengths(space: Space, items: Ints) -> Array:
    values = Space(space.points, space.metric).subset(items).coordinates()
    if space.metric != "cosine":
        values = values - values.mean(axis=1, keepdims=True)
    return np.asarray(np.abs(values).mean(axis=1))
