"""The hypergraph partitioning algorithm (Strehl and Ghosh 2002), on Mt-KaHyPar (Gottesbüren et al. 2024)."""

import threading
from functools import cache
from typing import Any

import numpy as np

from consensa_engine.arrays import Flags, Ints
from consensa_engine.ensemble.local_search import IMBALANCE, polish
from consensa_engine.ensemble.members import Members
from consensa_engine.ensemble.packing import Edges, packings
from consensa_engine.errors import DataError

_one_at_a_time = threading.Lock()


def hgpa(members: Members, k: int, seed: int) -> Ints:
    """k clusters of near-equal size that split the fewest of the members' clusters.

    A cluster too large for a part is split whatever is done, so the partitioner is not shown it. The objective
    says nothing of the items outside the clusters kept whole; they go where their co-association is highest.
    """
    rng = np.random.default_rng(seed)
    shuffled = rng.permutation(members.n_items)
    labels = np.empty(members.n_items, np.int64)
    labels[shuffled] = _partition(Members(members.cells[shuffled], members.first), k, rng)
    locked = np.append(_whole(members, labels), False)[members.cells].any(axis=1)
    return polish(members, labels, k, np.asarray(locked))


def edges_cut(members: Members, labels: Ints) -> int:
    """HGPA's objective: the members' clusters that `labels` splits."""
    return int(((members.sizes > 1) & ~_whole(members, labels)).sum())


def _whole(members: Members, labels: Ints) -> Flags:
    """For each cluster of two or more items, whether `labels` keeps it in one part."""
    parts = np.bincount(members.overlaps(labels).columns, minlength=members.n_clusters)
    return np.asarray((parts == 1) & (members.sizes > 1))


@cache
def _library() -> tuple[Any, Any]:
    try:
        import mtkahypar
    except ImportError as error:
        message = "HGPA needs the package mtkahypar, which is not installed; it has no build for some platforms."
        raise DataError("method_unavailable", message) from error
    return mtkahypar, mtkahypar.initialize(1, False)


def _partition(members: Members, k: int, rng: np.random.Generator) -> Ints:
    """The best of several greedy packings, improved by a V-cycle.

    Mt-KaHyPar's own start takes ten times as long, and crashes the process on some ensembles of large clusters.
    """
    with _one_at_a_time:
        mtkahypar, library = _library()
    edges = Edges.of(members, k)
    start = min(packings(members, edges, k, rng), key=lambda labels: edges_cut(members, labels))
    if not edges or k == 1:
        return start
    with _one_at_a_time:
        context = library.context_from_preset(mtkahypar.PresetType.DETERMINISTIC)
        context.set_partitioning_parameters(k, IMBALANCE, mtkahypar.Objective.CUT)
        context.logging = False
        n = members.n_items
        pins = [edge.tolist() for edge in np.split(edges.pins, edges.starts[1:-1])]
        graph = library.create_hypergraph(context, n, len(edges), pins, [1] * n, edges.weights.tolist())
        parts = graph.create_partitioned_hypergraph(context, k, start.tolist())
        parts.improve_partition(context, 1)
        return np.array(parts.get_partition(), np.int64)
