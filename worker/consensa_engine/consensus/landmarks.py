"""The few of many items that are resampled: a random sample, and enough of each rare group to make it a cluster."""

import math
from dataclasses import dataclass

import numpy as np

from consensa.algorithms import LANDMARKS, LARGEST_AUTOMATIC_K, MOST_RARE_LANDMARKS, SCOUTS
from consensa_engine.arrays import Flags, Ints
from consensa_engine.consensus.rare_groups import rare_groups
from consensa_engine.distances.anchors import nearest_anchors
from consensa_engine.runtime import draws
from consensa_engine.space import Space
from consensa_engine.verdict.choice import Roles
from consensa_engine.verdict.outliers import find_outliers

_QUOTA = 50
"""The landmarks that a rare group is brought up to: more than an item has neighbours in the landmarks' graph."""
_FEWEST_ITEMS, _FEWEST_SCOUTS = 15, 8
"""Of a rare group."""


@dataclass(frozen=True)
class Landmarks:
    """The choice among the items of a space."""

    items: Ints
    """Ascending."""
    roles: Roles
    outliers: Flags
    """For all the items. No landmark is one."""


def choose_landmarks(space: Space, count: int, seed: int, outliers_in: Space | None) -> Landmarks:
    """Draw `count` items at random, and add members of the rare groups.

    Where there is no such group the landmarks are a plain random sample, so the verdict keeps its calibration.

    Parameters
    ----------
    space
        More than `count` items.
    count, seed
        Of the random sample.
    outliers_in
        The same items, under the metric by which outliers are found. With None, no item is one.

    Examples
    --------
    >>> points = np.random.default_rng(0).normal(size=(6000, 5))
    >>> points[:30] += 8
    >>> landmarks = choose_landmarks(Space(points, "euclidean"), 500, 0, None)
    >>> int(landmarks.roles.fair.sum()), int((landmarks.items < 30).sum())
    (500, 30)
    """
    rng = np.random.default_rng(draws.streams(seed, "landmarks", range(1)))
    order = rng.permutation(len(space))
    scouted = _scouted_groups(space, np.sort(order[:SCOUTS]), rng)
    groups = [_with_recruits(space, rng.permutation(group), order[SCOUTS:]) for group in scouted]
    quota = min(_QUOTA, MOST_RARE_LANDMARKS // max(len(groups), 1))
    rare = np.concatenate([np.empty(0, np.int64), *(group[:quota] for group in groups)])
    outliers = np.zeros(len(space), np.bool_) if outliers_in is None else find_outliers(outliers_in, seed, rare)
    if (~outliers).sum() < count // 2:
        outliers[:] = False
    random = order[~outliers[order]][:count]
    items = np.union1d(random, rare[~outliers[rare]])
    roles = Roles(np.isin(items, random), [np.flatnonzero(np.isin(items, group)) for group in groups])
    return Landmarks(items, roles, outliers)


def _scouted_groups(space: Space, scouts: Ints, rng: np.random.Generator) -> list[Ints]:
    """The scouts of each group that would get less than its quota by chance."""
    smallest = max(_FEWEST_SCOUTS, math.ceil(_FEWEST_ITEMS * len(scouts) / len(space)))
    among = space if len(scouts) == len(space) else space.subset(scouts)
    groups = rare_groups(among, smallest, _QUOTA * len(scouts) // LANDMARKS, rng)
    return [scouts[group] for group in groups[: LARGEST_AUTOMATIC_K - 1]]


def _with_recruits(space: Space, members: Ints, pool: Ints) -> Ints:
    """Where the scouts are too few, those of the pool that are as near to one as the scouts are to each other."""
    if len(members) >= _QUOTA or not len(pool):
        return members
    spacing = np.median(nearest_anchors(space, members, members, 2).distances[:, 1])
    pool = pool[: 3 * SCOUTS * _QUOTA // len(members)]
    return np.concatenate([members, pool[nearest_anchors(space, pool, members).distances[:, 0] <= spacing]])
