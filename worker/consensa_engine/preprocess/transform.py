"""Preprocessing, fitted on one table and repeatable on new items."""

from dataclasses import dataclass, replace

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.numeric.moments import moments
from consensa_engine.numeric.pca import Components, principal_components
from consensa_engine.preprocess.knn_impute import Donors
from consensa_engine.preprocess.mixed_units import has_mixed_units
from consensa_engine.runtime.threads import in_blocks


@dataclass(frozen=True)
class Steps:
    """What to do, in this order."""

    log2: bool = False
    impute: str = "median"
    neighbours: int = 5
    top_features: int | None = None
    scale: str = "none"
    pca: int | None = None


@dataclass(frozen=True)
class Transform:
    """The fitted steps. A step that is not taken is None."""

    log_floor: float | None = None
    log_offset: float = 0.0
    """With a floor, each value becomes log2(max(x, floor) + offset)."""
    fill: Floats | None = None
    """Each feature's stand-in for a missing value, where the fitted table had any."""
    kept: Ints | None = None
    centre: Floats | None = None
    spread: Floats | None = None
    components: Components | None = None
    donors: Donors | None = None
    """The fitted items, whose nearest fill a missing value before `fill` does."""

    @property
    def scale(self) -> str:
        return "zscore" if self.spread is not None else "none" if self.centre is None else "center"

    @property
    def logarithm(self) -> "Transform":
        """The first step alone."""
        return Transform(self.log_floor, self.log_offset)

    @property
    def before_pca(self) -> "Transform":
        return replace(self, components=None)

    def used(self, n_features: int) -> Ints:
        """The positions of the features that are kept."""
        return np.arange(n_features) if self.kept is None else self.kept

    def used_names(self, features: list[str]) -> list[str]:
        return [features[position] for position in self.used(len(features)).tolist()]

    def apply(self, values: Floats) -> Floats:
        """(items, all features) to points. `values` is not changed, but may be what is returned."""
        if self.log_floor is not None:
            values = np.log2(np.maximum(values, self.log_floor) + self.log_offset)
        if self.donors is not None:
            values = self.donors.fill(values, self.used(values.shape[1]))
        if self.fill is not None:
            values = np.where(np.isnan(values), self.fill, values)
        if self.kept is not None:
            values = values.take(self.kept, axis=1)
        if self.centre is not None:
            values = values - self.centre
            if self.spread is not None:
                values /= self.spread
        return values if self.components is None else self.components.project(values)

    def with_stand_ins(self, values: Floats, impute: str, neighbours: int) -> "Transform":
        """Able to fill missing values from `values`, the fitted table, even if that had none.

        Under drop and pairwise a new item's gaps take the median. A feature with no value at all takes 0.
        """
        if self.fill is not None:
            return self
        values = self.logarithm.apply(values)
        fill = moments(values)[0] if impute == "mean" else np.nan_to_num(medians(values))
        if impute != "knn":
            return replace(self, fill=fill)
        filled = Transform(fill=fill).apply(values)
        _, spread = moments(filled)
        units = np.where(spread > 0, spread, np.inf)
        if not has_mixed_units(filled):
            units = np.full(len(fill), spread.max() or 1)
        return replace(self, fill=fill, donors=Donors(values, 1 / units, neighbours))


def fit_transform(values: Floats, steps: Steps) -> tuple[Transform, Floats]:
    """Fit the steps to a table with NaN for missing values, and return them with its points.

    A feature with no value is left out; under `impute` drop, so is any that lacks one. Under pairwise the points
    are filled with medians, but are scaled by the mean and deviation of the known values.
    """
    fitted, missing = _logarithm(values) if steps.log2 else Transform(), None
    if np.isnan(values.min()):
        missing = np.isnan(values)
        dropped = missing.any(axis=0) if steps.impute == "drop" else missing.all(axis=0)
        fitted = fitted.with_stand_ins(values, steps.impute, steps.neighbours)
        fitted = replace(fitted, kept=np.flatnonzero(~dropped) if dropped.any() else None)
    values = fitted.apply(values)
    scale = steps.scale if steps.scale != "auto" else "zscore" if has_mixed_units(values) else "none"
    if steps.top_features is not None and steps.top_features < values.shape[1]:
        top = most_variable(values, steps.top_features)
        fitted = replace(fitted, kept=top if fitted.kept is None else fitted.kept[top])
        values = values.take(top, axis=1)
    if scale != "none":
        known = values
        if missing is not None and steps.impute == "pairwise":
            known = np.where(missing if fitted.kept is None else missing[:, fitted.kept], np.nan, values)
        centre, spread = moments(known)
        fitted = replace(fitted, centre=centre, spread=np.where(spread > 0, spread, 1) if scale == "zscore" else None)
        values = Transform(centre=centre, spread=fitted.spread).apply(values)
    if steps.pca is not None:
        components = principal_components(values, steps.pca)
        fitted, values = replace(fitted, components=components), components.project(values)
    return fitted, values


def _logarithm(values: Floats) -> Transform:
    """Plain for positive values, log2(x + 1) for counts with zeros, and floored at 1 where some are negative."""
    least = float(np.nanmin(values))
    return Transform(log_floor=1.0 if least < 0 else least, log_offset=float(least == 0))


def medians(values: Floats) -> Floats:
    """Each column's median, leaving out NaN."""

    def block(start: int, stop: int) -> Floats:
        ordered = np.array(values[:, start:stop].T, order="C")
        ordered.sort(axis=1)
        known, rows = len(values) - np.isnan(ordered).sum(axis=1), np.arange(stop - start)
        return np.asarray((ordered[rows, (known - 1) // 2] + ordered[rows, known // 2]) / 2)

    return np.concatenate(in_blocks(block, values.shape[1], 8 + 2**17 // len(values)))


def most_variable(values: Floats, count: int) -> Ints:
    """The columns with the largest median absolute deviation, ascending. Ties go by mean deviation."""
    distance = np.abs(values - medians(values))
    return np.sort(np.lexsort((-distance.mean(axis=0), -medians(distance)))[:count])
