"""`characterize`: what sets a finished job's clusters apart."""

from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, Field

from consensa.datasets import Dataset
from consensa.errors import InvalidInput
from consensa.schemas.annotations import Mismatches, annotations_of, annotations_sentence
from consensa.schemas.meaning import COX, Cox, Enrichment, Reproduction
from consensa.schemas.sparse import is_large_sparse, sparse_bytes
from consensa.schemas.subsets import LABELLING_KINDS, batch_columns
from consensa.schemas.views import clustered_dataset
from consensa.spec import Cost, Inputs, Result, Spec, job_of, upload_as
from consensa.vocabulary import Id, K, as_list
from consensa.wording import listing

MOST_CLUSTERS = 50
"""Of more clusters than this, the largest are characterised."""


class Marker(BaseModel):
    """A feature in one cluster against all the others. Values are as uploaded, or their log2 if the job took it."""

    cluster: int
    view: str | None = Field(None, description="If the job had `views`. They take turns, and each has its own FDR.")
    feature: str
    gene: str | None = Field(None, description="Its name, if the dataset or `gene_names` gives one.")
    effect_size: float | None = Field(description="Hedges's g: the difference in means, in standard deviations.")
    auc: float | None = Field(description="The chance that a member's value is above another item's.")
    mean: float | None
    mean_others: float | None
    p_value: float | None
    fdr: float | None = Field(description="Benjamini and Hochberg's, over the cluster's features.")
    used_in_clustering: bool = Field(description="If so, its p-value is optimistic.")


class Profile(BaseModel):
    cluster: int
    size: int
    higher: int = Field(description="Markers that are higher in this cluster, at the `fdr` asked for.")
    lower: int


class Association(BaseModel):
    """One annotation against the clusters. Its lists by cluster are in the order of the result's `clusters`."""

    annotation: str
    n_items: int = Field(description="Items that have both a cluster and a value.")
    test: str
    statistic: float | None
    p_value: float
    fdr: float = Field(description="Benjamini and Hochberg's, over all the annotations tested.")
    effect_size: float | None = Field(description="From 0 to 1: Cramér's V for classes, ε² for numbers.")


class Categorical(Association):
    type: Literal["categorical"] = "categorical"
    classes: list[str]
    counts: list[list[int]] = Field(description="By cluster, then by class.")
    ari: float | None
    batch: bool = Field(description="Whether the column is taken to record a batch.")


class Numeric(Association):
    type: Literal["numeric"] = "numeric"
    quartiles: list[list[float] | None] = Field(description="By cluster: least, quartile, median, quartile, greatest.")


class Curve(BaseModel):
    """A cluster's Kaplan-Meier curve, at each time of an event or a censoring."""

    cluster: int
    n_items: int
    events: int
    expected: float = Field(description="The events expected if the clusters did not differ.")
    median: float | None = Field(description="Null if survival never falls to a half.")
    times: list[float]
    survival: list[float]
    at_risk: list[int]
    censored: list[int]


class Survival(Association):
    """`annotation` is the column of times."""

    type: Literal["survival"] = "survival"
    event_column: str
    event_values: list[str] = Field(description="The values that were read as the event.")
    curves: list[Curve]
    cox: Cox | None = Field(None, description="The hazard ratios of the clusters, with any `covariates`.")


class Untested(BaseModel):
    annotation: str
    reason: str


class CharacterizeResult(Result):
    k: int
    clusters: list[Profile]
    markers: list[Marker] = Field(description="Each cluster's strongest, the higher ones first. markers.csv has all.")
    caveat: str | None = Field(description="What the markers' p-values do not mean; null if there are no features.")
    associations: list[Categorical | Numeric | Survival] = Field(description="By rising p-value.")
    batch_effects: list[str] = Field(description="The batch columns that explain the clusters.")
    untested: list[Untested]
    mismatches: Mismatches
    enrichment: Enrichment | None = Field(None, description="With `gene_sets`. gene_sets.csv has every set.")
    reproduction: list[Reproduction] = Field([], description="For an assign job: each of the model's clusters.")


