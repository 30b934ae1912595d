"""The graph of nearest neighbours with local scales (Zelnik-Manor and Perona 2004), and its spectral clusters.

Each of n items links to its √n nearest. A link weighs exp(−d² / (σᵢ σⱼ)), where σ is an item's distance to the last
of its neighbours, so dense and sparse clusters count alike. A link that both ends choose counts twice.
"""

import math
from typing import NamedTuple

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints, Singles
from consensa_engine.cluster.directions import cluster_directions
from consensa_engine.cluster.eigenvectors import block_width, eigenpairs
from consensa_engine.cluster.neighbours import nearest
from consensa_engine.distances.embedding import SQUARED_ALREADY
from consensa_engine.runtime.jit import kernel, summing_kernel
from consensa_engine.space import Space

_TOLERANCE, _ROUGH_TOLERANCE = 2e-3, 5e-2
"""Of the eigenvectors. The rough one serves to cut them into clusters, and gives eigenvalues to its square."""


class Graph(NamedTuple):
    """Compressed rows of the normalised affinity: each weight is divided by the root of its two ends' degrees."""

    starts: Ints
    columns: Array
    weights: Floats
    degrees: Floats


class NeighbourGraphs:
    """The graph of all the items and those of their subsamples, from one search for neighbours.

    Parameters
    ----------
    space
        The items.
    count
        How many eigenvalues and eigenvectors are wanted.
    most_neighbours
        A limit on an item's links in the whole graph, so that groups of few more items can stand apart.

    Attributes
    ----------
    spectrum
        The least eigenvalues of the whole graph's Laplacian, rising from 0. With k clusters, k are near 0.

    Examples
    --------
    >>> points = np.repeat([[0.0], [100.0], [200.0]], 9, axis=0) + np.random.default_rng(0).normal(size=(27, 1))
    >>> (NeighbourGraphs(Space(points, "euclidean"), 4).spectrum < 1e-9).tolist()
    [True, True, True, False]
    """

    def __init__(self, space: Space, count: int, most_neighbours: int | None = None) -> None:
        n = len(space)
        self._most_per_item = (most_neighbours or n) / n
        # A subsample lacks some of an item's neighbours, so more are listed than the whole graph takes.
        near = nearest(space, min(3 * math.isqrt(n) // 2 + 5, n - 1))
        self._items = near.items
        self._distances = np.sqrt(near.distances) if space.metric in SQUARED_ALREADY else near.distances
        self._noise = np.random.default_rng(0).standard_normal((n, block_width(count)))
        graph = self.among(np.arange(n))
        eigenvalues, self._vectors = eigenpairs(*graph[:3], self._noise, min(count, n), 0.0, _TOLERANCE)
        self._count, self._cut = count, float(eigenvalues[-1])
        self.spectrum = np.maximum(1 - eigenvalues[:count], 0)

    def among(self, members: Ints) -> Graph:
        """The graph of these items alone."""
        neighbours = min(math.isqrt(len(members)), round(self._most_per_item * len(members)))
        return Graph(*_link(self._items, self._distances, members, max(neighbours, 1)))

    def partitions(self, members: Ints, graph: Graph, ks: Ints) -> Array:
        """The spectral clusters of `among(members)` (Ng, Jordan and Weiss 2001), as (ks, members)."""
        start = self._noise[members] * (1e-2 / math.sqrt(len(members)))
        start[:, : self._vectors.shape[1]] += self._vectors[members]
        vectors = eigenpairs(*graph[:3], start, self._count, self._cut, _ROUGH_TOLERANCE)[1]
        labels = np.empty((len(ks), len(members)), np.uint16)
        cluster_directions(np.ascontiguousarray(vectors.T), ks, labels)
        return labels


def spectra(tables: Floats, count: int) -> Floats:
    """The rough spectrum of each of many small tables: from (tables, items, axes) to (tables, count)."""
    start = np.random.default_rng(0).standard_normal((tables.shape[1], block_width(count)))
    return _spectra(tables, start, count)


@summing_kernel
def _spectra(tables: Floats, start: Floats, count: int) -> Floats:
    n, out = tables.shape[1], np.empty((len(tables), count))
    neighbours, everyone = int(np.sqrt(n)), np.arange(n)
    items, distances = np.empty((n, neighbours), np.int64), np.empty((n, neighbours), np.float32)
    squares, candidates = np.empty(n, np.float32), np.empty(n + 1, np.int64)
    for table in range(len(tables)):
        columns = tables[table].T.astype(np.float32).copy()
        for i in range(n):
            squares[:] = 0
            for column in columns:
                for j in range(n):
                    squares[j] += (column[j] - column[i]) ** 2
            squares[i] = np.inf
            _select_least(squares, candidates, items[i], distances[i])
        starts, columns_of, weights, _ = _link(items, np.sqrt(distances), everyone, neighbours)
        eigenvalues = eigenpairs(starts, columns_of, weights, start, count, 0.3, _ROUGH_TOLERANCE)[0]
        for rank in range(count):
            out[table, rank] = 1 - eigenvalues[rank]
    return out


@kernel
def _select_least(values: Singles, candidates: Ints, positions: Ints, least: Singles) -> None:
    """The `len(least)` least of the values, and their positions. The largest of them comes last.

    A limit is bisected until just so many lie within it, which takes no branch that the processor could mispredict.
    """
    count, bits = len(least), values.view(np.int32)  # The bits of positive floats are in the floats' own order.
    low, high = np.int32(0), np.int32(0x7F7FFFFF)
    while low < high:
        middle, within = np.int32(low + ((high - low) >> 1)), np.int32(0)
        for j in range(len(bits)):
            within = np.int32(within + (bits[j] <= middle))
        if within < count:
            low = np.int32(middle + 1)
        else:
            high = middle
            if within == count:
                break
    taken = 0
    for j in range(len(bits)):
        candidates[taken] = j
        taken += bits[j] <= high
    farthest = 0
    for rank in range(count):
        positions[rank] = candidates[rank]
        least[rank] = values[candidates[rank]]
        farthest = rank if least[rank] > least[farthest] else farthest
    positions[farthest], positions[-1] = positions[-1], positions[farthest]
    least[farthest], least[-1] = least[-1], least[farthest]


@kernel
def _link(items: Ints, distances: Singles, members: Ints, neighbours: int) -> tuple[Ints, Array, Floats, Floats]:
    """The `Graph` of the members. Each links to the first so many of its listed `items` that are members too."""
    m = len(members)
    positions = np.full(len(items), -1)
    for i in range(m):
        positions[members[i]] = i
    chosen, lengths = np.empty((m, neighbours + 1), np.int64), np.empty((m, neighbours + 1))
    counts, scales, starts = np.zeros(m, np.int64), np.zeros(m), np.zeros(m + 1, np.int64)
    for i in range(m):
        count = 0
        for rank in range(items.shape[1]):
            chosen[i, count] = positions[items[members[i], rank]]
            lengths[i, count] = distances[members[i], rank]
            count += chosen[i, count] >= 0
            if count == neighbours:
                break
        if count == 0:  # None of its listed neighbours was drawn, so it links to itself.
            chosen[i, 0], lengths[i, 0], count = i, 0, 1
        counts[i] = count
        scales[i] = lengths[i, count - 1] + 1e-30
        starts[i + 1] += count
        for rank in range(count):
            starts[chosen[i, rank] + 1] += 1
    starts = np.cumsum(starts)
    ends = starts[:-1].copy()
    columns, weights, degrees = np.empty(starts[-1], np.int32), np.empty(starts[-1]), np.zeros(m)
    for i in range(m):
        for rank in range(counts[i]):
            j = chosen[i, rank]
            weight = np.exp(-min(lengths[i, rank] ** 2 / (scales[i] * scales[j]), 30.0))
            for row, column in ((i, j), (j, i)):
                columns[ends[row]] = column
                weights[ends[row]] = weight
                ends[row] += 1
                degrees[row] += weight
    shrink = 1 / np.sqrt(degrees)
    for i in range(m):
        for edge in range(starts[i], starts[i + 1]):
            weights[edge] *= shrink[i] * shrink[columns[edge]]
    return starts, columns, weights, degrees


@summing_kernel
def normalised_cuts(starts: Ints, columns: Array, weights: Floats, degrees: Floats, labels: Array) -> Floats:
    """For each row of `labels`: the share of each cluster's links that leave it, summed (Shi and Malik 2000)."""
    roots, cuts = np.sqrt(degrees), np.zeros(len(labels))
    for index in range(len(labels)):
        row = labels[index]
        leaving, volumes = np.zeros(row.max() + 1), np.full(row.max() + 1, 1e-300)
        for i in range(len(degrees)):
            total = 0.0
            for edge in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
                j = np.uint64(columns[edge])
                total += weights[edge] * roots[j] * (row[j] != row[i])
            leaving[row[i]] += total * roots[i]
            volumes[row[i]] += degrees[i]
        cuts[index] = (leaving / volumes).sum()
    return cuts
