"""Fitting the preprocessing steps to a table."""

from dataclasses import dataclass, replace

import numpy as np

from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.numeric.moments import moments
from consensa_engine.numeric.pca import principal_components
from consensa_engine.numeric.spacing import spread_over
from consensa_engine.preprocess.combat import fit_combat
from consensa_engine.preprocess.depth import Offset, fit_depth
from consensa_engine.preprocess.mixed_units import has_mixed_units
from consensa_engine.preprocess.rare_axes import with_rare_axes
from consensa_engine.preprocess.selection import eligible_features, most_variable, scarce_features
from consensa_engine.preprocess.transform import FeatureLogs, Transform


@dataclass(frozen=True)
class Steps:
    """What to do, in this order."""

    normalize: str = "none"
    """`median_ratio`, `tmm` and `total` come before the logarithm; `clr` and `median` after it."""
    log2: bool = False
    softened: bool = False
    """Add the median of the positive values before the logarithm, so that noise near 0 is not magnified."""
    logged_features: Ints | None = None
    centre_items: bool = False
    """Take away each item's mean difference from the average item."""
    batches: list[str] | None = None
    """Each item's batch, if their effect is to be removed."""
    impute: str = "median"
    neighbours: int = 5
    listed: Ints | None = None
    """Keep only these features, once the steps above have seen them all."""
    drop_scarce: bool = False
    """Leave out the features that are missing in most items, or barely measured."""
    top_features: int | None = None
    by_variance: bool = False
    """Rank the features by variance, and not by median absolute deviation."""
    scale: str = "none"
    pca: int | None = None
    rare_axes: bool = False
    """Add an axis for each small group that the principal components miss."""
    from_zero: bool = False
    """Keep the values from 0 up: a logarithm leaves 0 at 0, scaling does not centre, and ComBat stops at 0."""


@dataclass(frozen=True)
class Fitted:
    """The transform, and what it makes of the table that it was fitted to."""

    transform: Transform
    features: Floats
    """After every step but the principal components."""
    points: Floats
    scarce: int = 0
    """How many features `drop_scarce` left out."""
    size_factors: Floats | None = None


def fit_transform(values: Floats, steps: Steps) -> Fitted:
    """Fit the steps to a table of (items, features), with NaN for a missing value.

    A feature with no value is left out; under `impute` drop, so is any that lacks one. Under pairwise the points
    are filled with medians, but are scaled by the mean and deviation of the known values.

    Examples
    --------
    >>> fitted = fit_transform(np.array([[1.0, 4], [4, 64]]), Steps(log2=True, scale="center"))
    >>> fitted.points
    array([[-1., -2.],
           [ 1.,  2.]])
    >>> fitted.transform.apply(np.array([[8.0, 16]]))
    array([[2., 0.]])
    """
    missing = np.isnan(values) if np.isnan(values.min()) else None
    kept, n_scarce = _eligible(values, missing, steps)
    depth = size_factors = None
    if steps.normalize in ("median_ratio", "tmm", "total"):
        depth = fit_depth(values, steps.normalize)
        size_factors = depth.size_factors(values)
        values = values / size_factors[:, np.newaxis]
    logarithms, values = _logged_and_centred(values, steps)
    if steps.batches is not None:
        combat = replace(fit_combat(values, steps.batches), floor=0.0 if steps.from_zero else None)
        logarithms, values = replace(logarithms, combat=combat), combat.apply(values)
    rest = Transform(kept=kept if len(kept) < values.shape[1] else None)
    if missing is not None:
        rest = rest.with_stand_ins(values, steps.impute, steps.neighbours)
    values = rest.apply(values)
    fitted = replace(logarithms, depth=depth, kept=rest.kept, fill=rest.fill, donors=rest.donors)

    scale = steps.scale
    if scale == "auto":
        scale = "zscore" if has_mixed_units(values) else "none"
    if steps.top_features is not None and steps.top_features < values.shape[1]:
        top = most_variable(values, steps.top_features, steps.by_variance)
        fitted = replace(fitted, kept=top if fitted.kept is None else fitted.kept[top])
        values = values.take(top, axis=1)
    if scale != "none":
        known = values
        if missing is not None and steps.impute == "pairwise":
            known = np.where(missing[:, fitted.used(missing.shape[1])], np.nan, values)
        centre, spread = moments(known)
        if steps.from_zero:
            centre[:] = 0
        fitted = replace(fitted, centre=centre, spread=np.where(spread > 0, spread, 1) if scale == "zscore" else None)
        values = Transform(centre=centre, spread=fitted.spread).apply(values)
    points = values
    if steps.pca is not None:
        components = principal_components(values, min(steps.pca, values.shape[1]))
        if steps.rare_axes:
            components = with_rare_axes(components, values.__getitem__, len(values), size_factors)
        fitted, points = replace(fitted, components=components), components.project(values)
    return Fitted(fitted, values, points, n_scarce, size_factors)


