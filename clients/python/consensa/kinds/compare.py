"""`compare`: finished clusterings side by side, or one against reruns of itself."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, Field

from consensa.algorithms import FIRST_RESAMPLES, TRAITS, AlgorithmWithK
from consensa.datasets import DatasetType
from consensa.errors import InvalidInput
from consensa.jobs import Job
from consensa.kinds import parse_spec
from consensa.kinds.cluster import Cluster
from consensa.kinds.consensus import Consensus
from consensa.schemas import citations
from consensa.schemas.clustering import ItemsSpec
from consensa.schemas.subsets import LABELLING_KINDS, item_datasets, settle
from consensa.spec import Cost, Inputs, Result, Spec, job_of
from consensa.vocabulary import Id
from consensa.working_sizes import TOP_FEATURES, WIDE

RECOVERED, DISSOLVED = 0.75, 0.5
"""Hennig's (2007) marks on a cluster's Jaccard similarity to its best match."""
SURVIVING_SHARE = 0.8
"""A cluster survives if this share of the reruns recover it."""

_ALGORITHMS = ("pooled", "hierarchical", "kmeans", "pam", "spectral")
_FEATURE_COUNTS = (250, 500, 1000, 2000, 5000)
_SEEDS = 3
_ITEM_TYPES: tuple[DatasetType, ...] = ("table", "distances", "molecules", "partitions", "annotations")
_RERUN_KINDS = ("cluster", "consensus", "explore", "ensemble")


class Clustering(BaseModel):
    """One of those compared. Its lists of items follow the result's `ids`, with null for an item that it lacks."""

    name: str
    job: str | None = Field(description="Null for a rerun.")
    varied: Literal["algorithm", "features", "seed"] | None = Field(None, description="What a rerun changed.")
    k: int
    verdict_k: int | None = Field(None, description="The k that a rerun of a consensus would itself have chosen.")
    n_shared: int = Field(description="Items that the first clustering has too.")
    ari: float | None = Field(description="With the first, on those items.")
    n_moved: int = Field(description="Those of them whose matched cluster is not the first's.")
    matches: dict[int, int] = Field(
        description="For each of its clusters, the first's number for it; or a new number, if it has no match."
    )
    labels: list[int | None] = Field(description="As it numbers its clusters; -1 is noise.")
    matched: list[int | None] = Field(description="The same under `matches`.")


class Fate(BaseModel):
    """How one of the first clustering's clusters fares in the others."""

    cluster: int
    size: int
    jaccard: list[float | None] = Field(description="With its best match in each of the others.")
    mean_jaccard: float | None
    recovered: int = Field(description=f"The others in which that is at least {RECOVERED}.")
    verdict: Literal["survives", "fragile", "dissolves", "untested"] = Field(
        description=f"It survives if {SURVIVING_SHARE:.0%} of the others recover it, and dissolves if the similarity "
        f"is {DISSOLVED} or less in half of them. It is untested if no other has any of its items."
    )


class CompareResult(Result):
    ids: list[str] = Field(description="The first job's items, then any that only the others have.")
    clusterings: list[Clustering]
    ari: list[list[float | None]] = Field(description="Between every two; null without a shared item.")
    fates: list[Fate]
    moved: list[str] = Field(description="The items that change cluster in any of the others, the most often first.")


@dataclass(frozen=True)
class Rerun:
    """A job with one thing changed."""

    name: str
    varied: Literal["algorithm", "features", "seed"]
    spec: Cluster | Consensus


