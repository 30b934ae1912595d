"""Small groups that lie apart from all other items, which a random sample would miss or take for outliers.

They are sought among many more items than are clustered: the scouts. Two scouts are linked if each is among the other's
nearest. A large cluster's items have no room in their lists for those of a small one nearby, so the small one is a
piece of that graph by itself. A thin continuum breaks into pieces too, so a piece must also show that it lies apart.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from consensa.working_sizes import WIDE
from consensa_engine.arrays import Array, Ints
from consensa_engine.distances.anchors import Nearest, nearest_anchors
from consensa_engine.distances.blocks import between
from consensa_engine.numeric.spacing import spread_over
from consensa_engine.runtime.threads import parallel_map
from consensa_engine.space import Space
from consensa_engine.verdict.cloud import cloud_of
from consensa_engine.verdict.constants import GAP_ITEMS
from consensa_engine.verdict.evening import without_steps
from consensa_engine.verdict.gaps import Gaps

_LINKED, _LISTED = 8, 32
"""The neighbours that a scout may link to, and those that it lists."""
_STRAGGLERS = 3
"""A piece lies apart if no more scouts outside it list any of its members. On a line, about 16 at each end would."""
_WIDEST = 2.5
"""A piece whose neighbours are so many times farther apart than most pairs of scouts is a heavy tail, and no group."""
_MOST_TESTED, _LEVEL = 10, 2e-4
"""Scattered items list a piece from afar, having nothing nearer. So some other pieces take the test of gaps."""


def rare_groups(scouts: Space, smallest: int, largest: int, rng: np.random.Generator) -> list[Ints]:
    """The isolated groups of `smallest` to `largest` scouts, each as its members' positions. The largest is first.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> points = rng.normal(size=(3000, 5))
    >>> points[:10] += 8
    >>> [group.tolist() for group in rare_groups(Space(points, "euclidean"), 8, 100, rng)]
    [[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]]
    """
    scouts, everyone = _without_ties(scouts, rng), np.arange(len(scouts))
    listed = nearest_anchors(scouts, everyone, everyone, _LISTED + 1)
    linked = Nearest(listed.positions[:, : _LINKED + 1], listed.distances[:, : _LINKED + 1])
    pieces = _with_fringes(_mutual_pieces(linked.positions), linked)
    sizes, listers = np.bincount(pieces), _outside_listers(pieces, listed)
    reaches = np.bincount(pieces, linked.distances[:, -1]) / np.maximum(sizes, 1)
    some = spread_over(len(scouts), 200)
    is_compact = reaches <= _WIDEST * np.quantile(between(scouts, some, some), 0.75)
    # Among many rows of bits, each common one is a piece.
    are_copies = 2 * np.bincount(pieces, linked.distances[:, -1] == 0) > sizes
    small = np.flatnonzero((sizes >= smallest) & (sizes <= largest) & is_compact & ~are_copies)
    small = small[np.argsort(listers[small], kind="stable")]
    apart = [np.flatnonzero(pieces == piece) for piece in small[listers[small] <= _STRAGGLERS]]
    doubtful = [np.flatnonzero(pieces == piece) for piece in small[len(apart) :][:_MOST_TESTED]]
    chances = parallel_map(lambda group: _chance_of_its_gap(scouts, group), doubtful)
    apart += [group for group, chance in zip(doubtful, chances, strict=True) if chance <= _LEVEL]
    return sorted(apart, key=len, reverse=True)


def _without_ties(scouts: Space, rng: np.random.Generator) -> Space:
    """In a narrow table of rounded values or grades, each point of the grid would be a piece."""
    points = scouts.points
    if scouts.given or not isinstance(points, np.ndarray) or points.shape[1] >= WIDE:
        return scouts
    return scouts if scouts.metric in ("jaccard", "hamming") else Space(without_steps(points, rng), scouts.metric)


def _mutual_pieces(neighbours: Array) -> Ints:
    n, count = neighbours.shape
    links = sparse.csr_array((np.ones(n * count), neighbours.ravel(), count * np.arange(n + 1)), (n, n))
    return np.asarray(connected_components(links.multiply(links.T), directed=False)[1], np.int64)


def _with_fringes(pieces: Ints, nearest: Nearest) -> Ints:
    """A scout at the edge of a group may be in nobody's list. If it is close, it joins most of its own neighbours."""
    of_neighbours = pieces[nearest.positions]
    middle = np.sort(of_neighbours, axis=1)[:, _LINKED // 2]
    is_majority = (of_neighbours == middle[:, np.newaxis]).sum(axis=1) > _LINKED // 2
    usual_reach = np.median(nearest.distances[:, -1][nearest.positions[:, 1:]], axis=1)
    return np.where(is_majority & (nearest.distances[:, 1] <= 2 * usual_reach), middle, pieces)


def _outside_listers(pieces: Ints, nearest: Nearest) -> Ints:
    """For each piece, how many scouts of other pieces list a member of it.

    A scout of a small group runs out of fellows, and fills its list from afar. So a list ends where it would be four
    times as long, had its distances gone on growing as the scouts' usually do.
    """
    linked_reach = nearest.distances[:, _LINKED]
    growth = np.median(nearest.distances[:, -1] / np.maximum(linked_reach, 1e-300))
    is_near = nearest.distances <= growth**2 * linked_reach[:, np.newaxis]
    listed = np.sort(np.where(is_near, pieces[nearest.positions], pieces[:, np.newaxis]), axis=1)
    is_first = np.diff(listed, axis=1, prepend=-1) > 0
    return np.bincount(listed[is_first & (listed != pieces[:, np.newaxis])], minlength=pieces.max() + 1)


def _chance_of_its_gap(scouts: Space, group: Ints) -> float:
    others = np.setdiff1d(np.arange(len(scouts)), group, assume_unique=True)
    to_group = nearest_anchors(scouts, others, group).distances[:, 0]
    around = others[np.argsort(to_group, kind="stable")[:GAP_ITEMS]]
    cloud = cloud_of(scouts.subset(np.r_[group, around]), None, np.random.default_rng(0))
    return Gaps(cloud.points).p_value(np.repeat([0, 1], [len(group), len(around)])) if cloud else 1.0
