"""Spectral clustering of the graph of nearest neighbours (Shi and Malik 2000).

An edge weighs 1 if both ends choose it and 1/2 if one does, so no kernel width has to suit the data's unit.
Clusters are read off the eigenvectors by pivoted QR (Damle, Minden and Ying 2019), which needs no restarts.

This is the algorithm that users ask for by name. The spectral clusters inside `pooled` are those of `graph`, which
weighs its links by distance, and serves all subsamples from one search for neighbours.
"""

import numpy as np
from scipy import linalg, sparse

from consensa_engine.arrays import Array, Floats, Ints, Words
from consensa_engine.cluster.eigenvectors import leading_eigenvectors
from consensa_engine.cluster.hierarchical import build_tree, cut_tree
from consensa_engine.cluster.method import Fitter, Method, blank_labels
from consensa_engine.cluster.narrow import is_long_and_narrow
from consensa_engine.cluster.neighbours import default_neighbours, nearest
from consensa_engine.distances.matrix import Distances
from consensa_engine.space import Space
from consensa_engine.validity.silhouette import cluster_sums

_SAMPLE = 2000


def fitter(space: Space, method: Method) -> Fitter:
    """One graph and one set of eigenvectors for each subsample, which serve every k."""
    if not is_long_and_narrow(space):
        _ = space.distances  # Computed here on every thread, and not by the first subsample on one.

    def fit(members: Ints, ks: Ints, streams: Words) -> Array:
        labels = blank_labels(members, ks)
        m = members.shape[1]
        for out, drawn, stream in zip(labels, members, streams.tolist(), strict=True):
            neighbours = min(method.neighbours or default_neighbours(m), m - 1)
            out[:] = _partitions(space, drawn, ks, neighbours, stream)
        return labels

    return fit


def _partitions(space: Space, members: Ints, ks: Ints, neighbours: int, stream: int) -> list[Ints]:
    m = len(members)
    chosen = nearest(space, neighbours, members).items.ravel()
    graph = sparse.csr_array((np.ones(len(chosen)), chosen, neighbours * np.arange(m + 1)), (m, m))
    graph = graph + graph.T
    n_pieces, pieces = sparse.csgraph.connected_components(graph, connection="strong")
    partitions = list(_join_pieces(space, members, pieces, ks[ks <= n_pieces])) if ks[0] <= n_pieces else []
    if ks[-1] > n_pieces:
        shrink = 1 / np.sqrt(graph.sum(axis=1))
        graph.data *= shrink[graph.indices] * np.repeat(shrink, np.diff(graph.indptr))
        vectors = leading_eigenvectors(graph, int(ks[-1]), np.random.default_rng(stream)) * shrink[:, np.newaxis]
        partitions += [_assign(vectors[:, :k]) for k in ks[ks > n_pieces]]
    return partitions


def _join_pieces(space: Space, members: Ints, pieces: Ints, ks: Ints) -> Ints:
    """Eigenvectors cannot say which unconnected pieces belong together, so their mean distances do.

    Those of many items are taken over an even sample, with every piece in it.
    """
    first_of_each = np.unique(pieces, return_index=True)[1]
    chosen = np.union1d(first_of_each, np.arange(0, len(pieces), 1 + len(pieces) // _SAMPLE))
    labels = pieces[chosen].astype(np.int64)
    sizes = np.bincount(pieces[chosen])
    item_sums = cluster_sums(space.subset(members[chosen]).distances.matrix, labels)
    sums = np.stack([np.bincount(labels, row) for row in item_sums])
    means = np.triu(sums / np.outer(sizes, sizes), 1)
    return cut_tree(build_tree(Distances.of(means + means.T), "average"), ks.tolist())[:, pieces]


def _assign(vectors: Floats) -> Ints:
    """Pick k items that lie far from each other's directions, and turn the axes as near to them as possible."""
    pivots = linalg.lapack.dgeqp3(vectors.T)[1][: vectors.shape[1]] - 1
    left, _, right = np.linalg.svd(vectors[pivots].T)
    labels: Ints = np.abs(vectors @ (left @ right)).argmax(axis=1)
    return labels
