"""`cluster`: one algorithm, with validity indices."""

from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import BaseModel, Field

from consensa.algorithms import (
    RESTARTS,
    TRAITS,
    Algorithm,
    AlgorithmWithK,
    Traits,
    default_min_samples,
    factorising_seconds,
)
from consensa.datasets import Dataset
from consensa.errors import InvalidInput
from consensa.schemas.clustering import check_centre, check_k, default_ks
from consensa.schemas.compounds import ANALOGUE_DISTANCE, butina_bytes
from consensa.schemas.matrix_use import needs_matrix, searches_points
from consensa.schemas.neighbours import Cutoff, Folds, NearestNeighbours
from consensa.schemas.study import Crispness, StudyResult, StudySpec
from consensa.schemas.validity import INDEX_CITATIONS, TIBSHIRANI, Agreement, GapChoice, Indices, Partition, has_gap
from consensa.spec import Cost, Inputs
from consensa.vocabulary import Ks, Linkage, as_list

_SUZUKI = (
    "Suzuki R, Shimodaira H (2006). Pvclust: an R package for assessing the uncertainty in hierarchical "
    "clustering. Bioinformatics 22:1540–1542."
)
_WITH_K = get_args(AlgorithmWithK)
_USED_BY = {
    "k": _WITH_K,
    "gap_references": _WITH_K,
    "max_distance": ("hierarchical", "dbscan", "butina"),
    "min_samples": ("dbscan", "hdbscan"),
    "min_cluster_size": ("hdbscan",),
    "neighbours": ("spectral",),
    "covariance": ("gmm",),
    "branch_support": ("hierarchical",),
}
_LEAST_FEATURES = 5

Distance = Annotated[float, Field(ge=0)]


class ClusterAtK(Crispness, Partition):
    bic: float | None = Field(None, description="For gmm: the Bayesian information criterion; lower is better.")
    divergence: float | None = Field(None, description="For nmf: Kullback and Leibler's, of the best start.")


class Branch(BaseModel):
    """A merge of the tree, and how often resampled features give the same group of items."""

    size: int
    height: float
    au: float = Field(description="The approximately unbiased p-value; 0.95 or more is strong support.")
    bp: float = Field(description="The bootstrap probability.")


class ClusterResult(StudyResult, Indices):
    k: int
    sizes: list[int]
    noise: int = Field(description="Items in no cluster.")
    by_k: list[ClusterAtK] = Field(description="Each partition that was tried.")
    index_sample: int | None = Field(description="If silhouette and Dunn come from a sample of the items, its size.")
    agreement: list[Agreement] = Field(description="With each annotation that holds classes.")
    gap: GapChoice | None = None
    max_distance: float | None = Field(None, description="The radius or height used, whether given or chosen.")
    dimensions: int | None = Field(None, description="For gmm: those in which the mixture was fitted.")
    cophenetic: float | None = Field(None, description="For a tree: how well its heights follow the distances.")
    branches: list[Branch] | None = Field(None, description="With `branch_support`: the merges, in order.")
    by_cutoff: list[Cutoff] = Field([], description="For butina with several `max_distance`: each, ascending.")
    nearest_neighbours: NearestNeighbours | None = Field(None, description="For butina.")
    folds: Folds | None = Field(None, description="With `folds`.")


