"""`consensus`: resampling consensus clustering, and a verdict on k."""

from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, Field

from consensa.algorithms import TRAITS, AlgorithmWithK, Traits
from consensa.datasets import Dataset
from consensa.errors import InvalidInput
from consensa.schemas import citations
from consensa.schemas.clustering import ItemsResult, ItemsSpec, check_centre, check_orientation
from consensa.schemas.matrix_use import EXACT_UP_TO, SAMPLE, TREES_UP_TO, Route, needs_matrix, searches_points
from consensa.schemas.subsampling import share, subsample_ks
from consensa.schemas.verdict import (
    DEFAULT_LEVEL,
    DEFAULT_REFERENCES,
    VERDICT_CITATIONS,
    References,
    Verdict,
    judged_items,
    verdict_bytes,
)
from consensa.spec import Cost, Inputs
from consensa.vocabulary import Fraction, Ks, Linkage, as_list

_BODINIER = (
    "Bodinier B, Vuckovic D, Rodrigues S, Filippi S, Chiquet J, Chadeau-Hyam M (2023). Automated calibration of "
    "consensus weighted distance-based clustering approaches using sharp. Bioinformatics 39:btad635."
)
_M3C = (
    "John CR, Watson D, Russ D, et al. (2020). M3C: Monte Carlo reference-based consensus clustering. "
    "Scientific Reports 10:1816."
)


class ConsensusAtK(BaseModel):
    """The consensus at one k. Lists run over the clusters, or over the items in the input's order."""

    k: int
    pac: float | None = Field(description="The share of pairs with a consensus above 0.1 and up to 0.9.")
    sizes: list[int]
    effect_size: float | None = Field(
        None, description="Standard deviations by which the data beat references without clusters; null if untested."
    )
    p_value: float | None = Field(None, description="Of that effect, corrected across the k tested.")
    consensus_score: float | None = Field(None, description="Bodinier's z score; higher is more stable.")
    rcsi: float | None = Field(None, description="M3C's index, if `rcsi` was asked for; above 0 beats its references.")
    area: float | None = Field(description="The area under the CDF.")
    delta_area: float | None = Field(description="Its relative gain over the previous k tried.")
    silhouette: float | None = Field(description="The mean, in the job's metric.")
    cluster_consensus: list[float | None] = Field(description="Mean consensus within; null for a singleton.")
    jaccard: list[float | None] = Field(description="Stability: below 0.6 is poor, above 0.85 very stable.")
    cdf: list[float | None] = Field(description="The share of pairs with a consensus up to 0.01, 0.02, … 1.")
    labels: list[int]
    item_consensus: list[float | None] = Field(description="Mean consensus with the rest of its cluster.")
    core: list[bool] = Field(description="True for a core item, false for an ambiguous one.")


class ConsensusResult(Verdict, ItemsResult):
    """`clusters` are the verdict's. `by_k` holds every item at every k tried, whatever the verdict."""

    cut: int | None = Field(
        description="The entry of `by_k` that `clusters` come from: above `k` if it also splits off outliers. "
        "Null if `k` is 1, or if the consensus had to be run again without the outliers."
    )
    sizes: list[int] = Field(description="Of the verdict's clusters.")
    jaccard: list[float | None] = Field(description="Their stability; null if `k` is 1.")
    item_consensus: list[float | None] = Field(description="With them; null for an item that was only placed.")
    by_k: list[ConsensusAtK]
    route: Route
    pac_error: float = Field(
        description="The largest standard error of PAC and the CDF from sampling pairs; 0 if exact."
    )
    unsampled_pairs: int = Field(description="Pairs never drawn together, whose consensus is unknown.")

    def at(self, k: int) -> ConsensusAtK:
        """The consensus at one of the k tried. There is none at 1."""
        return {entry.k: entry for entry in self.by_k}[k]


