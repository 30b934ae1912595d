"""Sphere-exclusion clustering (Butina 1999), as RDKit's `Butina.ClusterData` does it without reordering.

One pass over the pairs counts each item's neighbours at every cutoff. The pairs themselves are kept up to a fixed
number, and then give the clusters at once. For a cutoff with more pairs than that, a second pass compares the
centres alone with the items still free. So memory is linear at any cutoff.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from consensa_engine.arrays import Array, Ints, Words
from consensa_engine.distances.bits import Bits
from consensa_engine.distances.near_pairs import NearPairs, is_tanimoto, neighbour_pairs
from consensa_engine.runtime.intrinsics import popcount
from consensa_engine.runtime.jit import kernel
from consensa_engine.runtime.threads import in_blocks
from consensa_engine.space import Space

_ROWS, _COLUMNS = 1024, 512
_LINKS_PER_ITEM, _MOST_LINKS = 100, 2**23
"""The pairs that are kept, at 12 bytes each."""


@dataclass(frozen=True)
class Butina:
    labels: Ints
    """From 0, in the order in which the clusters were formed."""
    centres: Ints
    """Each cluster's centre, which is within the distance of all its members."""


def butina(space: Space, max_distance: float, advance: Callable[[int], None] = lambda _: None) -> Butina:
    """Cluster by sphere exclusion.

    Items are visited by falling number of neighbours, ties to the higher index. One that is still free becomes
    a centre, and takes its free neighbours.

    Parameters
    ----------
    space
        The items.
    max_distance
        Items within this distance, inclusive, are neighbours.
    advance
        Is told of work done, which adds up to the number of items.

    Returns
    -------
    Butina

    References
    ----------
    Butina D (1999). Journal of Chemical Information and Computer Sciences 39:747–750.

    Examples
    --------
    >>> butina(Space(np.array([[0.0], [1.0], [2.0], [9.0]]), "euclidean"), 1).labels
    array([0, 0, 0, 1])
    """
    return butina_sweep(space, [max_distance], advance)[0]


