"""Several views of the same items as one set of points.

Each view gives its principal components, less what its noise would give. It is then scaled so that their variances
add up to its weight, whatever its width and its unit, and the views are set side by side.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.numeric.pca import Components, principal_components
from consensa_engine.numeric.spacing import spread_over
from consensa_engine.preprocess.transform import Transform
from consensa_engine.runtime.threads import in_blocks

NEIGHBOURS = 5
"""The items whose mean stands in for a view that an item lacks."""
_MOST_DONORS = 2000
_RIDGE = 0.02
"""A component with this share of the other views' variance has its slope halved."""
_MARGIN = 1.1
"""Noise can have this many times the leading variance of one shuffled copy of it."""
_LEAST_KEPT = 0.1
"""Of a component's variance, however much of it is noise."""


@dataclass(frozen=True)
class Weighed:
    """A view's part in the joint points."""

    transform: Transform
    """From its raw values. Before its components it gives centred features, on the scale of the other views."""
    unit: float
    """What the features were divided by to put them on that scale."""
    weight: float
    stands_out: bool
    """Whether its features vary together more than they do once shuffled."""


def weigh(transform: Transform, features: Floats, judged: Floats, weight: float | None = None) -> Weighed:
    """Weigh a view by how far its leading component stands out from those of its shuffled features.

    Parameters
    ----------
    transform
        The view's own preparation, which ends in principal components.
    features
        (items, features): what it makes of the view before those.
    judged
        The same or, for counts, the features as they would be at one depth, so that depth earns no weight.
    weight
        The user's, in place of the one that follows from the data.

    Returns
    -------
    Weighed
        The weight is 1 − (shuffled / leading variance)². Shuffling cannot show a pattern that lies in a single
        feature, so it is at least the square of the leading component's share of the variance.
    """
    components = transform.components
    assert components
    shares = components.explained
    leading = shares[0] if judged is features else principal_components(judged, 1).explained[0]
    noise = principal_components(np.random.default_rng(0).permuted(judged, axis=0), len(shares)).explained
    excess = 1 - (_MARGIN * noise[0] / max(leading, 1e-12)) ** 2
    if weight is None:
        weight = float(max(excess, leading**2, 1e-6))

    # The shuffled copy takes all the variance for noise. At each component, only what is left can be.
    left = 1 - np.cumsum(shares) + shares
    variances = np.maximum(shares - noise[: len(shares)] * left, _LEAST_KEPT * shares)
    variances *= weight / variances.sum()
    gains = np.sqrt(variances / np.maximum(shares, 1e-300))
    unit = np.hypot.reduce(features.std(axis=0)) / gains[0]

    spread = np.ones(features.shape[1]) if transform.spread is None else transform.spread
    centre = components.mean * spread + (0 if transform.centre is None else transform.centre)
    scaled = Components(np.zeros(len(centre)), components.axes * (gains / gains[0])[:, np.newaxis], variances)
    transform = replace(transform, centre=centre, spread=spread * unit, components=scaled)
    return Weighed(transform, float(unit), weight, bool(excess > 0))


def side_by_side(transforms: list[Transform], widths: list[int]) -> Transform:
    """The views' last steps as one, for a table of all their normalised features, of which each has `widths`."""
    starts = np.cumsum([0, *widths])
    kept = [start + each.used(width) for each, start, width in zip(transforms, starts, widths, strict=False)]
    parts = [each.components for each in transforms if each.components]
    axes = np.zeros((sum(len(part.axes) for part in parts), sum(map(len, kept))))
    row = column = 0
    for part in parts:
        height, width = part.axes.shape
        axes[row : row + height, column : column + width] = part.axes
        row, column = row + height, column + width
    variances = np.concatenate([part.explained for part in parts])
    return Transform(
        kept=np.concatenate(kept),
        centre=np.concatenate([each.centre for each in transforms if each.centre is not None]),
        spread=np.concatenate([each.spread for each in transforms if each.spread is not None]),
        components=Components(np.zeros(column), axes, variances / variances.sum()),
    )


