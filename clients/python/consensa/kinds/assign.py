"""`assign`: new items placed in the clusters of a finished job."""

from collections.abc import Collection
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, Field, WrapValidator

from consensa.datasets import Dataset
from consensa.errors import InvalidInput
from consensa.jobs import Job
from consensa.kinds.cluster import Cluster
from consensa.local import id_or_local
from consensa.named_versions import Reference, is_job_id
from consensa.schemas.annotations import annotations_of
from consensa.schemas.clustering import CLUSTERING_KINDS, has_structures
from consensa.schemas.feature_names import pair_features
from consensa.schemas.genes import with_genes_as_items
from consensa.schemas.sparse import is_large_sparse, sparse_bytes
from consensa.schemas.subsets import ItemSubset
from consensa.schemas.views import Views, check_one_source, clustered_dataset, new_views, side_by_side
from consensa.spec import Cost, Inputs, Result, Spec, job_of, upload_as
from consensa.vocabulary import IdOrEmpty, K
from consensa.wording import listing
from consensa.working_sizes import JUDGING_CELLS, SAMPLED_NEIGHBOURS, WIDE

_PREPARATION = ("dataset", "fingerprint", "fingerprint_bits", "preprocess")


class Conversion(BaseModel):
    """A feature whose values were brought into the model's unit."""

    feature: str
    unit: str
    model_unit: str
    factor: float


class NewGroup(BaseModel):
    """Molecules that are like one another, and like no training molecule."""

    group: int = Field(description="From 1, by falling size. It is no cluster of the model.")
    centre: str = Field(description="The id of the member that is within the cutoff of all the others.")
    ids: list[str]


class AssignResult(Result):
    """Lists with an entry for each item keep the input's order."""

    model: str = Field(description="The id of the model's job.")
    model_name: str | None = Field(None, description="If the model is a saved one.")
    model_version: int | None = None
    external_id: str | None = Field(None, description="The job's.")
    n_items: int
    ids: list[str]
    clusters: list[int] = Field(
        description="As the model numbers them; -1 for an item that cannot be measured, and for new chemistry."
    )
    confidence: list[float] = Field(
        description="0 halfway between two clusters, 0.9 for a typical training item, and at most 1. No probability."
    )
    outlier: list[bool] = Field(description="True for an item farther from the training items than they lie apart.")
    runner_up: list[int | None] = Field(description="The next nearest cluster.")
    nearest: list[str | None] = Field(description="The id of the nearest training item.")
    distance: list[float | None] = Field(
        description="To that item, in the model's metric; under `pca`, Euclidean and before the projection."
    )
    outlier_limit: list[float | None] = Field(description="The distance beyond which the item is an outlier.")
    imputed: list[int] = Field(description="How many of the item's values were filled from the training items.")
    rule: Literal["centre", "neighbour"] = Field(description="Whether the nearest centre or training item decides.")
    training_agreement: float = Field(
        description="The share of the core training items that the rule gives their own cluster; under neighbour, "
        "when each is left out."
    )
    training_sizes: dict[int, int] = Field(description="The training items in each cluster.")
    missing_features: list[str] = Field(description="Features that the model uses and the dataset lacks.")
    extra_features: list[str] = Field(description="Features that the model has never seen; they were ignored.")
    renamed_features: dict[str, str] = Field({}, description="The dataset's spelling of a feature, where it differs.")
    conversions: list[Conversion] = Field([], description="The features that came in another metric unit.")
    cutoff: float | None = Field(None, description="For Butina's clusters of molecules: their `max_distance`.")
    new_chemistry: list[NewGroup] = Field([], description="The molecules beyond it from every training molecule.")
    splits: int = Field(1, description="More than 1 for a tree, down which each item went from split to split.")