class Cluster(StudySpec[ClusterResult]):
    """Cluster the items once, by one algorithm, and measure how good the clusters are.

    Examples
    --------
    >>> import consensa
    >>> result = consensa.run(consensa.Cluster(dataset="wine", algorithm="kmeans", k=3))
    >>> sorted(set(result.clusters))
    [1, 2, 3]
    """

    kind: Literal["cluster"] = "cluster"
    algorithm: Algorithm = Field("hierarchical", description="dbscan, hdbscan and butina find their own k.")
    k: Ks | None = Field(
        None, description="The number of clusters. Of several, the best silhouette wins; by default 2 to 10 are tried."
    )
    linkage: Linkage = Field("ward", description="For hierarchical. ward is SciPy's, R's ward.D2.")
    restarts: int = Field(
        RESTARTS, ge=1, le=1000, description="For kmeans, gmm and nmf: random starts, of which the best counts."
    )
    max_distance: Distance | Annotated[list[Distance], Field(min_length=1, max_length=20)] | None = Field(
        None,
        description=f"For butina, a neighbour's distance: {ANALOGUE_DISTANCE} under jaccard. Several are compared, "
        "and the first gives `cluster`. For dbscan, the radius "
        "(eps): chosen from the data by default. For hierarchical, a height to cut at, in place of `k`.",
    )
    min_samples: int | None = Field(
        None,
        ge=1,
        description="The items, itself included, around a core item: 5 for dbscan, `min_cluster_size` for hdbscan.",
    )
    min_cluster_size: int | None = Field(None, ge=2, description="For hdbscan: 5 by default.")
    neighbours: int | None = Field(
        None, ge=1, le=1000, description="For spectral: each item's links; 10, or the root of fewer than 100 items."
    )
    covariance: Literal["full", "tied", "diag", "spherical"] | None = Field(
        None, description="For gmm: the components' shape, as scikit-learn names it; full by default."
    )
    gap_references: int = Field(
        0, ge=0, le=10_000, description="Uniform references for the gap statistic; 0 leaves it out, and 100 is usual."
    )
    branch_support: bool = Field(False, description="For hierarchical: pvclust's AU and BP for every branch.")
    resamples: int = Field(1000, ge=10, le=100_000, description="For `branch_support`: draws at each of ten scales.")
    folds: int | None = Field(
        None, ge=2, le=100, description="Also deal the clusters, whole, into this many folds for training a model."
    )

    example: ClassVar[dict[str, Any]] = {"dataset": "wine", "k": 3}

    @property
    def ks(self) -> list[int]:
        return as_list(self.k)

    @property
    def cutoffs(self) -> list[float]:
        """Each `max_distance` once, in the order given."""
        if self.max_distance is None:
            return []
        return list(dict.fromkeys(self.max_distance)) if isinstance(self.max_distance, list) else [self.max_distance]

    @property
    def radius(self) -> float | None:
        """The `max_distance` that gives the result's clusters."""
        return self.cutoffs[0] if self.cutoffs else None

    @property
    def traits(self) -> Traits:
        return TRAITS[self.algorithm]

    @property
    def on_distances(self) -> bool:
        return not (self.traits.needs_coordinates or self.branch_support or self.gap_references)

    def resolve(self, inputs: Inputs) -> Self:
        dataset = self.source(inputs)
        spec = self.resolve_study(inputs)
        spec._check_parameters(dataset)
        spec = spec.model_copy(update=spec._defaults(dataset))
        if spec.ks:
            check_k(dataset, spec.ks)
        for name, most in (("min_samples", dataset.n_items), ("neighbours", dataset.n_items - 1)):
            if (getattr(spec, name) or 0) > most:
                raise _invalid(f"`{name}` can be at most {most:,} for {dataset.n_items:,} items.")
        return spec

    def _check_parameters(self, dataset: Dataset) -> None:
        if dataset.n_items < 2:
            raise InvalidInput("too_few_items", "Clustering needs at least 2 items.")
        for name, algorithms in _USED_BY.items():
            if getattr(self, name) != Cluster.model_fields[name].default and self.algorithm not in algorithms:
                raise _invalid(f"`{name}` is for `algorithm` {', '.join(algorithms)}, not for {self.algorithm}.")
        if self.traits.needs_centres:
            check_centre(dataset, self.metric)
        if self.max_distance is not None and (self.k or self.gap_references):
            raise _invalid("`max_distance` decides the number of clusters, so leave out `k` and `gap_references`.")
        if len(self.cutoffs) > 1 and self.algorithm != "butina":
            raise _invalid(f"A list of `max_distance` is for `algorithm` butina, not for {self.algorithm}.")
        if self.algorithm == "butina" and self.max_distance is None and self.metric != "jaccard":
            raise _invalid("butina needs `max_distance`, which has a default under `metric` jaccard alone.")
        if self.gap_references == 1 or (self.gap_references and not has_gap(dataset, self.metric)):
            raise _invalid("The gap statistic needs a table of continuous features, and `gap_references` of 2 or more.")
        if self.branch_support and (dataset.type == "distances" or self.preprocess.width(dataset) < _LEAST_FEATURES):
            raise _invalid(f"`branch_support` resamples the features, and needs at least {_LEAST_FEATURES}.")

    def _defaults(self, dataset: Dataset) -> dict[str, Any]:
        n, few = dataset.n_items, default_min_samples(dataset.n_items)
        if self.algorithm == "butina":
            return {"max_distance": ANALOGUE_DISTANCE if self.max_distance is None else self.max_distance}
        if self.algorithm == "dbscan":
            return {"min_samples": self.min_samples or few}
        if self.algorithm == "hdbscan":
            size = self.min_cluster_size or few
            return {"min_cluster_size": size, "min_samples": self.min_samples or min(size, n)}
        if self.max_distance is not None:
            return {}
        ks = self.ks or default_ks(dataset, 10)
        return {"k": ks, "covariance": self.covariance or ("full" if self.algorithm == "gmm" else None)}

    def needs_matrix(self, dataset: Dataset) -> bool:
        """Whether the job holds the distances between all pairs of items."""
        if self.algorithm == "butina":
            return dataset.type == "distances"
        if searches_points(self, self.algorithm, self.linkage, dataset) and not self.branch_support:
            return False
        return needs_matrix(self, self.algorithm, dataset)

    def cost(self, inputs: Inputs) -> Cost:
        dataset = self.source(inputs)
        n, width, fits = dataset.n_items, self.preprocess.width(dataset), len(self.ks) or 1
        words = width / 64 if dataset.type == "molecules" else width
        study_memory, study_seconds = self.study_cost(inputs)
        memory = study_memory + self.points_bytes(dataset) + (200.0 + 50 * fits) * n
        if self.needs_matrix(dataset):
            memory += self._bytes_per_pair() * n * n
            seconds = n * n * (2e-9 + 5e-10 * fits + 3e-11 * words)
        else:
            memory += min(2e8 if dataset.type == "molecules" else 2e7, 4 * n * n)
            seconds = 3e-10 * n * (3e3 * fits if self.traits.coordinate_metrics else n)
        seconds += study_seconds + self._fitting_seconds(dataset) + 1.2e-8 * n * sum(self.ks)
        memory += self._scoring_bytes(n, inputs.threads)
        if self.traits.holds_memberships:
            memory += 24 * max(self.ks) * n
        memory += 50 * n * (self.min_samples or self.neighbours or 0)
        if self.algorithm == "butina":
            memory += butina_bytes(n) + 60 * n * len(self.cutoffs)
            seconds *= 1 if self.metric == "jaccard" else len(self.cutoffs)
        if self.algorithm == "butina" or self.folds:  # The nearest neighbours of 5,000 items at most.
            memory += 16 * min(n * n, 2**22)
            seconds += n * min(n, 5000) * (1e-9 + 3e-11 * words)
        return Cost(
            memory=memory,
            seconds=self.preprocess.seconds(dataset)
            + (seconds + 2e-5) * (1 + self.gap_references + 4 * self.resamples * self.branch_support),
            advice="Use fewer items, or an `algorithm` that keeps no distance matrix: kmeans for a table, butina, or "
            "Ward's linkage, dbscan, hdbscan and spectral on at most 6 Euclidean features (see `preprocess.pca`).",
        )

    def _fitting_seconds(self, dataset: Dataset) -> float:
        """What the algorithm spends beyond the distances, over every k."""
        n, width, clusters = dataset.n_items, self.preprocess.width(dataset), sum(self.ks)
        if self.traits.factorises:
            return self.restarts * factorising_seconds(n, width, self.ks)
        if self.algorithm == "spectral":
            return n * (1e-6 * (self.neighbours or 10) + 5e-10 * sum(k * k for k in self.ks))
        if self.algorithm not in ("kmeans", "gmm"):
            return 0
        dimensions = min(width, 50) if self.needs_matrix(dataset) else width
        start = (3e-8 + 1e-9 * dimensions) * (2 if self.metric == "manhattan" else 1)  # Medians are slow.
        covariance = min(width, 50) ** (2 if self.covariance in ("full", "tied") else 1)
        mixture = 6e-9 * covariance if self.algorithm == "gmm" else 0
        return n * clusters * (self.restarts * start + mixture)

    def _scoring_bytes(self, n: int, threads: int) -> float:
        """Each thread sums a block of items' distances to every cluster of every k, and compares one k's centres."""
        clusters = max(sum(self.ks), 1)
        block = min(n, max(128, min(2**22 // clusters, 1024)))
        centres = min(max(self.ks, default=0), 4000)
        return 8 * clusters * min(threads * block, n) + 16 * centres**2 * min(threads, len(self.ks))

    def _bytes_per_pair(self) -> float:
        if self.branch_support:
            return 26
        if self.algorithm == "gmm" and self.metric not in self.traits.coordinate_metrics:
            return 12 + 4 * bool(self.gap_references)
        return (5 if self.traits.builds_tree else 4) * (2.5 if self.gap_references else 1)

    def citations(self) -> list[str]:
        used = {TIBSHIRANI: self.gap_references, _SUZUKI: self.branch_support}
        extras = [citation for citation, is_used in used.items() if is_used]
        return [TRAITS[self.algorithm].citation, *INDEX_CITATIONS, *extras, *self.study_citations()]


def _invalid(message: str) -> InvalidInput:
    return InvalidInput("invalid_parameter", message)
