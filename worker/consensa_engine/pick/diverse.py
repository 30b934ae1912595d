"""MaxMin selection: each pick is the candidate farthest from all the picks so far."""

from collections.abc import Callable

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.distances.blocks import between, strips
from consensa_engine.space import Space

_SHORTLIST = 1024


def most_diverse(
    space: Space, candidates: Ints, given: Ints, count: int, advance: Callable[[int], None] = lambda _: None
) -> Ints:
    """Pick, again and again, the candidate farthest from all the picks so far. Ties go to the earlier.

    A candidate's distance to the picks can only fall. So picks are made within a shortlist of the farthest for
    as long as they beat the best candidate outside it, and only then are the others brought up to date.

    Parameters
    ----------
    space
        The items.
    candidates
        Those that may be picked.
    given
        At least one item that is picked already.
    count
        How many more to pick.
    advance
        Is told of each few picks made.

    Returns
    -------
    array of int
        The new picks, in order.

    References
    ----------
    Ashton M et al. (2002). Quantitative Structure-Activity Relationships 21:598–604.

    Examples
    --------
    >>> space = Space(np.array([[0.0], [1.0], [5.0], [9.0]]), "manhattan")
    >>> most_diverse(space, np.array([1, 2, 3]), np.array([0]), 2)
    array([3, 2])
    """
    nearest = np.full(len(candidates), np.inf)
    picks: list[int] = []
    fresh = given  # The picks that `nearest` does not know of yet.
    while len(picks) < count:
        for _, distances in strips(space, fresh, candidates):
            np.minimum(nearest, distances.min(axis=0), out=nearest)
        ranking = np.argsort(-nearest, kind="stable")
        shortlist = np.sort(ranking[: min(_SHORTLIST, 8 * (count - len(picks)))])
        outside = ranking[len(shortlist) : len(shortlist) + 1]
        rival = (nearest[outside[0]], -outside[0]) if len(outside) else (-1.0, 0)
        apart = between(space, candidates[shortlist], candidates[shortlist])
        chosen = _pick_within(apart, nearest[shortlist], shortlist, rival, count - len(picks))
        nearest[chosen], fresh = -np.inf, candidates[chosen]
        picks += fresh.tolist()
        advance(len(fresh))
    return np.array(picks, np.int64)


def _pick_within(apart: Floats, nearest: Floats, positions: Ints, rival: tuple[float, int], most: int) -> list[int]:
    """Pick from the shortlist while its best beats `rival`, the (distance, −position) of the best outside it."""
    chosen: list[int] = []
    while len(chosen) < most:
        best = nearest.argmax()
        if (nearest[best], -positions[best]) < rival:
            break
        chosen.append(positions[best])
        np.minimum(nearest, apart[best], out=nearest)
        nearest[best] = -np.inf
    return chosen


def far_start(space: Space, candidates: Ints, seed: int) -> int:
    """The candidate farthest from a random one: a first pick that lies at the edge, as the later ones will."""
    anchor = np.random.default_rng(seed).choice(candidates, 1)
    return int(candidates[between(space, anchor, candidates).argmax()])
