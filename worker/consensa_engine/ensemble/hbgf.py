"""The hybrid bipartite graph formulation (Fern and Brodley 2004): METIS on the graph of items and clusters."""

import numpy as np

from consensa_engine.arrays import Array, Ints
from consensa_engine.ensemble.anmi import anmi
from consensa_engine.ensemble.ballots import cumulative, elect
from consensa_engine.ensemble.local_search import IMBALANCE
from consensa_engine.ensemble.members import Members, signatures
from consensa_engine.ensemble.metis import partition_graph, partition_loosely
from consensa_engine.ensemble.rows import Rows
from consensa_engine.runtime.threads import in_blocks

_PER_CLUSTER = 100
"""METIS sees about so many items of each cluster, or more, so that a million items fit."""
_ROUNDS = 10


def hbgf(members: Members, k: int, seed: int) -> Ints:
    """At most k clusters. The balance limit counts the members' clusters alone, so sizes are free.

    An item then cuts the fewest edges in the part that holds most of its clusters. So METIS needs only a sample
    of a large set, and the other items follow by that rule. If some part wins no item, as when members split
    off outliers, the limit on all vertices is tried too, and the better ANMI wins.
    """
    n_clusters = members.n_clusters
    drawn = _sample(members, seed)
    vertices = signatures(members.cells[drawn])
    _, first, copies = np.unique(vertices, return_index=True, return_counts=True)
    graph = _bipartite(members.cells[drawn[first]], copies, n_clusters)
    ones = np.ones(n_clusters, np.int64)

    def settled(parts: Ints) -> Ints:
        labels = np.full(members.n_items, -1)
        labels[drawn] = parts[n_clusters + vertices]
        return _settled(members, parts[:n_clusters], labels)

    free = settled(partition_loosely(graph, k, seed, np.append(ones, 0 * copies)))
    if np.count_nonzero(np.bincount(free)) == k or len(copies) < k:
        return free
    weights = np.append(ones, np.minimum(copies, len(drawn) // k + 1))  # No vertex can fill more than one part.
    balanced = settled(partition_graph(graph, k, seed, IMBALANCE, weights))
    return max(free, balanced, key=lambda labels: anmi(members, labels))


def _bipartite(cells: Array, copies: Ints, n_clusters: int) -> Rows:
    """The graph: first the clusters, then a vertex for each row of `cells`, which stands for `copies` items."""
    rows = np.nonzero(cells >= 0)[0]
    clusters = cells[cells >= 0].astype(np.int64)
    items = n_clusters + rows
    weights = np.tile(copies[rows].astype(np.float64), 2)
    return Rows.of(np.append(items, clusters), np.append(clusters, items), weights, n_clusters + len(cells))


def _settled(members: Members, groups: Ints, labels: Ints) -> Ints:
    """Items and clusters move in turn to the part with most of their edges, for as long as that empties none."""
    labels = _follow(members, groups, labels)
    for _ in range(_ROUNDS):
        shares = cumulative(members, labels)
        largest_first = np.lexsort((-shares.values, shares.rows))
        regrouped = shares.columns[largest_first[shares.starts[:-1]]]
        if np.array_equal(regrouped, groups):
            break
        moved = _follow(members, regrouped, labels)
        if np.count_nonzero(np.bincount(moved)) < np.count_nonzero(np.bincount(labels)):
            break
        groups, labels = regrouped, moved
    return labels


def _sample(members: Members, seed: int) -> Ints:
    """About 100 items or more of each cluster, and all of a smaller one."""
    sizes = np.append(members.sizes, np.inf)
    smallest = in_blocks(lambda start, stop: sizes[members.cells[start:stop]].min(axis=1), members.n_items, 2**13)
    uniforms = np.random.default_rng(seed).random(members.n_items)
    return np.flatnonzero(uniforms * np.concatenate(smallest) < _PER_CLUSTER)


def _follow(members: Members, groups: Ints, labels: Ints) -> Ints:
    """Each item goes to the group that holds most of its clusters. At a tie it keeps its label."""
    return elect(members, Rows(np.arange(len(groups) + 1), groups, np.ones(len(groups))), labels)[0]
