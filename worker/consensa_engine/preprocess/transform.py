"""Fitted preprocessing. It treats each item by itself, so a new item's result depends on no other new item."""

from dataclasses import dataclass, replace

import numpy as np

from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.numeric.medians import medians
from consensa_engine.numeric.moments import moments
from consensa_engine.numeric.pca import Components
from consensa_engine.preprocess.combat import ComBat
from consensa_engine.preprocess.depth import Depth, Offset
from consensa_engine.preprocess.knn_impute import Donors
from consensa_engine.preprocess.mixed_units import has_mixed_units


@dataclass(frozen=True)
class FeatureLogs:
    """Replaces some features by log2(max(x, floor)), each with a floor of its own."""

    features: Ints
    floors: Floats

    def apply(self, values: Floats) -> Floats:
        """A copy of the values, with those features on a log scale."""
        values = values.copy()
        values[:, self.features] = np.log2(np.maximum(values[:, self.features], self.floors))
        return values


@dataclass(frozen=True)
class Transform:
    """The fitted steps, which `apply` takes in order. A step that is not taken is None."""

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
    depth: Depth | None = None
    feature_logs: FeatureLogs | None = None
    offset: Offset | None = None
    combat: ComBat | None = None
    """It knows the fitted items' batches. For other items, see `ComBat.for_items`."""

    @property
    def scale(self) -> str:
        return "zscore" if self.spread is not None else "none" if self.centre is None else "center"

    @property
    def normalisation(self) -> "Transform":
        """The first steps alone, which keep every feature and every gap: depth, logarithms, offsets and batches."""
        return replace(self, fill=None, kept=None, centre=None, spread=None, components=None, donors=None)

    @property
    def before_pca(self) -> "Transform":
        return replace(self, components=None)

    @property
    def is_identity(self) -> bool:
        """Whether `apply` leaves a table without missing values as it is."""
        steps = self.depth, self.log_floor, self.feature_logs, self.offset, self.kept, self.centre, self.components
        return all(step is None for step in (*steps, self.combat))

    def used(self, n_features: int) -> Ints:
        """The positions of the features that are kept."""
        return np.arange(n_features) if self.kept is None else self.kept

    def used_names(self, features: list[str]) -> list[str]:
        return [features[position] for position in self.used(len(features)).tolist()]

    def floored(self, values: Floats) -> Flags:
        """The values that lie below the floor of the logarithm, and so are raised to it."""
        corrected = values if self.depth is None else self.depth.apply(values)
        return corrected < (-np.inf if self.log_floor is None else self.log_floor)

    def apply(self, values: Floats) -> Floats:
        """(items, all features) to points. `values` is not changed, but may be what is returned."""
        if self.depth is not None:
            values = self.depth.apply(values)
        if self.log_floor is not None:
            values = np.maximum(values, self.log_floor)
            values += self.log_offset
            np.log2(values, out=values)
        if self.feature_logs is not None:
            values = self.feature_logs.apply(values)
        if self.offset is not None:
            values = self.offset.apply(values)
        if self.combat is not None:
            values = self.combat.apply(values)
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
        values = self.normalisation.apply(values)
        fill = moments(values)[0] if impute == "mean" else np.nan_to_num(medians(values))
        if impute != "knn":
            return replace(self, fill=fill)
        filled = Transform(fill=fill).apply(values)
        _, spread = moments(filled)
        units = np.where(spread > 0, spread, np.inf)
        if not has_mixed_units(filled):
            units = np.full(len(fill), spread.max() or 1)
        return replace(self, fill=fill, donors=Donors(values, 1 / units, neighbours))
