"""The items that could replace each pick."""

from collections.abc import Iterator

import numpy as np

from consensa_engine.arrays import Flags, Ints
from consensa_engine.distances.blocks import strips
from consensa_engine.space import Space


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
    candidate_groups = groups[candidates]
    by_group = np.argsort(groups[picks], kind="stable")
    for places in np.split(by_group, np.flatnonzero(np.diff(groups[picks][by_group])) + 1):
        group = groups[picks[places[0]]]
        pool = candidates[np.searchsorted(candidate_groups, group) : np.searchsorted(candidate_groups, group, "right")]
        if len(pool):
            for place, chosen in zip(places, _in_turn(space, picks[places], pool, each), strict=True):
                reserves[place] = chosen
    return reserves


def _in_turn(space: Space, picks: Ints, pool: Ints, each: int) -> Iterator[list[tuple[int, float]]]:
    """For each pick, the nearest items of the pool that no earlier pick took."""
    taken = np.zeros(len(pool), np.bool_)
    n_left = len(pool)
    for _, strip in strips(space, picks, pool):
        for distances in strip:
            distances[taken] = np.inf
            chosen = []
            for _ in range(min(each, n_left)):
                best = distances.argmin()
                chosen.append((int(pool[best]), float(distances[best])))
                distances[best], taken[best] = np.inf, True
            n_left -= len(chosen)
            yield chosen
