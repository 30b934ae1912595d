"""The steps that prepare a table for clustering, and the record of what they did."""

from typing import Literal

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from consensa.datasets import Dataset
from consensa.errors import InvalidInput
from consensa.schemas.sparse import is_large_sparse
from consensa.spec import Parameters
from consensa.wording import counted, listing
from consensa.working_sizes import COMPONENTS, TOP_FEATURES, WIDE


class Preprocess(Parameters):
    """How a table is prepared. A step that you name always wins; those left unset follow from the data."""

    auto: bool = Field(
        True,
        description="Recognise what the table holds, and correct for depth and take the logarithm if it calls for "
        "that. With false, only the steps named are taken.",
    )
    reduce: bool | None = Field(
        None,
        description="With `auto`: also even out skewed features and centre the items, and bring a table of "
        f"{WIDE} features or more down to {COMPONENTS} components of its {TOP_FEATURES:,} most variable. By default "
        "only in a `consensus` that names no `algorithm`, `linkage`, `metric` or `feature_fraction`.",
    )
    normalize: Literal["median_ratio", "tmm", "total", "clr", "median", "none"] | None = Field(
        None,
        description="Correct each item for its depth or loading: by DESeq2's median of ratios, edgeR's TMM, its "
        "total, the centred log-ratio, or by subtracting its median after any logarithm.",
    )
    log2: bool | None = Field(
        None, description="Take log2. With zeros it is log2(x + 1); with negatives, values below 1 become 1."
    )
    batch: str | None = Field(
        None,
        min_length=1,
        max_length=255,
        description="The annotation column whose effect is removed, by ComBat, after depth and logarithm. It is in "
        "the dataset or in `annotations`.",
    )
    impute: Literal["median", "mean", "knn", "drop", "pairwise", "none"] | None = Field(
        None,
        description="Fill a missing value with its feature's median or mean, or from the nearest items (knn); drop "
        "the features that have one; compare each pair of items on the features both have; or refuse (none). "
        "By default the median, or knn where `consensus` reduces a narrow table.",
    )
    neighbours: int = Field(5, ge=1, le=1000, description="For knn: how many items fill a value.")
    min_overlap: int | None = Field(
        None, ge=1, description="For pairwise: the fewest features a pair must share; by default a quarter, or 3."
    )
    top_features: int | None = Field(
        None, ge=1, description="Keep this many features, those with the largest median absolute deviation."
    )
    scale: Literal["auto", "none", "center", "zscore"] | None = Field(
        None,
        description="Scale each feature. auto z-scores mixed units, but not wide tables in one unit; it is the "
        "default unless `auto` is false.",
    )
    pca: int | None = Field(None, ge=1, description="Keep this many principal components.")

    @property
    def changes_values(self) -> bool:
        """Whether a step is named that does so."""
        return self.normalizes or bool(self.log2) or self.pca is not None or self.scale in ("center", "zscore")

    @property
    def normalizes(self) -> bool:
        """Whether a correction for depth is named."""
        return self.normalize not in (None, "none")

    @property
    def scales_mixed_units(self) -> bool:
        """Whether the data decide on z-scores."""
        return self.scale == "auto" or (self.scale is None and self.auto)

    def reduces(self, dataset: Dataset) -> bool:
        """Whether this table is brought down to principal components without `pca` being named."""
        return bool(self.reduce) and self.pca is None and dataset.type == "table" and dataset.n_features >= WIDE

    def keeps_sparse(self, dataset: Dataset) -> bool:
        """Whether this table is large and sparse, and its features can be chosen before any are made dense."""
        chooses_features = self.reduce or self.top_features
        return is_large_sparse(dataset) and bool(chooses_features) and self.normalize not in ("tmm", "median")

    def check(self, dataset: Dataset, on_distances: bool = False) -> None:
        """Refuse steps that this dataset cannot take. `on_distances`: the job clusters by one distance matrix alone."""
        facts = dataset.facts
        if dataset.type == "distances" and (self.changes_values or self.top_features):
            raise InvalidInput("invalid_parameter", "`preprocess` works on features; distances have none.")
        if self.batch and dataset.type != "table":
            raise InvalidInput("invalid_parameter", f"`preprocess.batch` is for a table, not for {dataset.type}.")
        if not self.log2 and (largest := max(facts.maximum or 0, -(facts.minimum or 0))) > 1e300:
            raise InvalidInput(
                "values_too_large",
                f"Values reach ±{largest:g}, too large to add up. If that marks a missing value, leave the cell empty.",
            )
        self._check_automatic(dataset)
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

    def _check_automatic(self, dataset: Dataset) -> None:
        if self.reduce and not (self.auto and dataset.type == "table" and self.impute != "pairwise"):
            raise InvalidInput(
                "invalid_parameter", "`preprocess.reduce` needs a table, `auto`, and an `impute` other than pairwise."
            )
        least, most = dataset.facts.minimum or 0, dataset.facts.maximum or 0
        if self.normalizes and self.normalize != "median" and least < 0 and most < 50:
            raise InvalidInput(
                "invalid_parameter",
                f"`preprocess.normalize` {self.normalize} is for counts and intensities, but the values run from "
                f"{least:g} to {most:g}. For logarithms, choose median.",
            )

    def _check_missing(self, dataset: Dataset, on_distances: bool) -> None:
        facts = dataset.facts
        where = (
            f"{counted(facts.n_missing, 'value is', 'values are')} missing, in items {listing(facts.incomplete_items)}"
        )
        if self.impute == "none":
            choices = "Choose median, mean, knn, drop or pairwise."
            raise InvalidInput(
                "missing_values", f"{where}, and `preprocess.impute` is none. {choices}", ids=facts.incomplete_items
            )
        if facts.empty_items:
            raise InvalidInput(
                "missing_values",
                f"Items {listing(facts.empty_items)} have no values, so `preprocess.impute` has nothing to go by. "
                "Remove them.",
                ids=facts.empty_items,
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
        automatic = TOP_FEATURES if self.reduce and dataset.n_features >= WIDE else usable
        return min(self.top_features or automatic, usable)

    def width(self, dataset: Dataset) -> int:
        """The features that are left after every step."""
        return COMPONENTS if self.reduces(dataset) else self.pca or self.features_before_pca(dataset)

    def seconds(self, dataset: Dataset) -> float:
        """The time that the steps take on one core. knn and pairwise compare items, which is not quick."""
        n, missing = dataset.n_items, dataset.facts.n_missing
        compared = {"knn": min(n, missing), "pairwise": n * bool(missing)}.get(self.impute or "median", 0)
        width = self.features_before_pca(dataset)
        components = 1e-10 * n * width * min(n, width) if self.pca or self.reduces(dataset) else 0
        if self.keeps_sparse(dataset):
            by_deviation = 3e-8 * n * dataset.n_features if self.top_features else 0
            return 2e-8 * dataset.facts.counts["nonzero"] + by_deviation + components / 2
        return (2e-8 * self.auto + 1e-9 * compared) * n * dataset.n_features + components

    def overlap(self, n_features: int) -> int:
        """The fewest features that a pair must share."""
        return self.min_overlap or min(n_features, max(3, n_features // 4))


class BatchCorrection(BaseModel):
    """What `batch` removed."""

    column: str
    sizes: dict[str, int] = Field(description="The items in each batch.")
    variance_before: float = Field(description="The share of the used features' variance that lay between batches.")
    variance_after: float
    confounded: dict[str, float] = Field({}, description="Cramér's V, for each known class that follows the batches.")


class MixedColumn(BaseModel):
    """A column that went into Gower's distance."""

    name: str
    type: Literal["number", "ordered", "category"]
    levels: list[str] = Field(description="Of a category, or of an ordered grade from the lowest up.")


class Preprocessed(BaseModel):
    """What the steps did."""

    n_features: int = Field(description="Features that went into the clustering.")
    scale: Literal["none", "center", "zscore"] = Field(description="The scaling used; auto's choice.")
    imputed: int = Field(0, description="Missing values that were filled.")
    steps: list[str] = Field([], description="Each step taken, in words.")
    recognised: str | None = Field(
        None, description="What a table seemed to hold, such as counts; null without `auto`."
    )
    summary: str | None = Field(None, description="That and the steps, in one sentence.")
    features: list[str] = Field([], description="The features of a table that were used, before any components.")
    batch: BatchCorrection | None = None
    columns: list[MixedColumn] = Field([], description="Under `metric` gower: how each column was compared.")
    repairs: SkipJsonSchema[list[str]] = Field([], exclude=True)
    """The steps that made up for a fault in the data. A running job repeats them as warnings; they are not stored."""
