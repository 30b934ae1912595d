"""Clusters from a graph's leading eigenvectors: k-means on the sphere, from a start that needs no random draw."""

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints
from consensa_engine.runtime.jit import summing_kernel

_MOST_ROUNDS = 20


@summing_kernel
def cluster_directions(vectors: Floats, ks: Ints, labels: Array) -> None:
    """At each k, k-means on the directions of the items in the first k of `vectors`, which is (vectors, items).

    It fills `labels`, (ks, items).
    """
    m = vectors.shape[1]
    lengths, cosines, best = np.empty(m), np.empty(m), np.empty(m)
    previous = np.empty(m, np.uint16)
    for index in range(len(ks)):
        k, row = ks[index], labels[index]
        _lengths(vectors[:k], lengths)
        directions = vectors[:k] / lengths
        centres = _spanning_directions(vectors[:k].copy(), directions)
        previous[:] = k
        for _ in range(_MOST_ROUNDS):
            best[:] = -np.inf
            for cluster in range(k):
                _project(directions, centres[cluster], cosines)
                for i in range(m):
                    row[i] = cluster if cosines[i] > best[i] else row[i]
                    best[i] = max(best[i], cosines[i])
            if np.array_equal(row, previous):
                break
            centres[:] = 0
            for i in range(m):
                previous[i] = row[i]
                for f in range(k):
                    centres[row[i], f] += directions[f, i]
            for cluster in range(k):
                centre = centres[cluster]
                centre /= np.sqrt(np.square(centre).sum()) + 1e-300


@summing_kernel
def _spanning_directions(residuals: Floats, directions: Floats) -> Floats:
    """The directions of k items, each the farthest from the span of those before, as a pivoted QR picks them."""
    k, m = residuals.shape
    centres, lengths, along = np.empty((k, k)), np.empty(m), np.empty(m)
    for cluster in range(k):
        _lengths(residuals, lengths)
        pivot = lengths.argmax()
        axis = residuals[:, pivot] / lengths[pivot]
        _project(residuals, axis, along)
        for f in range(k):
            centres[cluster, f] = directions[f, pivot]
            for i in range(m):
                residuals[f, i] -= axis[f] * along[i]
    return centres


@summing_kernel
def _lengths(vectors: Floats, out: Floats) -> None:
    """Each item's length, kept above 0."""
    out[:] = 1e-200
    for f in range(len(vectors)):
        for i in range(len(out)):
            out[i] += vectors[f, i] * vectors[f, i]
    np.sqrt(out, out)


@summing_kernel
def _project(vectors: Floats, axis: Floats, out: Floats) -> None:
    """Each item's product with the axis."""
    out[:] = 0
    for f in range(len(vectors)):
        for i in range(len(out)):
            out[i] += axis[f] * vectors[f, i]