class Assign(ItemSubset, Spec[AssignResult]):
    """Place new items in the clusters of a finished job, with its preprocessing frozen.

    Examples
    --------
    >>> import consensa
    >>> model = consensa.run(consensa.Cluster(dataset="wine", algorithm="kmeans", k=3))
    >>> consensa.run(consensa.Assign(dataset="wine", model=model)).clusters == model.clusters
    True
    """

    kind: Literal["assign"] = "assign"
    dataset: IdOrEmpty = Field(
        "",
        description="The id of the new items: a table, matched to the model's by feature name, or molecules.",
        json_schema_extra=upload_as("table", "molecules"),
    )
    views: Views | None = Field(
        None,
        description="In place of `dataset`, for a model of several views: the new items' tables, under the model's "
        "names. An item may lack some. On the command line: NAME=FILE NAME=FILE.",
        json_schema_extra=upload_as("table"),
    )
    model: Annotated[Reference, WrapValidator(id_or_local)] = Field(
        description="A saved model, as NAME for its newest version or NAME@VERSION; or the id of a finished cluster, "
        "consensus, explore, ensemble or linkage_grid job.",
        json_schema_extra=job_of(*CLUSTERING_KINDS, or_saved_model=True),
    )
    k: K | None = Field(None, description="Use the model's clusters at this k, one that its job tried.")
    standardize: bool = Field(
        False,
        description="For a whole cohort from another platform: normalise it by its own scale, and give each feature "
        "the training items' mean and spread. It must be a like mix of items, since each then depends on the others.",
    )

    example: ClassVar[dict[str, Any]] = {"dataset": "wine", "model": "consensus"}

    def trained(self, inputs: Inputs) -> tuple[Job, Dataset]:
        """The model's job, and the dataset that it clustered."""
        return training_of(inputs, self.model if is_job_id(self.model) else inputs.model(self.model).job)

    def source(self, inputs: Inputs) -> Dataset:
        """The new items. Views stand as one table of all their features."""
        check_one_source(self.dataset, self.views)
        job, old = self.trained(inputs)
        if self.views or job.spec.get("views"):
            return side_by_side(new_views(inputs, self.views, job))
        if job.spec.get("metric") == "gower":
            return inputs.dataset(self.dataset, "table", "annotations")
        return inputs.dataset(self.dataset, old.type)

    def resolve(self, inputs: Inputs) -> Self:
        (job, old), new = self.trained(inputs), self.source(inputs)
        annotations_of(inputs, self.annotations, new)
        if self.standardize and (old.type == "molecules" or job.spec.get("metric") in ("gower", "jaccard", "hamming")):
            raise InvalidInput(
                "invalid_parameter", "`standardize` is for measurements, not for molecules, flags or mixed tables."
            )
        by_features = not (self.views or self.standardize) and job.spec.get("metric") != "gower"
        if old.type == "molecules":
            _check_molecules(old, new)
        elif by_features and all(dataset.n_features == len(dataset.first_features) for dataset in (old, new)):
            is_listed = job.spec.get("features") or job.spec.get("feature_list")
            selects = bool(is_listed or job.spec.get("preprocess", {}).get("top_features"))
            pairs = pair_features(old.first_features, new.first_features)
            check_overlap(old.first_features, pairs, new.first_features, new.first_ids, selects)
        if is_job_id(self.model):
            return self
        version = inputs.model(self.model)
        if self.k not in (None, version.k or len(version.sizes)):
            raise InvalidInput(
                "invalid_parameter",
                f"{version.reference} has {len(version.sizes):,} clusters, and a version never changes. For another "
                f"`k`, save a new version, or give its job as `model`: {version.job}.",
            )
        return self.model_copy(update={"model": version.reference})

    def stays_sparse(self, dataset: Dataset) -> bool:
        return not (self.standardize or self.views)

    def cost(self, inputs: Inputs) -> Cost:
        (job, old), new = self.trained(inputs), self.source(inputs)
        made = Cluster.model_validate({name: job.spec[name] for name in _PREPARATION if name in job.spec})
        n, m, width = new.n_items, old.n_items, old.n_features / (64 if old.type == "molecules" else 1)
        by_landmarks = (job.spec.get("algorithm"), job.spec.get("route")) == ("pooled", "sampled")
        searched = min(m, SAMPLED_NEIGHBOURS) if by_landmarks else m
        if not self.standardize and made.preprocess.keeps_sparse(old) and made.preprocess.width(old) < WIDE:
            return _sparse_cost(made, old, new, searched)
        return Cost(
            memory=made.points_bytes(old) + made.points_bytes(new) + 200 * n,
            seconds=1e-9 * (n + min(m, 2000)) * searched * (2 + width / 8) + 1e-5 * n + 2e-8 * m * width,
            advice="Send the new items in smaller batches.",
        )

    def citations(self) -> list[str]:
        return [
            "Cover T, Hart P (1967). Nearest neighbor pattern classification. IEEE Transactions on Information "
            "Theory 13:21–27."
        ]


def _sparse_cost(made: Cluster, old: Dataset, new: Dataset, searched: int) -> Cost:
    """The training items stay sparse. Their components place the new ones, and a sample of them judges outliers."""
    n, m, width = new.n_items, old.n_items, made.preprocess.features_before_pca(old)
    of_new = 2 * sparse_bytes(new) if is_large_sparse(new) else 32 * n * max(new.n_features, old.n_features)
    return Cost(
        memory=made.points_bytes(old) + of_new + 1000 * n + 32 * (min(n, 8192) + JUDGING_CELLS) * width,
        seconds=made.preprocess.seconds(old) + 2e-11 * n * min(m, JUDGING_CELLS) * width + 1e-9 * n * searched,
        advice="Send the new items in smaller batches.",
    )


def training_of(inputs: Inputs, job_id: str) -> tuple[Job, Dataset]:
    """A job that can serve as a model, and the dataset that it clustered."""
    job = inputs.job(job_id, *CLUSTERING_KINDS)
    dataset = clustered_dataset(inputs, job.spec)
    if dataset.type in ("distances", "partitions"):
        raise InvalidInput(
            "model_without_features",
            f"Job {job.id} clustered uploaded {dataset.type}, which have no features to compare new items by. "
            "Cluster the table or the molecules themselves"
            + ("." if dataset.type == "distances" else ", and give the uploaded ones as `partitions`."),
        )
    return job, with_genes_as_items(dataset) if job.kind == "linkage_grid" else dataset


def check_overlap(
    used: list[str], present: Collection[str], features: list[str], ids: list[str], any_will_do: bool = False
) -> None:
    """Refuse a table that lacks over half of the features `used` or, if `any_will_do`, all of them.

    `present` are those that it has, by the model's names. `features` and `ids` are its own.
    """
    missing = [name for name in used if name not in present]
    if len(missing) == len(used) or (2 * len(missing) > len(used) and not any_will_do):
        turned = not set(used).isdisjoint(ids)
        raise InvalidInput(
            "missing_features",
            f"The dataset lacks {len(missing):,} of the model's {len(used):,} features: {listing(missing)}. "
            + (
                "Its items bear those names, so upload it the other way round (`items`)."
                if turned
                else f"Features are matched by name, and its own are {listing(features)}."
            ),
            features=missing,
        )


def _check_molecules(old: Dataset, new: Dataset) -> None:
    def contents(dataset: Dataset) -> str:
        return "structures" if has_structures(dataset) else f"ready fingerprints of {dataset.n_features:,} bits"

    if contents(old) != contents(new):
        raise InvalidInput(
            "incompatible_model", f"The model was made from {contents(old)}, but the dataset holds {contents(new)}."
        )
