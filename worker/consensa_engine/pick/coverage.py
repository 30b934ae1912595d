"""How well picks stand for the rest, and what could replace each."""

from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.distances.blocks import inclusive, strips
from consensa_engine.distances.near_pairs import neighbour_pairs
from consensa_engine.numeric.spacing import spread_over
from consensa_engine.runtime.jit import kernel
from consensa_engine.runtime.threads import in_blocks
from consensa_engine.space import Space

_SAMPLE, _BLOCK = 200, 1024


@dataclass(frozen=True)
class Coverage:
    """An entry for each item. Picks are named by their position in the list of picks."""

    nearest: Ints
    """Ties go to the earlier pick, but a pick is always its own nearest."""
    distances: Floats
    first: Ints
    """The first pick within the radius; −1 if the item is not covered."""


def cover(space: Space, picks: Ints, radius: float) -> Coverage:
    """Find each item's nearest pick, and the first pick that covers it.

    Parameters
    ----------
    space
        The items.
    picks
        Some of them, in order.
    radius
        A pick covers the items within this distance, inclusive.

    Returns
    -------
    Coverage

    Examples
    --------
    >>> cover(Space(np.array([[0.0], [1.0], [5.0]]), "manhattan"), np.array([0]), 1).first
    array([ 0,  0, -1])
    """
    n = len(space)
    coverage = Coverage(np.zeros(n, np.int64), np.full(n, np.inf), np.full(n, -1))
    for top, distances in strips(space, picks, np.arange(n)):
        _update(distances, top, inclusive(radius), coverage.nearest, coverage.distances, coverage.first)
    coverage.nearest[picks] = np.arange(len(picks))
    return coverage


@kernel
def _update(strip: Floats, top: int, radius: float, nearest: Ints, distances: Floats, first: Ints) -> None:
    for i in range(len(strip)):
        for j in range(len(nearest)):
            if strip[i, j] < distances[j]:
                nearest[j], distances[j] = top + i, strip[i, j]
                if first[j] < 0 and strip[i, j] <= radius:
                    first[j] = top + i


def covered_share(space: Space, picks: Ints, radius: float) -> float:
    """The share of the items within the radius of a pick. Faster than `cover`, as it finds no nearest pick."""
    pairs, covered = neighbour_pairs(space, inclusive(radius)), np.zeros(len(space), np.bool_)

    def mark(start: int, stop: int) -> None:
        items = pairs.order[start:stop]
        for top in range(0, len(picks), _BLOCK):
            covered[items[pairs(picks[top : top + _BLOCK], items)[:, 1]]] = True

    in_blocks(mark, len(space), _BLOCK)
    return float(covered.mean())


def even_radius(space: Space, count: int) -> float:
    """The radius within which a typical item has an even share of all the items, were there `count` shares.

    It is the median over up to 200 items spread through the input. A share is at least two items.
    """
    n = len(space)
    rank, sample = min(max(n // count - 1, 1), n - 1), spread_over(n, _SAMPLE)
    reaches = [np.partition(strip, rank)[:, rank].copy() for _, strip in strips(space, sample, np.arange(n))]
    return float(np.median(np.concatenate(reaches)))


def backups(space: Space, picks: Ints, spare: Flags, labels: Ints | None, each: int) -> list[list[tuple[int, float]]]:
    """Name the items that could replace each pick. No item backs up two picks: the earlier pick chooses first.

    Parameters
    ----------
    space
        The items.
    picks
        Some of them, in order.
    spare
        The items that may serve.
    labels
        Every item's cluster, if a backup must come from its pick's own.
    each
        The most backups for one pick.

    Returns
    -------
    list of list of (int, float)
        For each pick, the nearest spare items with their distances.

    Examples
    --------
    >>> space = Space(np.array([[0.0], [1.0], [4.0]]), "manhattan")
    >>> backups(space, np.array([0]), np.array([False, True, True]), None, 1)
    [[(1, 1.0)]]
    """
    reserves: list[list[tuple[int, float]]] = [[] for _ in picks]
    if not each:
        return reserves
    groups = np.zeros(len(space), np.int64) if labels is None else labels
    candidates = np.flatnonzero(spare)[np.argsort(groups[spare], kind="stable")]
    ordered, by_group = groups[candidates], np.argsort(groups[picks], kind="stable")
    for places in np.split(by_group, np.flatnonzero(np.diff(groups[picks][by_group])) + 1):
        group = groups[picks[places[0]]]
        pool = candidates[np.searchsorted(ordered, group) : np.searchsorted(ordered, group, "right")]
        if not len(pool):
            continue
        used, left = np.zeros(len(pool), np.bool_), len(pool)
        for top, strip in strips(space, picks[places], pool):
            for place, distances in zip(places[top:], strip, strict=False):
                distances[used] = np.inf
                for _ in range(min(each, left)):
                    best = distances.argmin()
                    reserves[place].append((int(pool[best]), float(distances[best])))
                    distances[best], used[best] = np.inf, True
                    left -= 1
    return reserves
