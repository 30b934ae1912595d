"""A mixed table with a normal variable behind each grade and category, for the verdict to test.

Any category parts the items into groups with gaps between them, which is no finding. So each level becomes a stretch
of one normal distribution, and only the way in which the columns go together can show clusters.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtri

from consensa_analysis.data.model import Coding
from consensa_engine.arrays import Floats, Ints
from consensa_engine.numeric.pca import principal_components


def latent(scaled: Floats, codings: list[Coding], points: Floats) -> Floats:
    """With the items of a level in random order, which is drawn anew for each column.

    `scaled` has a column for each coding, and `points` a feature for each level of a category.
    """
    rng = np.random.default_rng(0)
    return _stretched(scaled, codings, _first_axis(points), lambda: rng.random(len(scaled)), rng)


def as_continuum(scaled: Floats, codings: list[Coding], points: Floats, columns: list[int]) -> Floats | None:
    """With the items of every level in one order, that of the gradient which the levels follow best.

    Columns that cut one gradient at about the same place agree as two classes would, and `latent` leaves a gap
    there. A gap that is still here is in the numbers, or in levels that no one gradient explains. `columns` has the
    column of each feature of `points`. None if no column has levels.
    """
    has_levels = np.array([_has_levels(coding, column) for coding, column in zip(codings, scaled.T, strict=True)])
    if not has_levels.any():
        return None
    rng, axis = np.random.default_rng(0), _first_axis(points[:, has_levels[columns]])
    ranks = np.argsort(np.lexsort((rng.random(len(axis)), axis.round(9))))
    return _stretched(scaled, codings, axis, lambda: ranks, rng)


def _has_levels(coding: Coding, column: Floats) -> bool:
    return coding.type != "number" or len(np.unique(column[~np.isnan(column)])) <= 2


def _first_axis(points: Floats) -> Floats:
    return principal_components(points, 1).project(points)[:, 0]


def _stretched(
    scaled: Floats, codings: list[Coding], axis: Floats, order: Callable[[], Floats | Ints], rng: np.random.Generator
) -> Floats:
    """A category's levels are in the order of their items along `axis`. Within a level, the items go by `order`."""
    n, stretched = len(scaled), np.zeros(scaled.shape)
    for position, (coding, column) in enumerate(zip(codings, scaled.T, strict=True)):
        known = ~np.isnan(column)
        if not known.any():
            continue
        column = np.where(known, column, rng.choice(column[known], n))
        if not _has_levels(coding, column):
            stretched[:, position] = column
            continue
        _, codes, sizes = np.unique(column, return_inverse=True, return_counts=True)
        spread = column.std()
        if coding.type == "category":
            column = (np.bincount(codes, axis) / sizes)[codes]
            spread = np.sqrt((1 - np.square(sizes / n).sum()) / 2)
        stretched[np.lexsort((order(), codes, column)), position] = spread * ndtri((np.arange(n) + 0.5) / n)
    return stretched
