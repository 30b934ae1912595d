"""The steps that prepare a table for clustering, and the record of what they did."""

from typing import Literal

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from consensa.datasets import Dataset
from consensa.errors import InvalidInput
from consensa.spec import Parameters
from consensa.wording import counted, listing


class Preprocess(Parameters):
    """Applied in the order of the fields."""

    log2: bool = Field(
        False, description="Take log2. With zeros it is log2(x + 1); with negatives, values below 1 become 1."
    )
    impute: Literal["median", "mean", "knn", "drop", "pairwise", "none"] = Field(
        "median",
        description="Fill a missing value with its feature's median or mean, or from the nearest items (knn); drop "
        "the features that have one; compare each pair of items on the features both have; or refuse (none).",
    )
    neighbours: int = Field(5, ge=1, le=1000, description="For knn: how many items fill a value.")
    min_overlap: int | None = Field(
        None, ge=1, description="For pairwise: the fewest features a pair must share; by default a quarter, or 3."
    )
    top_features: int | None = Field(
        None, ge=1, description="Keep this many features, those with the largest median absolute deviation."
    )
    scale: Literal["auto", "none", "center", "zscore"] = Field(
        "auto", description="Scale each feature. auto z-scores mixed units, but not wide tables in one unit."
    )
    pca: int | None = Field(None, ge=1, description="Keep this many principal components.")

    @property
    def changes_values(self) -> bool:
        return self.log2 or self.pca is not None or self.scale in ("center", "zscore")

    def check(self, dataset: Dataset, on_distances: bool = False) -> None:
        """Refuse steps that this dataset cannot take. `on_distances`: the job clusters by one distance matrix alone."""
        facts = dataset.facts
        if dataset.type == "distances" and (self.changes_values or self.top_features):
            raise InvalidInput("invalid_parameter", "`preprocess` works on features; distances have none.")
        if not self.log2 and (largest := max(facts.maximum or 0, -(facts.minimum or 0))) > 1e300:
            raise InvalidInput(
                "values_too_large",
                f"Values reach ±{largest:g}, too large to add up. If that marks a missing value, leave the cell empty.",
            )
        if facts.n_missing:
            self._check_missing(dataset, on_distances)
        if self.log2 and (facts.minimum or 0) < 0 and (facts.maximum or 0) < 50:
            raise InvalidInput(
                "invalid_parameter",
                f"The values run from {facts.minimum:g} to {facts.maximum:g}, so they seem to be on a log "
                "scale already. Turn `preprocess.log2` off.",
            )
        most = min(dataset.n_items, self.features_before_pca(dataset))
        if self.pca is not None and self.pca > most:
            raise InvalidInput(
                "invalid_parameter", f"`preprocess.pca` is {self.pca}, but this table has {counted(most, 'component')}."
            )

    def _check_missing(self, dataset: Dataset, on_distances: bool) -> None:
        facts = dataset.facts
        where = (
            f"{counted(facts.n_missing, 'value is', 'values are')} missing, in items {listing(facts.incomplete_items)}"
        )
        if self.impute == "none":
            choices = "Choose median, mean, knn, drop or pairwise."
            raise InvalidInput("missing_values", f"{where}, and `preprocess.impute` is none. {choices}")
        if facts.empty_items:
            raise InvalidInput(
                "missing_values",
                f"Items {listing(facts.empty_items)} have no values, so `preprocess.impute` has nothing to go by. "
                "Remove them.",
            )
        if not self.features_before_pca(dataset):
            raise InvalidInput("missing_values", f"{where}, and `preprocess.impute` drop would leave no feature.")
        if self.impute == "pairwise" and (self.pca or not on_distances):
            raise InvalidInput(
                "invalid_parameter",
                "`preprocess.impute` pairwise gives distances but no coordinates. It serves `consensus` and `cluster` "
                "without `pca`, `feature_fraction`, k-means or Gaussian mixtures. Choose knn or median.",
            )
        if self.impute == "pairwise" and (self.min_overlap or 0) > (width := self.features_before_pca(dataset)):
            raise InvalidInput("invalid_parameter", f"`preprocess.min_overlap` is more than the {width:,} features.")

    def features_before_pca(self, dataset: Dataset) -> int:
        usable = dataset.n_features - len(dataset.facts.empty_features)
        if self.impute == "drop" and dataset.facts.n_complete_features is not None:
            usable = dataset.facts.n_complete_features
        return min(self.top_features or usable, usable)

    def width(self, dataset: Dataset) -> int:
        """The features that are left after every step."""
        return self.pca or self.features_before_pca(dataset)

    def seconds(self, dataset: Dataset) -> float:
        """The time that missing values take on one core. Only knn and pairwise compare items, which is not quick."""
        n, missing = dataset.n_items, dataset.facts.n_missing
        compared = {"knn": min(n, missing), "pairwise": n * bool(missing)}.get(self.impute, 0)
        return 1e-9 * compared * n * dataset.n_features

    def overlap(self, n_features: int) -> int:
        """The fewest features that a pair must share."""
        return self.min_overlap or min(n_features, max(3, n_features // 4))


class Preprocessed(BaseModel):
    """What the steps did."""

    n_features: int = Field(description="Features that went into the clustering.")
    scale: Literal["none", "center", "zscore"] = Field(description="The scaling used; auto's choice.")
    imputed: int = Field(0, description="Missing values that were filled.")
    steps: list[str] = Field([], description="Each step taken, in words.")
    repairs: SkipJsonSchema[list[str]] = Field([], exclude=True)
    """The steps that made up for a fault in the data. A running job repeats them as warnings; they are not stored."""
