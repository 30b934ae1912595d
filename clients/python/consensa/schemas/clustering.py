"""Parameters and checks shared by the kinds that cluster the items of one dataset."""

from collections.abc import Sequence
from typing import Self

from pydantic import Field

from consensa.datasets import Dataset
from consensa.errors import InvalidInput
from consensa.preprocess import Preprocess, Preprocessed
from consensa.schemas.comparisons import COMPARISON
from consensa.schemas.compounds import Compounds, activity_column
from consensa.schemas.genes import is_tall
from consensa.schemas.sparse import sparse_bytes
from consensa.spec import Inputs, Result, ResultT, Spec, upload_as
from consensa.vocabulary import Fingerprint, Id, Metric
from consensa.wording import listing

DEFAULT_FINGERPRINT: Fingerprint = "ecfp4"
DEFAULT_BITS = 1024

CLUSTERING_KINDS = ("cluster", "consensus", "explore", "ensemble", "linkage_grid")
"""Those whose clusters other jobs can build on."""


class ItemsSpec(Spec[ResultT]):
    """A job on the items of a table, a distance matrix or a set of molecules."""

    dataset: Id = Field(
        description="The id of a table, distances or molecules.",
        json_schema_extra=upload_as("table", "distances", "molecules"),
    )
    metric: Metric | None = Field(
        None, description="The distance between items: euclidean by default, jaccard for molecules."
    )
    preprocess: Preprocess = Preprocess()
    fingerprint: Fingerprint | None = Field(None, description=f"For structures: {DEFAULT_FINGERPRINT} by default.")
    fingerprint_bits: int = Field(DEFAULT_BITS, ge=64, le=16384, description="The length of a Morgan fingerprint.")
    assay: Id | None = Field(
        None,
        description="For molecules: annotations that hold their activities by id, if the dataset does not.",
        json_schema_extra=upload_as("annotations"),
    )
    activity: str | None = Field(
        None,
        max_length=255,
        description="For molecules: the column that gives hit rates; by default one named like active or class.",
    )
    hit: str | None = Field(
        None,
        min_length=1,
        max_length=255,
        description="What in that column is a hit: a label, or a comparison such as >=7. Not needed for yes and no.",
    )

    @property
    def on_distances(self) -> bool:
        """Whether the job works on one distance matrix alone, as `impute` pairwise needs."""
        return False

    def source(self, inputs: Inputs) -> Dataset:
        """The dataset, once it is known to have the activities that are asked for."""
        dataset = inputs.dataset(self.dataset, "table", "distances", "molecules")
        if self.assay or self.activity or self.hit:
            self._check_activity(dataset, inputs.dataset(self.assay, "annotations") if self.assay else dataset)
        return dataset

    def activity_in(self, columns: list[str]) -> str | None:
        """The column to read, given those of the assay or, without one, of the dataset."""
        only = columns[0] if len(columns) == 1 and (self.assay or self.hit) else None
        return self.activity or only or activity_column(columns)

    def stays_sparse(self, dataset: Dataset) -> bool:
        return dataset.id == self.dataset and self.preprocess.keeps_sparse(dataset)

    def points_bytes(self, dataset: Dataset) -> int:
        """The memory that the prepared items take, with their working copies. Packed bits take little."""
        n, preprocess = dataset.n_items, self.preprocess
        if preprocess.keeps_sparse(dataset):
            products = 100 * min(n, preprocess.features_before_pca(dataset)) * preprocess.features_before_pca(dataset)
            return sparse_bytes(dataset) + 32 * n * preprocess.width(dataset) + products
        if dataset.type != "molecules":
            return (12 if dataset.type == "distances" else 32) * n * dataset.n_features
        width = fingerprint_length(dataset, self.fingerprint, self.fingerprint_bits)
        unpacked = self.fingerprint == "crippen" or preprocess.changes_values or preprocess.top_features
        return n * (600 + 60 * len(dataset.annotations) + (32 * width if unpacked else width // 2))

    def _check_activity(self, dataset: Dataset, holder: Dataset) -> None:
        if dataset.type != "molecules":
            raise InvalidInput(
                "invalid_parameter", f"`assay`, `activity` and `hit` are for molecules, not {dataset.type}."
            )
        if self.activity_in(holder.annotations) not in holder.annotations:
            columns = listing(holder.annotations, 20) or "none"
            raise InvalidInput("invalid_parameter", f"`activity` must name a column of {holder.filename}: {columns}.")
        if self.hit and self.hit[0] in "<>" and not COMPARISON.fullmatch(self.hit.strip()):
            raise InvalidInput("invalid_parameter", f"`hit` {self.hit!r} is no comparison like >=7 or <100.")

    def resolve_items(self, dataset: Dataset) -> Self:
        """Check the metric and the preprocessing against the dataset, and settle the metric."""
        self.preprocess.check(dataset, self.on_distances)
        molecules = dataset.type == "molecules"
        if self.fingerprint and not molecules:
            raise InvalidInput("invalid_parameter", f"`fingerprint` is for molecules, not for {dataset.type}.")
        if self.fingerprint and not has_structures(dataset):
            raise InvalidInput("invalid_parameter", "The dataset holds ready fingerprints, so leave `fingerprint` out.")
        if dataset.type == "distances":
            if self.metric:
                raise InvalidInput("invalid_parameter", "The dataset holds distances, so leave `metric` out.")
            return self
        metric = self.metric or ("jaccard" if molecules else "euclidean")
        check_metric(dataset, metric, self.preprocess)
        fingerprint = self.fingerprint or (DEFAULT_FINGERPRINT if has_structures(dataset) else None)
        return self.model_copy(update={"metric": metric, "fingerprint": fingerprint})


class ItemsResult(Result):
    """The result of clustering items. Lists with an entry for each item keep the input's order."""

    n_items: int
    preprocessing: Preprocessed
    ids: list[str]
    clusters: list[int] = Field(description="Each item's cluster, numbered from 1; -1 is noise.")
    compounds: Compounds | None = Field(None, description="For molecules: each cluster's medoid, scaffold and hits.")


def has_structures(dataset: Dataset) -> bool:
    """False for ready fingerprints, and for every type but molecules."""
    return dataset.type == "molecules" and dataset.facts.counts.get("structures", 0) > 0


def fingerprint_length(dataset: Dataset, fingerprint: Fingerprint | None, bits: int) -> int:
    """`bits`, unless this fingerprint has a length of its own. None stands for those that were uploaded."""
    return {None: dataset.n_features, "maccs": 166, "crippen": 72}.get(fingerprint, bits)


def check_metric(dataset: Dataset, metric: Metric, preprocess: Preprocess) -> None:
    """Refuse a metric that is undefined on these values."""
    facts = dataset.facts
    if metric == "jaccard" and (preprocess.pca or preprocess.scale in ("center", "zscore")):
        raise InvalidInput("invalid_parameter", "`metric` jaccard reads 0 as absent, so it takes no scaling or PCA.")
    if metric == "jaccard" and facts.minimum not in (None, 0):
        raise InvalidInput(
            "invalid_parameter",
            f"`metric` jaccard compares presence with absence (0), but the smallest value is {facts.minimum:g}.",
        )
    if metric in ("pearson", "spearman") and preprocess.width(dataset) == 1:
        raise InvalidInput("invalid_parameter", f"`metric` {metric} needs more than one feature.")
    undefined = {
        "pearson": facts.constant_items,
        "spearman": facts.constant_items,
        "cosine": facts.zero_items,
    }
    if items := undefined.get(metric):
        raise InvalidInput(
            "constant_items",
            f"Items {listing(items)} are constant, so their {metric} distance is undefined. "
            "Remove them, or choose another `metric`.",
            ids=items,
        )


def may_be_transposed(dataset: Dataset) -> bool:
    """Whether a table that was uploaded without `items` may well be genes × samples."""
    seems_genes = is_tall(dataset) or "rows_seem_genes" in dataset.facts.counts
    return dataset.type == "table" and dataset.items is None and seems_genes


def check_orientation(dataset: Dataset) -> None:
    """Ask which is meant, before a job that would be long on the rows."""
    if may_be_transposed(dataset):
        raise InvalidInput(
            "ambiguous_orientation",
            f"The table has {dataset.n_items:,} rows and {dataset.n_features:,} columns, so it may be genes × "
            "samples. Which are to be clustered? Upload it with `items=columns` (--items columns) for the "
            "columns, or `items=rows` (--items rows) for the rows.",
        )


def check_centre(dataset: Dataset, metric: str | None) -> None:
    """Refuse k-means where a cluster has no centre."""
    if dataset.type == "distances" or metric == "chebyshev":
        where = "on uploaded distances" if dataset.type == "distances" else "under the chebyshev metric"
        raise InvalidInput(
            "no_centre", f"k-means has no centre {where}. Use PAM (`algorithm` pam), whose centres are items."
        )


def distinct_items(dataset: Dataset) -> int:
    return dataset.facts.n_distinct or dataset.n_items


def default_ks(dataset: Dataset, most: int) -> list[int]:
    """From 2 to `most`, as far as the items allow; 2 at least."""
    return list(range(2, max(2, min(most, dataset.n_items - 1, distinct_items(dataset))) + 1))


def check_k(dataset: Dataset, ks: Sequence[int]) -> None:
    if max(ks) > distinct_items(dataset):
        raise InvalidInput(
            "k_too_large",
            f"`k` = {max(ks)} is larger than the number of distinct items, {distinct_items(dataset):,}.",
        )
