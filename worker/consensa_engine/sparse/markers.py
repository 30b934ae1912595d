"""Markers of a sparse table. A feature's zeros are one tie, so only its other values are ranked."""

from itertools import pairwise

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.numeric.ranks import ranks
from consensa_engine.runtime.threads import parallel_map
from consensa_engine.sparse.normalised import Normalised
from consensa_engine.sparse.parts import by_feature
from consensa_engine.sparse.survey import survey
from consensa_engine.statistics.markers import Markers, find_markers, markers_of_sides, sides

_BLOCK_VALUES = 2**22


def find_sparse_markers(table: Normalised, labels: Ints, k: int, test: str) -> Markers:
    """`statistics.markers.find_markers`, in a time that follows the values other than 0.

    Parameters
    ----------
    table
        If it has offsets or batches, which part the zeros, it is made dense a few features at a time.
    labels, k, test
        As for `find_markers`.

    Returns
    -------
    Markers
    """
    rows = table.rows
    if table.offsets.any() or table.combat:
        return find_markers(table.columns, rows.width, labels, k, test)
    groups = np.minimum(labels, k)
    members = np.bincount(groups[groups >= 0], minlength=k + 1)[:k]
    sizes = np.stack([members, np.count_nonzero(groups >= 0) - members])
    filled = np.cumsum(survey(rows).features.n_nonzero) // _BLOCK_VALUES
    edges = [0, *(np.flatnonzero(np.diff(filled)) + 1).tolist(), rows.width]
    blocks = parallel_map(lambda edge: _sides_of_block(table, *edge, groups, sizes), pairwise(edges))
    both = np.concatenate(blocks, axis=-1)
    return markers_of_sides(both[..., 0, :], both[..., 1, :], test)


def _sides_of_block(table: Normalised, start: int, stop: int, groups: Ints, sizes: Ints) -> Floats:
    """The `sides` of some features' values, then of their ranks: (2, 3, k, 2, features)."""
    features = by_feature(table.rows, start, stop)
    zero = table.zero
    k, n_items = sizes.shape[1], sizes[:, 0].sum()
    measured = np.empty((2, 3, k, 2, stop - start))
    of_zeros = np.full((2, stop - start), zero)  # The value that a feature's zeros share, and their rank.
    for feature, (first, last) in enumerate(pairwise(features.starts.tolist())):
        items = features.columns[first:last]
        values = table.logarithm.apply(features.values[first:last] / table.size_factors[items])
        counted = (groups[items] >= 0) & (values != zero)
        values, n_zeros = values[counted], n_items - np.count_nonzero(counted)
        ranked = ranks(values) + n_zeros * (values > zero)
        of_zeros[1, feature] = np.count_nonzero(values < zero) + (n_zeros + 1) / 2
        measured[..., feature] = sides(np.stack([values, ranked]), groups[items[counted]], k)
    return _with_zeros(measured, of_zeros, sizes[:, :, np.newaxis, np.newaxis])


def _with_zeros(measured: Floats, of_zeros: Floats, sizes: Ints) -> Floats:
    """Chan's update, which adds to each side its items that were not `measured`, all with the value `of_zeros`."""
    counts, means, squares = measured.swapaxes(0, 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        step, share = np.where(counts > 0, means - of_zeros, 0), counts / sizes
    merged = sizes, of_zeros + step * share, squares + step * step * np.nan_to_num(share) * (sizes - counts)
    return np.stack(np.broadcast_arrays(*merged), axis=1)
