"""First balanced partitions that keep many clusters whole, for the hypergraph partitioner to improve."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints
from consensa_engine.ensemble.local_search import largest_part
from consensa_engine.ensemble.members import Members
from consensa_engine.numeric.grouping import grouped, offsets
from consensa_engine.runtime.jit import inlined, kernel

_EFFORT, _MOST_TRIES = 10**8, 24
"""A packing takes about items × members × (k + 50) steps, and there are as many as fit the effort."""


@dataclass(frozen=True)
class Edges:
    """The distinct clusters that a part has room for, singletons aside. Edge e is `pins[starts[e] : starts[e + 1]]`."""

    starts: Ints
    pins: Ints
    weights: Ints
    """How many members have the cluster."""
    owners: Ints
    """The first of them."""

    @classmethod
    def of(cls, members: Members, k: int) -> Self:
        most = largest_part(members.n_items, k)
        holders = dict[bytes, list[int]]()
        for member in range(len(members)):
            starts, items = grouped(members.labels(member))
            for start, stop in pairwise(starts.tolist()):
                if 1 < stop - start <= most:
                    holders.setdefault(items[start:stop].tobytes(), []).append(member)
        rows = [(len(edge) // 8, len(edge_holders), edge_holders[0]) for edge, edge_holders in holders.items()]
        sizes, weights, owners = np.array(rows, np.int64).reshape(-1, 3).T
        return cls(offsets(sizes), np.frombuffer(bytearray().join(holders), np.int64), weights, owners)

    def __len__(self) -> int:
        return len(self.weights)


def packings(members: Members, edges: Edges, k: int, rng: np.random.Generator) -> Iterator[Ints]:
    """Several partitions into k parts of near-equal size.

    The first favours the edges with the fewest items for their weight. The others blur that order at random, and
    take turns to put one member's edges first, since those never overlap.
    """
    costs = np.diff(edges.starts) / edges.weights
    yield _packed(members, edges, costs, k)
    tries = min(_EFFORT // (members.cells.size * (k + 50)), _MOST_TRIES, len(edges))
    for member in range(tries - 1):
        blurred = costs * rng.random(len(edges))
        yield _packed(members, edges, blurred + members.n_items * (edges.owners != member), k)


def _packed(members: Members, edges: Edges, costs: Floats, k: int) -> Ints:
    """Join the items of each edge, cheapest first, if the piece that results fits a part; then pack the pieces.

    Larger pieces go first, each to the part with room that it is most associated with, else to the emptiest.
    """
    n = members.n_items
    most = largest_part(members.n_items, k)
    pieces = np.arange(n)
    _join(edges.starts, edges.pins, np.argsort(costs, kind="stable"), most, pieces)
    bounds, items = grouped(_with_blocks(members, pieces, n // k))
    labels = np.empty(n, np.int64)
    counts = np.zeros((members.n_clusters, k), np.int32)
    _pack(members.cells, bounds, items, np.argsort(-np.diff(bounds), kind="stable"), most, counts, labels)
    return labels


@inlined
def _root(parents: Ints, item: int) -> int:
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return item


@kernel
def _join(starts: Ints, pins: Ints, order: Ints, most: int, pieces: Ints) -> None:
    """`pieces` is a union-find forest, and ends with each item's root."""
    sizes = np.ones(len(pieces), np.int64)
    counted_for = np.full(len(pieces), -1)
    for edge in order:
        items = pins[starts[edge] : starts[edge + 1]]
        total = 0
        for item in items:
            root = _root(pieces, item)
            total += sizes[root] * (counted_for[root] != edge)
            counted_for[root] = edge
        if total <= most:
            root = _root(pieces, items[0])
            for item in items:
                pieces[_root(pieces, item)] = root
            sizes[root] = total
    for item in range(len(pieces)):
        pieces[item] = _root(pieces, item)


def _with_blocks(members: Members, pieces: Ints, size: int) -> Ints:
    """Make whole parts of items that are in no piece and much alike, or they would fill the gaps of unrelated parts."""
    alone = members.alike[np.bincount(pieces)[pieces[members.alike]] == 1]
    starts, order = grouped(members.labels(members.finest_first[0])[alone])
    items = alone[order]
    lengths = np.diff(starts)
    places = np.arange(len(items)) - np.repeat(starts[:-1], lengths)
    blocks = items[places < np.repeat(lengths // size * size, lengths)].reshape(-1, size)
    pieces[blocks] = blocks[:, :1]
    return pieces


@kernel
def _pack(cells: Array, starts: Ints, items: Ints, order: Ints, most: int, counts: Array, labels: Ints) -> None:
    """A piece that fits nowhere is spread over the emptiest parts. The first k pieces each open a part."""
    k = counts.shape[1]
    sizes, pull = np.zeros(k, np.int64), np.zeros(k, np.int64)
    for turn in range(len(order)):
        start, stop = starts[order[turn]], starts[order[turn] + 1]
        for p in range(k):
            pull[p] = 0
        if turn >= k:
            for position in range(start, stop):
                for cluster in cells[items[position]]:
                    if cluster >= 0:
                        for p in range(k):
                            pull[p] += counts[cluster, p]
        part = int(np.argmin(sizes))
        for p in range(k):
            if sizes[p] + stop - start <= most and pull[p] > pull[part]:
                part = p
        for position in range(start, stop):
            if sizes[part] >= most:
                part = int(np.argmin(sizes))
            labels[items[position]] = part
            sizes[part] += 1
            for cluster in cells[items[position]]:
                if cluster >= 0:
                    counts[cluster, part] += 1