class Consensus(ItemsSpec[ConsensusResult]):
    """Cluster many subsamples, count how often each pair falls together, and say how many clusters there are.

    Examples
    --------
    >>> import consensa
    >>> result = consensa.run(consensa.Consensus(dataset="wine", k=range(2, 7)))
    >>> result.k
    3
    """

    kind: Literal["consensus"] = "consensus"
    k: Ks | None = Field(
        None,
        description="The numbers of clusters to try: 2 to 10, as far as the items allow. "
        "The verdict is one of them, or 1 if there is no evidence of clusters.",
    )
    algorithm: AlgorithmWithK | None = Field(
        None,
        description=f"What clusters each subsample: hierarchical, or kmeans beyond {TREES_UP_TO:,} items or where that "
        "alone fits the memory limit.",
    )
    linkage: Linkage | None = Field(
        None, description="For hierarchical, which it implies: ward by default, which is SciPy's and R's ward.D2."
    )
    resamples: int = Field(1000, ge=1, le=100_000, description="How many subsamples to cluster.")
    item_fraction: Fraction = Field(0.8, description="The share of the items in a subsample.")
    feature_fraction: Fraction = Field(1.0, description="The share of the features in a subsample.")
    restarts: int = Field(1, ge=1, le=1000, description="For k-means: starts in each subsample.")
    route: Route | None = Field(
        None,
        description="exact holds the consensus of every pair; sampled needs memory linear in the items. By default "
        f"exact, unless it does not fit, or there are over {EXACT_UP_TO:,} items and the algorithm needs no matrix.",
    )
    null_references: References = Field(
        DEFAULT_REFERENCES,
        description="Data sets without clusters to compare with, for each part of the test; a close call takes 200. "
        "0 turns the test off, and `k` is then the most stable one.",
    )
    level: float = Field(DEFAULT_LEVEL, ge=1e-6, le=0.5, description="Clusters are reported at a p-value up to this.")
    rcsi: bool = Field(False, description="Add M3C's RCSI for each k, which takes 2,600 more resamples.")

    example: ClassVar[dict[str, Any]] = {"dataset": "wine", "k": [2, 3, 4, 5], "resamples": 200}

    @property
    def ks(self) -> list[int]:
        return as_list(self.k)

    @property
    def traits(self) -> Traits:
        return TRAITS[self.algorithm or "hierarchical"]

    @property
    def on_distances(self) -> bool:
        return self.feature_fraction == 1 and not self.traits.needs_coordinates

    def subsample_size(self, n_items: int) -> int:
        return share(n_items, self.item_fraction)

    def subsample_width(self, n_features: int) -> int:
        return max(1, share(n_features, self.feature_fraction))

    def resolve(self, inputs: Inputs) -> Self:
        dataset = self.source(inputs)
        check_orientation(dataset)
        spec = self.resolve_items(dataset)
        if spec.traits.needs_centres:
            check_centre(dataset, spec.metric)
        if dataset.type == "distances" and spec.feature_fraction < 1:
            raise InvalidInput("invalid_parameter", "Distances have no features for `feature_fraction` to draw.")
        if spec.rcsi and (dataset.type != "table" or spec.metric in ("jaccard", "hamming")):
            raise InvalidInput(
                "invalid_parameter",
                "`rcsi` draws normal references, so it needs a table, and a `metric` other than jaccard or hamming.",
            )
        spec = spec.model_copy(update={"k": subsample_ks(dataset, spec.ks, spec.item_fraction, 10)})
        options = spec._options(dataset)
        return next((option for option in options if option.cost(inputs).memory <= inputs.memory_limit), options[-1])

    def _options(self, dataset: Dataset) -> list[Self]:
        """The ways to do what was asked, best first. What the user named stays; a linkage names hierarchical."""
        algorithms, options = [self.algorithm or "hierarchical"], []
        if not self.algorithm and not self.linkage and not needs_matrix(self, "kmeans", dataset):
            too_slow = dataset.n_items > TREES_UP_TO and self.route != "exact"
            algorithms = ["kmeans"] if too_slow else ["hierarchical", "kmeans"]
        for algorithm in algorithms:
            option = self.model_copy(update={"algorithm": algorithm, "linkage": self.linkage or "ward"})
            long = dataset.n_items > EXACT_UP_TO and not option._needs_matrix(dataset)
            routes = [self.route] if self.route else ["sampled"] if long else ["exact", "sampled"]
            options += [option.model_copy(update={"route": route}) for route in routes]
        return options

    def _needs_matrix(self, dataset: Dataset) -> bool:
        if self.traits.builds_tree and searches_points(self, str(self.algorithm), self.linkage, dataset):
            return False
        return needs_matrix(self, str(self.algorithm), dataset)

    def cost(self, inputs: Inputs) -> Cost:
        dataset = self.source(inputs)
        return Cost(memory=self._memory(dataset), seconds=self._seconds(dataset), advice=self._advice(dataset))

    def _memory(self, dataset: Dataset) -> int:
        n, exact = dataset.n_items, self.route == "exact"
        # Distances take 4 bytes a pair, and the trees' working rows about 2. A summary shares the distances.
        clustering = (2 if exact else 6) * n * n if self._needs_matrix(dataset) else 0
        summary = 9 * (n if exact else min(n, max(SAMPLE, 2 * self.ks[-1]))) ** 2
        overlaps = (16 if exact else 8 * self.resamples) * sum(k * k for k in self.ks[-2:])
        labels = n * len(self.ks) * (2 * self.resamples + 100)
        test = verdict_bytes(n, self.null_references)
        return self.points_bytes(dataset) + clustering + summary + overlaps + labels + test

    def _seconds(self, dataset: Dataset) -> float:
        n, width, fits = dataset.n_items, dataset.n_features, self.resamples * len(self.ks)
        if needs_matrix(self, str(self.algorithm), dataset):
            passes = self.resamples if self.traits.builds_tree else 4 * fits * self.restarts
            matrices = self.resamples if self.feature_fraction < 1 else 1
            fitting = n * n * (4e-10 * passes + 3e-11 * width * matrices)
        else:
            fitting = 1e-8 * n * (width + 10) * fits * self.restarts
        resampling = fitting * self.traits.relative_cost + 2e-9 * n * fits
        rcsi = resampling * (min(n, 1000) / n) ** 2 * 2600 / self.resamples if self.rcsi else 0
        test = 2e-6 * judged_items(n, self.null_references) * self.null_references
        return self.preprocess.seconds(dataset) + resampling + rcsi + test

    def _advice(self, dataset: Dataset) -> str:
        if needs_matrix(self, "kmeans", dataset):
            return "Use fewer items, or fewer `resamples` and values of `k`."
        return (
            "`algorithm` kmeans on the sampled `route` needs no matrix; its memory grows with the items, the "
            "`resamples` and the values of `k`."
        )

    def citations(self) -> list[str]:
        return [
            citations.MONTI,
            citations.WILKERSON,
            citations.SENBABAOGLU,
            citations.HENNIG,
            citations.ROUSSEEUW,
            TRAITS[str(self.algorithm)].citation,
            _BODINIER,
            *(VERDICT_CITATIONS if self.null_references else []),
            *([_M3C] if self.rcsi else []),
        ]