@dataclass(frozen=True)
class Block:
    """One view's features of the items that have it."""

    items: Ints
    """Their positions among all the items."""
    features: Floats
    components: Components

    def scores(self, n_items: int) -> Floats:
        """(all items, components), with 0, which is the mean, for an item that lacks the view."""
        scores = np.zeros((n_items, len(self.components.axes)))
        scores[self.items] = self.components.project(self.features)
        return scores

    def lacking(self, n_items: int) -> Flags:
        lacking = np.ones(n_items, np.bool_)
        lacking[self.items] = False
        return lacking


def completed(blocks: list[Block], n_items: int, known: list[Block] | None = None) -> Floats:
    """All the views' features side by side. An item takes a view that it lacks from its neighbours in the others.

    Parameters
    ----------
    blocks, n_items
        The items, view by view.
    known
        The items that the neighbours are taken from; by default the same.

    Returns
    -------
    Floats
        (items, the features of all views).
    """
    donors = known or blocks

    def mean_of_neighbours(view: int, items: Ints) -> Floats:
        nearest = _neighbours(blocks, n_items, items, donors, view)
        return np.asarray(sum(donors[view].features[rows] for rows in nearest.T) / nearest.shape[1])

    return _filled(blocks, n_items, mean_of_neighbours)


def completed_at_random(blocks: list[Block], n_items: int, rng: np.random.Generator) -> Floats:
    """As `completed`, for a test of clusters, which would take items that share their neighbours for a group.

    A view that an item lacks is drawn as from one normal cloud: its ridge regression on the other views, plus normal
    noise with the covariance of the residuals. That can blur clusters, but cannot make any.
    """
    scores = [block.scores(n_items) for block in blocks]

    def drawn(view: int, items: Ints) -> Floats:
        rows = spread_over(len(blocks[view].items), _MOST_DONORS)
        others = np.hstack(scores[:view] + scores[view + 1 :])
        others -= others[blocks[view].items].mean(axis=0)
        predictors, features = others[blocks[view].items[rows]], blocks[view].features[rows]
        products = predictors.T @ predictors
        products += _RIDGE * (np.trace(products) or 1) * np.eye(len(products))
        slopes = np.linalg.solve(products, predictors.T @ features)
        residuals = (features - predictors @ slopes) / np.sqrt(len(rows))
        return np.asarray(others[items] @ slopes + rng.standard_normal((len(items), len(rows))) @ residuals)

    return _filled(blocks, n_items, drawn)


def _filled(blocks: list[Block], n_items: int, fill: Callable[[int, Ints], Floats]) -> Floats:
    """The blocks side by side, with `fill(view, items)` for the items that lack a view."""
    columns = []
    for view, block in enumerate(blocks):
        features = np.empty((n_items, block.features.shape[1]))
        features[block.items] = block.features
        if len(lacking := np.flatnonzero(block.lacking(n_items))):
            features[lacking] = fill(view, lacking)
        columns.append(features)
    return np.hstack(columns)


def _neighbours(blocks: list[Block], n_items: int, items: Ints, known: list[Block], view: int) -> Ints:
    """For each of `items`, the rows of `known[view]` that are nearest in the views that the item has.

    Where the other item lacks one of those, the expected squared distance counts.
    """
    from scipy.spatial.distance import cdist

    n_known = 1 + max(int(block.items.max()) for block in known)
    rows = spread_over(len(known[view].items), _MOST_DONORS)
    donors = known[view].items[rows]
    compared = []
    for block, other in zip(blocks, known, strict=True):
        expected = other.lacking(n_known)[donors] * other.components.explained.sum()
        compared.append((~block.lacking(n_items), block.scores(n_items), other.scores(n_known)[donors], expected))

    def nearest(start: int, stop: int) -> Ints:
        some, squares = items[start:stop], np.zeros((stop - start, len(donors)))
        for present, scores, of_donors, expected in compared:
            squares[present[some]] += cdist(scores[some[present[some]]], of_donors, "sqeuclidean") + expected
        return rows[np.argsort(squares, axis=1, kind="stable")[:, :NEIGHBOURS]]

    return np.concatenate(in_blocks(nearest, len(items), 256))
