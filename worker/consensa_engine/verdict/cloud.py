"""The items as a cloud of points on a few principal axes, which is what the two tests look at."""

from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Flags, Floats
from consensa_engine.distances.embedding import CORRELATIONS, SQUARED_ALREADY, on_sphere
from consensa_engine.numeric.pca import double_centred, principal_components, principal_coordinates
from consensa_engine.numeric.spacing import spread_over
from consensa_engine.numeric.units import centred
from consensa_engine.preprocess.selection import most_variable
from consensa_engine.space import Space
from consensa_engine.verdict.constants import GAP_AXES, ITEMS_PER_AXIS, STRUCTURE_AXES, STRUCTURE_ITEMS
from consensa_engine.verdict.evening import at_one_depth, normal_scores, without_steps

_MOST_FEATURES = 2000


@dataclass(frozen=True)
class Cloud:
    """Both sets of points are (items, axes), centred, with the widest axis first."""

    points: Floats
    """All the items as they were measured, for the test of gaps."""
    evened: Floats | None
    """Some of the items, with each feature's skew and tails taken out, for the test of structure.

    None for bits: nothing makes them normal, and correlated ones would pass for clusters.
    """
    has_features: bool = True
    """False for uploaded distances, whose `evened` are as measured."""


def cloud_of(space: Space, depths: Floats | None, rng: np.random.Generator, fair: Flags | None = None) -> Cloud | None:
    """The cloud, or None if no points in any space have distances like these.

    Parameters
    ----------
    space
        At least six items, which are not all equal.
    depths
        If the features are counts corrected for depth, each item's size factor.
    rng
        Breaks ties.
    fair
        The items that are a random sample, if not all. The test of structure takes no others.
    """
    pool = np.arange(len(space)) if fair is None else np.flatnonzero(fair)
    some = np.sort(rng.choice(pool, min(len(pool), STRUCTURE_ITEMS), replace=False))
    axes = min(STRUCTURE_AXES, max(len(some) // ITEMS_PER_AXIS, 1))
    features = _features(space)
    if features is None:
        points = _from_distances(space)
        if points is None:
            return None
        return Cloud(points, _on_axes(points[some], axes) if space.points is None else None, has_features=False)
    centre_rows = space.metric in ("pearson", "spearman")
    bits = _are_bits(features)
    features = without_steps(features, rng)
    points = _on_axes(features, GAP_AXES, centre_rows)
    if bits:
        return Cloud(points, None)
    evened = features[some] if depths is None else at_one_depth(features[some], depths[some])
    return Cloud(points, _on_axes(normal_scores(evened, rng), axes, centre_rows))


def _features(space: Space) -> Floats | None:
    """The measured values, or None where the metric sees only whether two values are equal.

    A correlation scales each item to length 1. That folds a gradient through the origin into two poles, so it is
    done here only where all the items point nearly the same way.
    """
    if not isinstance(space.points, np.ndarray) or space.metric in ("jaccard", "hamming"):
        return None
    values = space.points
    if space.metric in CORRELATIONS:
        directions = on_sphere(values, "cosine" if space.metric == "cosine" else "pearson")
        if np.linalg.norm(directions.mean(axis=0)) > 0.9:
            values = directions
    if values.shape[1] > _MOST_FEATURES:
        values = values.take(most_variable(values, _MOST_FEATURES, by_variance=True), axis=1)
    return centred(values)[0]


def _are_bits(features: Floats) -> bool:
    some = features[:, spread_over(features.shape[1], 64)]
    return bool(((some == some.min(axis=0)) | (some == some.max(axis=0))).all())


def _from_distances(space: Space) -> Floats | None:
    """Principal coordinates of the distances or of their roots, whichever are Euclidean."""
    matrix, count = space.distances.matrix, min(GAP_AXES, len(space) - 1)
    if space.metric in SQUARED_ALREADY:
        return principal_coordinates(np.sqrt(matrix), count)[0]
    some = spread_over(len(matrix), 200)
    for candidate in (matrix, np.sqrt(matrix)):
        eigenvalues = np.linalg.eigvalsh(-double_centred(np.square(candidate[np.ix_(some, some)], dtype=np.float64)))
        if -eigenvalues[0] < eigenvalues[-1] / 4:
            return principal_coordinates(candidate, count)[0]
    return None


def _on_axes(table: Floats, count: int, centre_rows: bool = False) -> Floats:
    """The scores on the leading components, without those that have no spread."""
    if centre_rows:
        table = table - table.mean(axis=1, keepdims=True)
    components = principal_components(table, min(count, *table.shape))
    return components.project(table)[:, : max((components.explained > 1e-10).sum(), 1)]
