"""Ranks, in which equal values share their mean."""

import numpy as np

from consensa_engine.arrays import Array, Floats
from consensa_engine.runtime.jit import inlined, kernel


def ranks(values: Array) -> Floats:
    """The ranks within a vector, or within each row of a table, from 1. Equal values share their mean rank.

    Examples
    --------
    >>> ranks(np.array([9.0, 2.0, 9.0])).tolist()
    [2.5, 1.0, 2.5]
    """
    rows = values if values.ndim == 2 else values[np.newaxis]
    out = np.empty(rows.shape)
    _mean_ranks(np.ascontiguousarray(rows), np.argsort(rows, axis=1), out)
    return out.reshape(values.shape)


@kernel
def _mean_ranks(points: Floats, order: Array, out: Floats) -> None:
    for i in range(len(points)):
        rank_shared(points[i], order[i], points[i], out[i])


@inlined
def rank_shared(values: Floats, order: Array, other: Floats, out: Floats) -> None:
    """Mean ranks among the features that `other` has too; NaN for the rest. `order` sorts `values`."""
    run_start = below = tied = 0
    for stop in range(1, len(order) + 1):
        tied += not np.isnan(values[order[stop - 1]] - other[order[stop - 1]])
        if stop == len(order) or values[order[stop]] != values[order[run_start]]:
            for position in range(run_start, stop):
                feature = order[position]
                out[feature] = np.nan if np.isnan(values[feature] - other[feature]) else below + (tied + 1) / 2
            run_start = stop
            below = below + tied
            tied = 0
