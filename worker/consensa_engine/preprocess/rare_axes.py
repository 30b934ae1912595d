"""Axes for small groups that the principal components miss.

A group of 0.1% of the items adds less variance along its own direction than noise does along many, however far out it
lies. Its members still show: the components leave more of them unexplained than of other items, and those residuals
point the same way.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from consensa.algorithms import LANDMARKS, SCOUTS
from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.numeric.pca import Components
from consensa_engine.numeric.spacing import spread_over
from consensa_engine.runtime.threads import in_blocks

_BLOCK_CELLS = 2**19
_CANDIDATES = 1000
"""The most items whose residuals are compared with each other."""
_FEWEST_MEMBERS = 10
_ALIKE = 3.0
"""The cosines within a group, in standard deviations of all. Noise alone gives its best ten of 1,000 under 1.6."""
_APART = 8.0
"""A group's distance along its axis, in standard deviations of the other candidates."""
_MOST_TRIED, _ROUNDS = 10, 4


def with_rare_axes(
    components: Components, rows_of: Callable[[Ints], Floats], n_items: int, size_factors: Floats | None = None
) -> Components:
    """The components, followed by an axis for each small group that lies far off them.

    Parameters
    ----------
    components
        Of a table. They come back as they are if it has no such group, or no more than `LANDMARKS` items.
    rows_of
        Gives some items of that table, as (items, features).
    n_items
        Of the table.
    size_factors
        Each item's, if depth was corrected. Shallow items are noisier.

    Examples
    --------
    >>> from consensa_engine.numeric.pca import principal_components
    >>> points = np.random.default_rng(0).normal(size=(3000, 100))
    >>> points[:, :2] *= 5
    >>> points[:15, 99] += 12
    >>> axes = with_rare_axes(principal_components(points, 2), points.__getitem__, 3000).axes
    >>> np.abs(axes[2:]).argmax(axis=1).tolist()
    [99]
    """
    if n_items <= LANDMARKS or components.explained.sum() > 0.999:
        return components
    rows = rows_of(_least_explained(components, rows_of, n_items, size_factors))
    residuals = rows - components.mean - components.project(rows) @ components.axes
    axes, untried = [], np.ones(len(residuals), np.bool_)
    products = residuals @ residuals.T
    for _ in range(_MOST_TRIED):
        members = _most_alike(products, untried)
        if members.sum() < _FEWEST_MEMBERS:
            break
        untried &= ~members
        axis = residuals[members].mean(axis=0)
        axis /= np.linalg.norm(axis)
        along = residuals @ axis
        # The products of different members hold no noise of their own, as their places along the axis do.
        shift_squared = np.median(products[np.ix_(members, members)][np.triu_indices(members.sum(), 1)])
        if shift_squared >= _APART**2 * along[~members].var():
            axes.append(axis)
            residuals -= np.outer(along, axis)
            products -= np.outer(along, along)
    return replace(components, axes=np.vstack([components.axes, *axes])) if axes else components


def _least_explained(
    components: Components, rows_of: Callable[[Ints], Floats], n_items: int, size_factors: Floats | None
) -> Ints:
    """Of a sample, the items with the longest residuals for their depth and their place on the components."""
    sample = spread_over(n_items, SCOUTS)

    def block(start: int, stop: int) -> Floats:
        rows = rows_of(sample[start:stop]) - components.mean
        return np.column_stack([np.vecdot(rows, rows), rows @ components.axes.T])

    measured = np.concatenate(in_blocks(block, len(sample), 1 + _BLOCK_CELLS // len(components.mean)))
    squares, scores = measured[:, 0], measured[:, 1:]
    lengths = np.sqrt(np.maximum(squares - np.vecdot(scores, scores), 0))
    depths = np.zeros(len(sample)) if size_factors is None else np.log(size_factors[sample])
    predictors = np.column_stack([np.vander(depths, 4), scores / (np.abs(scores).max() or 1)])
    excess = lengths - predictors @ np.linalg.lstsq(predictors, lengths)[0]
    return sample[np.sort(np.argsort(-excess, kind="stable")[: min(_CANDIDATES, len(sample) // 4)])]


def _most_alike(products: Floats, untried: Flags) -> Flags:
    """The group around the residual that has the most alike fellows. Each member is alike to half of the others."""
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-300))
    cosines = products / np.outer(lengths, lengths)
    deviation = np.median(np.abs(cosines[::8])) / 0.6745
    np.fill_diagonal(cosines, 0)
    cosines *= np.outer(untried, untried)
    best = np.partition(cosines, -_FEWEST_MEMBERS, axis=1)[:, -_FEWEST_MEMBERS:]
    seed = np.median(best, axis=1).argmax()
    members: Flags = cosines[seed] >= best[seed].min()
    for _ in range(_ROUNDS):
        if not members.any():
            break
        members = np.median(cosines[members], axis=0) > _ALIKE * deviation
    return members
