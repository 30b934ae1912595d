"""The default of a consensus: three algorithms that fail differently, one of which clusters each subsample.

Ward's linkage and k-means find compact clusters, and spectral clustering long, curved and unequal ones. Where Ward or
k-means cuts through what the neighbour graph shows to be one body, the graph's clusters take its place at that k.
"""

import threading

import numpy as np

from consensa_engine.arrays import Array, Ints, Words
from consensa_engine.cluster.graph import NeighbourGraphs, normalised_cuts
from consensa_engine.cluster.method import Fitter, Method, blank_labels
from consensa_engine.distances.embedding import CORRELATIONS, SQUARED_ALREADY, on_sphere
from consensa_engine.distances.matrix import Distances
from consensa_engine.space import Space

WORST_CUT = 4
"""A partition is overruled if its normalised cut is over this many times that of the graph's own."""


def fitter(space: Space, method: Method) -> Fitter:
    """Each subsample's random stream picks its algorithm."""
    space = _as_euclidean(space)
    compact = [Method("hierarchical", "ward").on(space), Method("kmeans", restarts=method.restarts).on(space)]
    graphs_by_count = _GraphsByCount(space, method.neighbours)

    def fit(members: Ints, ks: Ints, streams: Words) -> Array:
        labels = blank_labels(members, ks)
        turns = streams % np.uint64(3)  # A position in `compact`, or 2 for spectral clustering.
        graphs = graphs_by_count.up_to(int(ks[-1]))
        for turn, algorithm in enumerate(compact):
            if (turns == turn).any():
                labels[turns == turn] = algorithm(members[turns == turn], ks, streams[turns == turn])
        for partitions, drawn, turn in zip(labels, members, turns, strict=True):
            graph = graphs.among(drawn)
            spectral = graphs.partitions(drawn, graph, ks)
            overruled = np.ones(len(ks), np.bool_)
            if turn < len(compact):
                overruled = normalised_cuts(*graph, partitions) > WORST_CUT * normalised_cuts(*graph, spectral) + 1e-9
            partitions[overruled] = spectral[overruled]
        return labels

    return fit


class _GraphsByCount:
    """The graphs are made on the first fit, since only then is the largest k known."""

    def __init__(self, space: Space, most_neighbours: int | None) -> None:
        self._most_neighbours = most_neighbours
        self._space = space
        self._lock = threading.Lock()
        self._made: dict[int, NeighbourGraphs] = {}

    def up_to(self, k: int) -> NeighbourGraphs:
        with self._lock:
            if k not in self._made:
                self._made[k] = NeighbourGraphs(self._space, k, self._most_neighbours)
            return self._made[k]


def _as_euclidean(space: Space) -> Space:
    """The items under distances that Ward and k-means may square, whatever their metric."""
    if isinstance(space.points, np.ndarray) and not space.given:
        if space.metric == "euclidean":
            return space
        if space.metric in CORRELATIONS:
            return Space(on_sphere(space.points, space.metric), "euclidean")
    distances = space.distances
    if space.metric in SQUARED_ALREADY:
        distances = Distances(np.sqrt(distances.matrix))
    return Space(None, "euclidean", distances)
