"""Partitioning a graph with METIS (Karypis and Kumar 1998)."""

import threading

import numpy as np

from consensa_engine.arrays import Ints
from consensa_engine.ensemble.rows import Rows
from consensa_engine.errors import DataError

_EFFORT = 100_000
"""One try passes over the edges at each level of bisection, and spends about 50 edges' time on each part."""
_one_at_a_time = threading.Lock()
"""METIS may draw from the C library's one random stream."""


def partition_loosely(graph: Rows, k: int, seed: int, weights: Ints | None = None) -> Ints:
    """Parts of equal weight, or those with up to 20% of slack at each bisection if that cuts less."""
    rows = graph.rows
    candidates = [partition_graph(graph, k, seed, slack, weights) for slack in (0.001, 0.2)]
    return min(candidates, key=lambda parts: float(graph.values[parts[rows] != parts[graph.columns]].sum()))


def partition_graph(graph: Rows, k: int, seed: int, slack: float, weights: Ints | None = None) -> Ints:
    """Each vertex's part, by recursive bisection. `graph` is symmetric, with whole positive values and no loops.

    Either side of a bisection may exceed its share of the vertices' `weights` by `slack`. Small graphs get
    up to ten tries at each cut.
    """
    try:
        import pymetis
    except ImportError as error:
        message = "This method needs the package pymetis, which is not installed; it has no build for Windows."
        raise DataError("method_unavailable", message) from error

    if k >= (len(graph) if weights is None else np.count_nonzero(weights)):
        return np.arange(len(graph)) % k
    index_type = pymetis.zero_copy_dtype()
    options = pymetis.Options(
        seed=int(np.random.SeedSequence(seed).generate_state(1)[0] >> 1),
        ufactor=round(1000 * slack),
        ncuts=int(np.clip(_EFFORT // ((len(graph.values) + 50 * k) * k.bit_length()), 1, 10)),
    )
    with _one_at_a_time:
        partition = pymetis.part_graph(
            k,
            pymetis.CSRAdjacency(graph.starts.astype(index_type), graph.columns.astype(index_type, copy=False)),
            eweights=graph.values.astype(index_type),
            vweights=None if weights is None else weights.astype(index_type),
            options=options,
            recursive=True,
        )
    return np.array(partition.vertex_part, np.int64)