def fit_logarithm(values: Floats, steps: Steps) -> Transform:
    """The logarithm that the steps take of values which are corrected for depth, or no step."""
    if steps.normalize == "clr":
        return _logarithm_of_parts(values)
    if not steps.log2:
        return Transform()
    if steps.from_zero:
        return Transform(log_floor=0.0, log_offset=1.0)
    return _softened_logarithm(values) if steps.softened else _logarithm(values)


def softening_items(n_items: int, n_features: int) -> Ints:
    """The items whose values settle what a softened logarithm adds."""
    return spread_over(n_items, max(2**17 // n_features, 8))


def _eligible(values: Floats, missing: Flags | None, steps: Steps) -> tuple[Ints, int]:
    """The `eligible_features` among those whose gaps, if they have any, can be filled."""
    dropped = np.zeros(values.shape[1], np.bool_)
    if missing is not None:
        dropped |= missing.any(axis=0) if steps.impute == "drop" else missing.all(axis=0)
    return eligible_features(~dropped, steps.listed, scarce_features(values, missing) if steps.drop_scarce else None)


def _logged_and_centred(values: Floats, steps: Steps) -> tuple[Transform, Floats]:
    """The logarithms and the offsets, and the values after them."""
    feature_logs = offset = None
    method, logarithm = steps.normalize, fit_logarithm(values, steps)
    values = logarithm.apply(values)
    if steps.logged_features is not None:
        columns = values[:, steps.logged_features]
        feature_logs = FeatureLogs(steps.logged_features, np.where(columns > 0, columns, np.inf).min(axis=0) / 2)
        values = feature_logs.apply(values)
    if method in ("clr", "median"):
        offset = Offset(np.zeros(values.shape[1]), by_median=method == "median")
    elif steps.centre_items:
        offset = Offset(moments(values)[0])
    if offset is not None:
        values = offset.apply(values)
    return replace(logarithm, feature_logs=feature_logs, offset=offset), values


def _logarithm(values: Floats) -> Transform:
    """Plain for positive values, log2(x + 1) for counts with zeros, and floored at 1 where some are negative."""
    least = float(np.nanmin(values))
    return Transform(log_floor=1.0 if least < 0 else least, log_offset=float(least == 0))


def _logarithm_of_parts(values: Floats) -> Transform:
    """For the centred log-ratio. Zeros have the least positive value added to all, which in counts is 1."""
    positive = values[values > 0]
    if np.nanmin(values) > 0 or not positive.size:
        return _logarithm(values)
    return Transform(log_floor=0.0, log_offset=float(positive.min()))


def _softened_logarithm(values: Floats) -> Transform:
    some = values[softening_items(*values.shape)]
    positive = some[some > 0]
    return Transform(log_floor=0.0, log_offset=float(f"{np.median(positive):.2g}") if positive.size else 1.0)