def butina_sweep(
    space: Space, cutoffs: Sequence[float], advance: Callable[[int], None] = lambda _: None
) -> list[Butina]:
    """Give what `butina` does at each of several cutoffs. Under jaccard they share one pass over the pairs.

    Parameters
    ----------
    space, advance
        As for `butina`.
    cutoffs
        In any order.

    Returns
    -------
    list of Butina
        In the order of `cutoffs`.
    """
    ascending = sorted(set(cutoffs))
    passes = [ascending] if is_tanimoto(space) else [[cutoff] for cutoff in ascending]
    clusterings = {}
    for shared in passes:
        graph = _survey(space, shared, lambda done: advance(done // len(passes)))
        for level, cutoff in enumerate(shared):
            clusterings[cutoff] = _cluster(space, graph, level, cutoff)
    return [clusterings[cutoff] for cutoff in cutoffs]


@dataclass
class _Graph:
    """The neighbours at ascending cutoffs. A pair's level is the position of the least cutoff that joins it."""

    counts: Ints
    """(levels, items): each item's pairs of exactly that level."""
    levels_kept: int
    """`links` has every pair of a lower level than this."""
    links: list[Array] = field(default_factory=list)
    """Pieces of (pairs, 3) int32: the two items and their level."""
    n_links: int = 0

    def add(self, links: Array) -> None:
        """Count the pairs, and keep those of as many levels as fit."""
        _tally(links, self.counts)
        self.links.append(links[links[:, 2] < self.levels_kept])
        self.n_links += len(self.links[-1])
        while self.n_links > min(_MOST_LINKS, _LINKS_PER_ITEM * self.counts.shape[1]):
            self.levels_kept -= 1
            for place, piece in enumerate(self.links):
                self.links[place] = piece[piece[:, 2] < self.levels_kept]
            self.n_links = sum(map(len, self.links))


def _survey(space: Space, cutoffs: list[float], advance: Callable[[int], None]) -> _Graph:
    """One pass over the pairs, at ascending cutoffs. More than one needs a space that `is_tanimoto`."""
    n = len(space)
    pairs = neighbour_pairs(space, cutoffs[-1])
    graph = _Graph(np.zeros((len(cutoffs), n), np.int64), levels_kept=len(cutoffs))
    lock = threading.Lock()
    words = np.array(Bits.of(space.points).words) if len(cutoffs) > 1 and space.points is not None else None

    def strip(top: int, bottom: int) -> None:
        rows = pairs.order[top:bottom]
        for left in range(top, n, _COLUMNS):
            columns = pairs.order[left : left + _COLUMNS]
            links = _above_diagonal(pairs(rows, columns), left - top, rows, columns)
            if words is not None:
                _set_levels(links, words, np.array(cutoffs, np.float64))
            with lock:
                graph.add(links)
        advance((n - top) ** 2 // n - (n - bottom) ** 2 // n)

    in_blocks(strip, n, _ROWS)
    return graph


def _cluster(space: Space, graph: _Graph, level: int, cutoff: float) -> Butina:
    """The clusters at one of the graph's cutoffs: from the kept pairs if it has them all, else by a second pass."""
    n, counts = len(space), graph.counts[: level + 1].sum(axis=0)
    visits = np.argsort(counts, kind="stable")[::-1].copy()
    if level < graph.levels_kept:
        graph.links = [np.concatenate(graph.links)] if len(graph.links) > 1 else graph.links
        centre_of = _walk(graph.links[0], level, visits)
    else:
        centre_of = _scan(neighbour_pairs(space, cutoff), counts, visits)
    centres = visits[centre_of[visits] == visits]
    number = np.empty(n, np.int64)
    number[centres] = np.arange(len(centres))
    return Butina(number[centre_of], centres)


@kernel
def _above_diagonal(pairs: Array, offset: int, rows: Ints, columns: Ints) -> Array:
    """Each pair once, as its two items at level 0. The columns start `offset` places after the rows."""
    links, count = np.zeros((len(pairs), 3), np.int32), 0
    for pair in range(len(pairs)):
        if pairs[pair, 0] < pairs[pair, 1] + offset:
            links[count, 0], links[count, 1] = rows[pairs[pair, 0]], columns[pairs[pair, 1]]
            count += 1
    return links[:count]


@kernel
def _set_levels(links: Array, words: Words, cutoffs: Array) -> None:
    """By RDKit's test, 1 − shared / union ≤ cutoff in double precision."""
    for link in range(len(links)):
        first, second, shared, union = words[links[link, 0]], words[links[link, 1]], 0, 0
        for word in range(len(first)):
            shared += popcount(first[word] & second[word])
            union += popcount(first[word] | second[word])
        distance = 1 - shared / union if union else 0.0
        for level in range(len(cutoffs) - 1):
            links[link, 2] += distance > cutoffs[level]


@kernel
def _tally(links: Array, counts: Ints) -> None:
    """Count each link for both of its items, at its level."""
    for link in range(len(links)):
        counts[links[link, 2], links[link, 0]] += 1
        counts[links[link, 2], links[link, 1]] += 1


@kernel
def _walk(links: Array, level: int, visits: Ints) -> Ints:
    """Each item's centre, from the kept pairs. A pair is listed under the item that is visited first."""
    n = len(visits)
    turn, starts = np.empty(n, np.int64), np.zeros(n + 2, np.int64)
    for place in range(n):
        turn[visits[place]] = place
    for link in range(len(links)):
        if links[link, 2] <= level:
            starts[min(turn[links[link, 0]], turn[links[link, 1]]) + 2] += 1
    for place in range(2, n + 2):
        starts[place] += starts[place - 1]
    later = np.empty(starts[n + 1], np.int32)
    for link in range(len(links)):
        if links[link, 2] <= level:
            first, second = turn[links[link, 0]], turn[links[link, 1]]
            slot = min(first, second) + 1
            later[starts[slot]] = visits[max(first, second)]
            starts[slot] += 1
    centre_of = np.full(n, -1, np.int64)
    for place in range(n):
        item = visits[place]
        if centre_of[item] < 0:
            centre_of[item] = item
            for neighbour in later[starts[place] : starts[place + 1]]:
                if centre_of[neighbour] < 0:
                    centre_of[neighbour] = item
    return centre_of


def _scan(pairs: NearPairs, counts: Ints, visits: Ints) -> Ints:
    """Each item's centre, by comparing a block of candidates at a time with the items still free."""
    centre_of = np.where(counts == 0, np.arange(len(counts)), -1)
    waiting, free = visits, pairs.order
    while len(waiting := waiting[centre_of[waiting] < 0]):
        block = waiting[:_ROWS]
        _settle(pairs(block, block), block, centre_of)
        free = free[centre_of[free] < 0]
        _gather(pairs, block[centre_of[block] == block], free, centre_of)
    return centre_of


def _gather(pairs: NearPairs, centres: Ints, free: Ints, centre_of: Ints) -> None:
    """Give each free item to the first of the centres that is its neighbour."""
    in_blocks(lambda a, b: _claim(pairs(centres, free[a:b]), centres, free[a:b], centre_of), len(free), _COLUMNS)


def _settle(pairs: Array, block: Ints, centre_of: Ints) -> None:
    """Visit a block of free items in order, given the pairs among them."""
    near = np.zeros((len(block), len(block)), np.bool_)
    near[pairs[:, 0], pairs[:, 1]] = True
    _visit(near, block, centre_of)


@kernel
def _visit(near: Array, block: Ints, centre_of: Ints) -> None:
    for i in range(len(block)):
        if centre_of[block[i]] < 0:
            centre_of[block[i]] = block[i]
            for j in range(i + 1, len(block)):
                if near[i, j] and centre_of[block[j]] < 0:
                    centre_of[block[j]] = block[i]


@kernel
def _claim(pairs: Array, centres: Ints, items: Ints, centre_of: Ints) -> None:
    for pair in range(len(pairs)):
        item = items[pairs[pair, 1]]
        if centre_of[item] < 0:
            centre_of[item] = centres[pairs[pair, 0]]