class Characterize(Spec[CharacterizeResult]):
    """Find the markers of a finished job's clusters, and test the clusters against annotations.

    Of an assign job it also says how well each of the model's clusters reproduces in the new cohort.

    Examples
    --------
    >>> import consensa
    >>> clustering = consensa.run(consensa.Cluster(dataset="wine", k=3))
    >>> markers = consensa.run(consensa.Characterize(job=clustering)).table("markers")
    >>> "proline" in set(markers["feature"])
    True
    """

    kind: Literal["characterize"] = "characterize"
    job: Id = Field(
        description=f"The id of a finished job: {', '.join(LABELLING_KINDS)}.",
        json_schema_extra=job_of(*LABELLING_KINDS),
    )
    k: K | None = Field(None, description="Take the job's clusters at this k, not at the one that it chose.")
    annotations: Id | None = Field(
        None,
        description="The id of a table that describes the items, joined by id; by default that of `job`. The dataset's "
        "own annotation columns are used too.",
        json_schema_extra=upload_as("annotations"),
    )
    test: Literal["wilcoxon", "welch"] = Field("wilcoxon", description="For markers: the rank-sum test, or Welch's t.")
    fdr: float = Field(0.05, gt=0, le=1, description="The false discovery rate up to which a feature is a marker.")
    top_markers: int = Field(
        20, ge=1, le=1000, description="Higher markers, and lower ones, listed per cluster and view."
    )
    categorical_columns: list[str] = Field([], description="Columns to read as classes, whatever they look like.")
    numeric_columns: list[str] = Field([], description="Columns to read as numbers, such as a grade from 1 to 4.")
    batch_columns: list[str] | None = Field(
        None, description="By default, those with names such as batch, plate, run, site or scan date."
    )
    time_column: str | None = Field(
        None, description="Survival times. By default, pairs such as os_months and os_status are found by name."
    )
    event_column: str | None = Field(None, description="Whether each time ended in the event.")
    event_value: str | None = Field(
        None, description="What stands for the event. By default 1 (or 2, of 1 and 2), true, yes, dead and the like."
    )
    covariates: list[str] = Field(
        [], max_length=50, description="Annotations, such as age and stage, that the hazard ratios are adjusted for."
    )
    reference_cluster: int | None = Field(
        None, ge=1, description="The cluster that hazard ratios compare with; by default the largest with an event."
    )
    gene_sets: Id | None = Field(
        None,
        description="The id of a GMT file. Each cluster's markers are tested for over-representation in its sets.",
        json_schema_extra=upload_as("gene_sets"),
    )
    set_markers: int = Field(
        250, ge=1, le=5000, description="For `gene_sets`: the most higher genes, and lower ones, taken of a cluster."
    )
    gene_names: Id | None = Field(
        None,
        description="The id of a table with each feature's id and gene name, if the dataset has none of its own.",
        json_schema_extra=upload_as("annotations"),
    )
    permutations: int = Field(1000, ge=20, le=100_000, description="For an assign job: of the test of reproduction.")

    example: ClassVar[dict[str, Any]] = {"job": "cluster"}

    def check_columns(self, known: list[str]) -> None:
        named = [*self.categorical_columns, *self.numeric_columns, *(self.batch_columns or []), *self.covariates]
        named += filter(None, [self.time_column, self.event_column])
        if unknown := [name for name in named if name not in known]:
            message = f"There is no annotation {listing(unknown)}. {annotations_sentence(known)}"
            raise InvalidInput("unknown_column", message)

    def source(self, inputs: Inputs) -> Dataset:
        return clustered_dataset(inputs, self._clustering(inputs))

    def _clustering(self, inputs: Inputs) -> dict[str, Any]:
        """The parameters of the job. Only a model under Gower's distance places the rows of `annotations`."""
        job = inputs.job(self.job, *LABELLING_KINDS)
        if job.kind != "assign" or job.spec.get("views"):
            return job.spec
        cohort = inputs.dataset(job.spec["dataset"], "table", "molecules", "annotations")
        return job.spec | {"metric": "gower"} if cohort.type == "annotations" else job.spec

    def resolve(self, inputs: Inputs) -> Self:
        dataset, job = self.source(inputs), inputs.job(self.job, *LABELLING_KINDS)
        annotations = self.annotations or job.spec.get("annotations")
        extra = annotations_of(inputs, annotations, dataset)
        if self.k and job.kind == "assign":
            raise InvalidInput("invalid_parameter", "`k` is for a clustering. Give it to the assign job instead.")
        self._check_genes(inputs, dataset)
        if self.k and not _may_have_tried(job.spec, self.k):
            raise InvalidInput("invalid_parameter", f"Job {self.job} did not try `k` = {self.k}.")
        if bool(self.time_column) != bool(self.event_column) or (self.event_value and not self.event_column):
            raise InvalidInput("invalid_parameter", "Survival needs both `time_column` and `event_column`.")
        if not extra and (dataset.type == "partitions" or (dataset.type == "distances" and not dataset.annotations)):
            raise InvalidInput("no_features", f"The job's {dataset.type} have no features, so give `annotations`.")
        # Columns of numbers, in `annotations` or set aside by the job, are known only when this one runs.
        sets_features_aside = job.kind == "assign" or job.spec.get("metric") == "gower" or batch_columns(job.spec)
        if not (sets_features_aside or (extra and extra.n_features)):
            self.check_columns([*dataset.annotations, *(extra.annotations if extra else [])])
        return self.model_copy(update={"annotations": annotations})

    def _check_genes(self, inputs: Inputs, dataset: Dataset) -> None:
        if self.gene_sets:
            inputs.dataset(self.gene_sets, "gene_sets")
        if self.gene_names:
            inputs.dataset(self.gene_names, "annotations", "table")
        if (self.gene_sets or self.gene_names) and dataset.type != "table":
            raise InvalidInput("no_features", f"`gene_sets` and `gene_names` are for a table, not {dataset.type}.")

    def stays_sparse(self, dataset: Dataset) -> bool:
        return True

    def cost(self, inputs: Inputs) -> Cost:
        dataset = self.source(inputs)
        n, width = dataset.n_items, dataset.n_features
        job = inputs.job(self.job, *LABELLING_KINDS)
        ks = as_list(job.spec.get("k"))
        stored, tested = n * width * (0.25 if dataset.type == "molecules" else 8), n * width
        if is_large_sparse(dataset):
            stored, tested = sparse_bytes(dataset), dataset.facts.counts["nonzero"]
        validating = 0.0
        if job.kind == "assign":  # The cohort is prepared again, and at most 2,000 of its items are compared.
            stored = 5 * stored + 16 * min(n, 2000) * (min(n, 2000) + width)
            validating = 2e-10 * self.permutations * min(n, 2000) * (100 + min(width, 5000))
        return Cost(
            memory=min(3e7, 60 * n * width)
            + stored
            + 500 * n
            + 100 * width * min(max(ks, default=MOST_CLUSTERS), MOST_CLUSTERS),
            seconds=0.1 + validating + (3e-9 if dataset.type == "molecules" else 6e-8) * tested,
        )

    def citations(self) -> list[str]:
        return [
            "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate. Journal of the Royal Statistical "
            "Society B 57:289–300.",
            "Gao LL, Bien J, Witten D (2024). Selective inference for hierarchical clustering. Journal of the "
            "American Statistical Association 119:332–342.",
            "Bergsma W (2013). A bias-correction for Cramér's V and Tschuprow's T. Journal of the Korean Statistical "
            "Society 42:323–328.",
            "Kaplan EL, Meier P (1958). Nonparametric estimation from incomplete observations. Journal of the "
            "American Statistical Association 53:457–481.",
            COX,
        ]


def _may_have_tried(job: dict[str, Any], k: int) -> bool:
    """By a job's parameters. Where they name no k, or let its range grow, only the result says which were tried."""
    ks = as_list(job.get("k"))
    return not ks or k in ks or ks[-1] < k <= (job.get("largest_k") or 0) or bool(job.get("recursive"))
