"""The indices that read pairs of items, silhouette and Dunn, for any number of partitions in one pass."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Floats, Ints, Singles
from consensa_engine.distances.matrix import TILE, tiles
from consensa_engine.runtime.jit import kernel
from consensa_engine.runtime.threads import in_blocks
from consensa_engine.space import Space
from consensa_engine.validity.silhouette import silhouettes

_MOST_SUMS = 2**22
"""The clusters × items that one thread sums over at a time."""


@dataclass(frozen=True)
class Separation:
    """Noise (-1) takes no part. With fewer than two clusters, or with singletons alone, both indices are NaN."""

    widths: Floats
    """Each item's silhouette; NaN for noise, and for an item outside the sample."""
    dunn: float
    """The least distance between clusters over the greatest within one (Dunn 1974); NaN if that is 0."""

    @property
    def silhouette(self) -> float:
        known = self.widths[~np.isnan(self.widths)]
        return float(known.mean()) if len(known) else np.nan


def separations(space: Space, partitions: Ints, sample: Ints | None = None) -> list[Separation]:
    """The silhouettes and the Dunn index of each partition.

    Parameters
    ----------
    space
        The items.
    partitions
        (partitions, items) of labels from 0; -1 is noise.
    sample
        With one, no distance matrix is made: its items are measured against all items, so their silhouettes are
        exact and their mean is unbiased, while Dunn can only be too high.

    Returns
    -------
    list of Separation

    Examples
    --------
    >>> space = Space(np.array([[0.0], [1.0], [9.0], [10.0]]), "euclidean")
    >>> separations(space, np.array([[0, 0, 1, 1]]))[0].dunn
    8.0
    """
    n = len(space)
    items = np.arange(n) if sample is None else sample
    read = _from_matrix(space.distances.matrix) if sample is None else _from_points(space, sample)
    sizes = [np.bincount(labels[labels >= 0], minlength=1) for labels in partitions]
    defined = [index for index, size in enumerate(sizes) if np.count_nonzero(size) > 1 and size.max() > 1]
    widths = np.full(partitions.shape, np.nan)
    within, between = np.zeros((2, len(partitions), len(items)), np.float32)
    between[:] = np.inf

    def measure(start: int, stop: int) -> None:
        column_labels = partitions.take(items[start:stop], axis=1).astype(np.int32)
        sums = {index: np.zeros((len(sizes[index]), stop - start)) for index in defined}
        for top in range(0, n if defined else 0, TILE):
            tile, left = read(top, min(top + TILE, n), start, stop)
            for index in defined:
                far, near = within[index, start:stop], between[index, start:stop]
                _add_tile(tile, left, partitions[index, top : top + TILE], column_labels[index], sums[index], far, near)
        for index in defined:
            widths[index, items[start:stop]] = silhouettes(
                sums[index], column_labels[index].astype(np.int64), sizes[index]
            )

    n_clusters = sum(map(len, sizes))
    block_size = int(np.clip(_MOST_SUMS // n_clusters, 128, 1024 if sample is None else 256))
    in_blocks(measure, len(items), block_size)
    clustered = partitions[:, items] >= 0
    widest = within.max(axis=1, where=clustered, initial=0).tolist()
    closest = between.min(axis=1, where=clustered, initial=np.inf).tolist()
    return [
        Separation(row, near / far if far else np.nan) for row, near, far in zip(widths, closest, widest, strict=True)
    ]


Read = Callable[[int, int, int, int], tuple[Singles, int]]
"""The distances from a range of all items to a range of the measured ones, and the column at which these start."""


def _from_matrix(matrix: Singles) -> Read:
    return lambda top, bottom, start, _: (matrix[top:bottom], start)


def _from_points(space: Space, sample: Ints) -> Read:
    n = len(space)
    assert space.points is not None
    # All the points, then the sample's again, so that these are consecutive.
    both = space.points if len(sample) == n else space.points[np.r_[np.arange(n), sample]]
    source = tiles(both, space.metric)
    offset = both.shape[0] - len(sample)

    def read(top: int, bottom: int, start: int, stop: int) -> tuple[Singles, int]:
        tile = np.empty((bottom - top, stop - start), np.float32)
        source.fill(top, offset + start, tile)
        return tile, 0

    return read


@kernel
def _add_tile(
    tile: Singles, left: int, labels: Ints, column_labels: Ints, sums: Floats, far: Singles, near: Singles
) -> None:
    """Add a tile to the `sums` by cluster, and to each column's farthest item within its cluster and nearest outside.

    Rows have `labels`, and the columns from `left` on have `column_labels`. Non-negative floats order as their bits do.
    """
    bits = tile.view(np.uint32)
    far_bits = far.view(np.uint32)
    near_bits = near.view(np.uint32)
    for i in range(len(tile)):
        label = np.int32(labels[i])
        if label >= 0:
            for j in range(len(column_labels)):
                sums[np.uint64(label), j] += tile[i, np.uint64(left + j)]
            for j in range(len(column_labels)):
                same = np.uint32(0xFFFFFFFF) if column_labels[j] == label else np.uint32(0)
                value = bits[i, np.uint64(left + j)]
                far_bits[j] = max(far_bits[j], np.uint32(value & same))
                near_bits[j] = min(near_bits[j], np.uint32(value | same))
