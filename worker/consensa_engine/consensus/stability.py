"""Cluster-wise Jaccard stability (Hennig 2007)."""

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints
from consensa_engine.runtime.jit import kernel


def jaccard_stability(resampled: Array, labels: Ints, k: int) -> Floats:
    """Each cluster's best Jaccard match in a resample, over the items drawn, averaged over the resamples.

    `resampled` is (resamples, items), from 1 to k, with 0 for an item not drawn. A resample that drew none
    of a cluster does not count for it; NaN if none did.
    """
    ends = np.cumsum(np.bincount(labels))
    out = np.empty(len(ends))
    _match(np.ascontiguousarray(resampled), np.argsort(labels, kind="stable"), ends, k, out)
    return out


@kernel
def _match(resampled: Array, order: Ints, ends: Ints, k: int, out: Floats) -> None:
    # Neighbouring items mostly share a label, so four tables in turn keep increments from queueing.
    shared, sizes = np.empty((len(ends), 4, k + 1), np.int32), np.empty(k + 1, np.int32)
    counted = np.zeros(len(ends))
    out[:] = 0
    for resample in range(len(resampled)):
        shared[:], sizes[:], start = 0, 0, 0
        for c in range(len(ends)):
            items = order[start : ends[c]]
            for position in range(len(items)):
                shared[c, position & 3, resampled[resample, np.uint64(items[position])]] += 1
            for other in range(k + 1):
                shared[c, 0, other] += shared[c, 1, other] + shared[c, 2, other] + shared[c, 3, other]
                sizes[other] += shared[c, 0, other]
            start = ends[c]
        for c in range(len(ends)):
            drawn, best = ends[c] - (ends[c - 1] if c else 0) - shared[c, 0, 0], 0.0
            if drawn:
                for other in range(1, k + 1):
                    best = max(best, shared[c, 0, other] / (drawn + sizes[other] - shared[c, 0, other]))
                out[c] += best
                counted[c] += 1
    for c in range(len(ends)):
        out[c] /= counted[c]