class Compare(Spec[CompareResult]):
    """Set finished clusterings side by side. Given one, rerun it in other ways, and say which clusters survive.

    Examples
    --------
    >>> import consensa
    >>> three, two = (consensa.run(consensa.Cluster(dataset="wine", k=k)) for k in (3, 2))
    >>> [fate.verdict for fate in consensa.run(consensa.Compare(jobs=[three, two])).fates].count("survives")
    1
    """

    kind: Literal["compare"] = "compare"
    jobs: list[Id] = Field(
        min_length=1,
        max_length=20,
        description=f"The ids of finished jobs: {', '.join(LABELLING_KINDS)}. The others are matched to the first.",
        json_schema_extra=job_of(*LABELLING_KINDS),
    )
    names: list[Annotated[str, Field(min_length=1, max_length=60)]] = Field(
        [], max_length=20, description="A name for each job. By default, its place and its algorithm."
    )
    algorithms: list[Literal["pooled", AlgorithmWithK]] | None = Field(
        None,
        max_length=10,
        description=f"For one job, those to rerun it with: by default the others of {', '.join(_ALGORITHMS)}.",
    )
    top_features: list[Annotated[int, Field(ge=1)]] | None = Field(
        None,
        max_length=10,
        description="For one job, the numbers of features to rerun it with: by default, for a wide table, those of "
        f"{', '.join(map(str, _FEATURE_COUNTS))} that it has.",
    )
    seeds: int | None = Field(
        None, ge=0, le=20, description=f"For one job, how many other seeds to try: {_SEEDS}, if it draws at random."
    )

    example: ClassVar[dict[str, Any]] = {"jobs": ["cluster", "consensus"]}

    def resolve(self, inputs: Inputs) -> Self:
        jobs = [inputs.job(id, *LABELLING_KINDS) for id in self.jobs]
        if self.names and (len(self.names) != len(jobs) or len(set(self.names)) < len(jobs)):
            raise _invalid(f"`names` needs a different name for each of the {len(jobs)} `jobs`.")
        if len(jobs) > 1:
            if named := [name for name in ("algorithms", "top_features", "seeds") if getattr(self, name) is not None]:
                raise _invalid(f"`{named[0]}` says how to rerun one job. With several `jobs`, leave it out.")
            return self
        original = _rerunnable(jobs[0])
        spec = self.model_copy(update=self._defaults(original, inputs))
        if not (reruns := spec.reruns(jobs[0])):
            raise _invalid("There is nothing to rerun. Name other `algorithms`, `top_features` or `seeds`.")
        for rerun in reruns:
            try:
                settle(rerun.spec, inputs)
            except InvalidInput as error:
                raise InvalidInput(error.code, f"The rerun with {rerun.name} cannot work. {error.detail}") from error
        return spec

    def _defaults(self, original: Cluster | Consensus, inputs: Inputs) -> dict[str, Any]:
        """Left unnamed, the algorithms and the numbers of features are those that suit the data and fit in memory."""
        datasets = [inputs.dataset(id, *_ITEM_TYPES) for id in item_datasets(dict(original))]
        width = max(dataset.n_features if dataset.type == "table" else 0 for dataset in datasets)
        if self.top_features and max(self.top_features) > width:
            raise _invalid(f"`top_features` has {max(self.top_features):,}, but there are {width:,} to choose from.")
        if "pooled" in (self.algorithms or []) and isinstance(original, Cluster):
            raise _invalid("`algorithms` has pooled, which is for a consensus job.")
        if any(dataset.type == "partitions" for dataset in datasets):
            raise _invalid("The job combined uploaded partitions, so it cannot be rerun. Give a second one in `jobs`.")
        reduces = original.preprocess.reduce or original.views
        job_count = original.preprocess.top_features or (TOP_FEATURES if reduces else width)
        counts = [count for count in _FEATURE_COUNTS if count < width and count != job_count] or [width // 2]
        if width < WIDE or original.takes_some_features or original.metric == "gower":
            counts = []
        counts = [count for count in counts if _can_run(_with_features(original, count), inputs)]
        algorithms = [
            name
            for name in _ALGORITHMS
            if name != original.algorithm
            and (name != "pooled" or isinstance(original, Consensus))
            and _can_run(_with_algorithm(original, name), inputs)
        ]
        is_random = isinstance(original, Consensus) or original.algorithm in ("kmeans", "gmm", "nmf")
        defaults = {"algorithms": algorithms, "top_features": counts, "seeds": _SEEDS if is_random else 0}
        return {name: value for name, value in defaults.items() if getattr(self, name) is None}

    def reruns(self, job: Job) -> list[Rerun]:
        """Those of a resolved spec with one job."""
        original = _rerunnable(job)
        reruns = [Rerun(name, "algorithm", _with_algorithm(original, name)) for name in _once(self.algorithms)]
        for count in _once(self.top_features):
            reruns.append(Rerun(f"{count:,} features", "features", _with_features(original, count)))
        for step in range(1, (self.seeds or 0) + 1):
            seed = (original.seed + self.seed + step) % 2**53
            reruns.append(Rerun(f"seed {seed}", "seed", original.model_copy(update={"seed": seed})))
        return reruns

    def cost(self, inputs: Inputs) -> Cost:
        jobs = [inputs.job(id, *LABELLING_KINDS) for id in self.jobs]
        n_items = sum(inputs.dataset(id, *_ITEM_TYPES).n_items for job in jobs for id in item_datasets(job.spec))
        reruns = [settle(rerun.spec, inputs)[1] for rerun in self.reruns(jobs[0])] if len(jobs) == 1 else []
        labels = n_items * (600 + 40 * (len(jobs) + len(reruns)))
        return Cost(
            memory=max([labels, *(cost.memory for cost in reruns)]),
            seconds=0.01 + 1e-5 * n_items + sum(cost.seconds for cost in reruns),
            advice="Name fewer `jobs`, or `algorithms` that keep no distance matrix.",
        )

    def citations(self) -> list[str]:
        return [
            "Hubert L, Arabie P (1985). Comparing partitions. Journal of Classification 2:193–218.",
            citations.HENNIG,
            *(TRAITS[name].citation for name in self.algorithms or []),
        ]


def _rerunnable(job: Job) -> Cluster | Consensus:
    """The job's own spec; for `explore` and `ensemble`, a `cluster` of the same prepared items."""
    if job.kind not in _RERUN_KINDS:
        raise InvalidInput(
            "wrong_job_kind",
            f"Job {job.id} is a {job.kind}, which cannot be rerun in other ways. Give a second job to compare it with.",
        )
    spec = parse_spec(job.spec)
    if isinstance(spec, Consensus):
        return spec.model_copy(update={"rcsi": False})
    if isinstance(spec, Cluster):
        return spec.model_copy(update={"gap_references": 0, "branch_support": False, "folds": None})
    preparation = {*ItemsSpec.model_fields, "annotations"} - {"kind"}
    return Cluster(**{name: value for name, value in spec if name in preparation})


def _with_algorithm(original: Cluster | Consensus, algorithm: str) -> Cluster | Consensus:
    """With the job's preparation, and none of its own algorithm's settings."""
    settings = ("linkage", "restarts", "route", "max_distance", "min_samples", "min_cluster_size", "neighbours")
    fields = type(original).model_fields
    changes = {name: fields[name].default for name in (*settings, "covariance") if name in fields}
    if isinstance(original, Consensus):
        has_default = algorithm in ("pooled", "nmf")
        changes["resamples"] = None if has_default else min(original.resamples or FIRST_RESAMPLES, FIRST_RESAMPLES)
    if original.metric == "gower" and original.preprocess.impute == "pairwise":  # The default, where it can be had.
        changes["preprocess"] = original.preprocess.model_copy(update={"impute": None})
    return original.model_copy(update=changes | {"algorithm": algorithm})


def _with_features(original: Cluster | Consensus, count: int) -> Cluster | Consensus:
    """With views, each keeps so many."""
    change = {"top_features": count}
    by_view = {name: steps.model_copy(update=change) for name, steps in (original.view_preprocess or {}).items()}
    preprocess = original.preprocess.model_copy(update=change)
    return original.model_copy(update={"preprocess": preprocess, "view_preprocess": by_view or None})


def _can_run(spec: Cluster | Consensus, inputs: Inputs) -> bool:
    try:
        return settle(spec, inputs)[1].memory <= inputs.memory_limit
    except InvalidInput:
        return False


def _once(values: list[Any] | None) -> list[Any]:
    return list(dict.fromkeys(values or []))


def _invalid(message: str) -> InvalidInput:
    return InvalidInput("invalid_parameter", message)
