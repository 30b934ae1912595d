"""`consensus`: resampling consensus clustering, and a verdict on k."""

from typing import Any, ClassVar, Literal, Self

from pydantic import Field

from consensa.algorithms import (
    FIRST_RESAMPLES,
    LANDMARKS,
    LARGEST_AUTOMATIC_K,
    NMF_RESAMPLES,
    SAMPLED_ITEMS,
    SCOUTS,
    TRAITS,
    AlgorithmWithK,
    Traits,
    factorising_seconds,
    most_resamples,
    subsample_size,
)
from consensa.datasets import Dataset
from consensa.errors import InvalidInput
from consensa.schemas import citations
from consensa.schemas.clustering import check_centre, check_orientation, distinct_items
from consensa.schemas.matrix_use import EXACT_UP_TO, Route, needs_matrix, searches_points
from consensa.schemas.study import Crispness, StudyResult, StudySpec
from consensa.schemas.subsampling import subsample_ks
from consensa.schemas.tree import Tree
from consensa.schemas.validity import Agreement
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
from consensa.working_sizes import WIDE

_BODINIER = (
    "Bodinier B, Vuckovic D, Rodrigues S, Filippi S, Chiquet J, Chadeau-Hyam M (2023). Automated calibration of "
    "consensus weighted distance-based clustering approaches using sharp. Bioinformatics. "
    "doi:10.1093/bioinformatics/btad635."
)
_M3C = (
    "John CR, Watson D, Russ D, et al. (2020). M3C: Monte Carlo reference-based consensus clustering. "
    "Scientific Reports 10:1816."
)


class ConsensusAtK(Crispness):
    """The consensus at one k. Lists run over the clusters, or over the items in the input's order."""

    k: int
    pac: float | None = Field(description="The share of pairs with a consensus above 0.1 and up to 0.9.")
    sizes: list[int]
    effect_size: float | None = Field(
        None, description="Standard deviations by which the data beat references without clusters; null if untested."
    )
    p_value: float | None = Field(None, description="Of the tests of structure and of gaps, corrected across k.")
    stability: float | None = Field(None, description="About the mean ARI between two resamples.")
    score: float | None = Field(
        None, description="Of stability and separation. The verdict is the k with the highest, of those that pass."
    )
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


class ConsensusResult(Verdict, StudyResult):
    """`clusters` are the verdict's. `by_k` labels every item at every k tried, whatever the verdict."""

    cut: int | None = Field(
        description="The entry of `by_k` that `clusters` come from. Null if `k` is 1, or if `preprocess.auto` is "
        "false and there are outliers, which `by_k` then includes and the verdict does not."
    )
    sizes: list[int] = Field(description="Of the verdict's clusters.")
    jaccard: list[float | None] = Field(description="Their stability; null if `k` is 1.")
    item_consensus: list[float | None] = Field(description="With them; null for an item that was only placed.")
    by_k: list[ConsensusAtK]
    resamples: int | None = Field(None, description="How many subsamples were clustered.")
    route: Route
    pac_error: float = Field(
        description="The largest standard error of PAC and the CDF from sampling pairs; 0 if exact."
    )
    unsampled_pairs: int = Field(description="Pairs never drawn together, whose consensus is unknown.")
    agreement: list[Agreement] = Field([], description="Of the verdict's clusters with each annotation of classes.")
    tree: Tree | None = Field(
        None, description="With `recursive`. The clusters are then its leaves, and `by_k` is of its first split."
    )

    def at(self, k: int) -> ConsensusAtK:
        """The consensus at one of the k tried. There is none at 1."""
        return {entry.k: entry for entry in self.by_k}[k]


class Consensus(StudySpec[ConsensusResult]):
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
        description="The numbers of clusters to try: 2 to 10 as far as the items allow, and more while "
        "the evidence grows. "
        "The verdict is one of them, or 1 if there is no evidence of clusters.",
    )
    largest_k: int | None = Field(
        None,
        ge=2,
        le=LARGEST_AUTOMATIC_K,
        description=f"How far the range of k may grow: to {LARGEST_AUTOMATIC_K}, or not at all for nmf or a given `k`.",
    )
    algorithm: Literal["pooled", AlgorithmWithK] | None = Field(
        None,
        description="What clusters each subsample. The default, pooled, takes Ward's linkage, k-means or spectral "
        "clustering at random, and counts them all in one consensus. Under gower the default is pam.",
    )
    linkage: Linkage | None = Field(
        None, description="For hierarchical, which it implies: ward by default, which is SciPy's and R's ward.D2."
    )
    resamples: int | None = Field(
        None,
        ge=1,
        le=100_000,
        description=f"How many subsamples to cluster: 1,000; for nmf {NMF_RESAMPLES}; for pooled or under gower "
        f"{FIRST_RESAMPLES} and more until the answer is settled.",
    )
    item_fraction: Fraction = Field(0.8, description="The share of the items in a subsample.")
    feature_fraction: Fraction = Field(1.0, description="The share of the features in a subsample.")
    restarts: int = Field(1, ge=1, le=1000, description="For k-means and nmf: starts in each subsample.")
    route: Route | None = Field(
        None,
        description="exact holds the consensus of every pair; sampled needs memory linear in the items. By default "
        f"exact, unless it does not fit, or there are over {LANDMARKS:,} items for pooled, or over {EXACT_UP_TO:,} "
        "for an algorithm that needs no matrix.",
    )
    null_references: References = Field(
        DEFAULT_REFERENCES,
        description="Data sets without clusters to compare with; a clear case takes only 20. "
        "0 turns the test off, and `k` is then the most stable one.",
    )
    level: float = Field(DEFAULT_LEVEL, ge=1e-6, le=0.5, description="Clusters are reported at a p-value up to this.")
    rcsi: bool = Field(False, description="Add M3C's RCSI for each k, which takes 2,600 more resamples.")
    recursive: bool = Field(
        False,
        description="Split each cluster again, with features chosen afresh, until the verdict finds none. The clusters "
        "are the leaves of that tree. `k` is for the first split alone.",
    )

    example: ClassVar[dict[str, Any]] = {"dataset": "wine", "k": [2, 3, 4, 5], "resamples": 200}

    @property
    def ks(self) -> list[int]:
        return as_list(self.k)

    @property
    def traits(self) -> Traits:
        return TRAITS[self._algorithm]

    @property
    def _algorithm(self) -> str:
        """A linkage names hierarchical. Pooled's graph would follow every combination of a mixed table's levels."""
        return self.algorithm or ("hierarchical" if self.linkage else "pam" if self.metric == "gower" else "pooled")

    @property
    def on_distances(self) -> bool:
        return self.feature_fraction == 1 and not self.traits.needs_coordinates

    def subsample_width(self, n_features: int) -> int:
        return max(1, subsample_size(n_features, self.feature_fraction))

    def resolve(self, inputs: Inputs) -> Self:
        dataset = self.source(inputs)
        check_orientation(dataset)
        if self.recursive and not self.null_references:
            raise InvalidInput("invalid_parameter", "`recursive` stops by the verdict, so it needs `null_references`.")
        spec = self._with_defaults(dataset).resolve_study(inputs)
        if spec.traits.needs_centres:
            check_centre(dataset, spec.metric)
        if dataset.type == "distances" and spec.feature_fraction < 1:
            raise InvalidInput("invalid_parameter", "Distances have no features for `feature_fraction` to draw.")
        if spec.rcsi and (dataset.type != "table" or spec.metric in ("jaccard", "hamming")):
            raise InvalidInput(
                "invalid_parameter",
                "`rcsi` draws normal references, so it needs a table, and a `metric` other than jaccard or hamming.",
            )
        ks = subsample_ks(dataset, spec.ks, spec.item_fraction, min(spec.largest_k or 10, 10))
        largest = min(spec.largest_k or 0, distinct_items(dataset), dataset.n_items // 3)
        spec = spec.model_copy(update={"k": ks, "largest_k": largest if largest > ks[-1] else None})
        options = [spec.model_copy(update={"route": route}) for route in spec._routes(dataset)]
        return next((option for option in options if option.cost(inputs).memory <= inputs.memory_limit), options[-1])

    def _with_defaults(self, dataset: Dataset) -> Self:
        """Settle what follows from the parameters that were named."""
        algorithm = self._algorithm
        preprocess = self.preprocess
        if preprocess.reduce is None and not self.views:
            nothing_named = algorithm == "pooled" and not self.metric and self.feature_fraction == 1
            possible = preprocess.auto and dataset.type == "table" and preprocess.impute != "pairwise"
            preprocess = preprocess.model_copy(update={"reduce": nothing_named and possible})
        # In few features, a median can put an item between the clusters, and several such items make another.
        is_narrow_and_short = dataset.n_features < WIDE and dataset.n_items <= EXACT_UP_TO
        if preprocess.reduce and dataset.facts.n_missing and is_narrow_and_short:
            preprocess = preprocess.model_copy(update={"impute": preprocess.impute or "knn"})
        slow, until_settled = self.traits.factorises, algorithm == "pooled" or self.metric == "gower"
        defaults = {
            "algorithm": algorithm,
            "linkage": self.linkage or "ward",
            "preprocess": preprocess,
            "resamples": self.resamples or (None if until_settled else NMF_RESAMPLES if slow else 1000),
            "largest_k": self.largest_k or (None if self.k or slow else LARGEST_AUTOMATIC_K),
        }
        return self.model_copy(update=defaults)

    def _routes(self, dataset: Dataset) -> list[Route]:
        """Best first."""
        if self.route:
            return [self.route]
        if self.traits.uses_landmarks:
            many = dataset.n_items > LANDMARKS
        else:
            many = dataset.n_items > EXACT_UP_TO and not self._needs_matrix(dataset)
        return ["sampled"] if many else ["exact", "sampled"]

    def _resampled_items(self, dataset: Dataset) -> int:
        """All, or the landmarks."""
        if self.traits.uses_landmarks and self.route == "sampled":
            return min(dataset.n_items, max(LANDMARKS, 2 * self.ks[-1]))
        return dataset.n_items

    def _needs_matrix(self, dataset: Dataset) -> bool:
        if self.traits.builds_tree and searches_points(self, str(self.algorithm), self.linkage, dataset):
            return False
        return needs_matrix(self, str(self.algorithm), dataset)

    def cost(self, inputs: Inputs) -> Cost:
        dataset = self.source(inputs)
        memory, seconds = self.study_cost(inputs)
        seconds = (seconds + self._seconds(dataset)) * (3 if self.recursive else 1)
        return Cost(memory + self._memory(dataset), seconds, self._advice(dataset))

    def _memory(self, dataset: Dataset) -> int:
        n = self._resampled_items(dataset)
        resamples = self.resamples or most_resamples(n)
        exact = self.route == "exact" or self.traits.uses_landmarks
        # Distances take 4 bytes a pair, and the trees' working rows about 2. A summary shares the distances.
        clustering = (2 if exact else 6) * n * n if self._needs_matrix(dataset) else 0
        summary = 9 * (n if exact else min(n, max(SAMPLED_ITEMS, 2 * self.ks[-1]))) ** 2
        overlaps = (16 if exact else 8 * resamples) * sum(k * k for k in self.ks[-2:])
        # A placed item's consensus is one of a hundred numbers, which the result's lists share.
        labels = len(self.ks) * (2 * resamples * n + 100 * n + 60 * (dataset.n_items - n))
        test = verdict_bytes(n, self.null_references)
        return self.points_bytes(dataset) + clustering + summary + overlaps + labels + test

    def _seconds(self, dataset: Dataset) -> float:
        n, width = self._resampled_items(dataset), self.preprocess.width(dataset)
        resamples = self.resamples or 2 * FIRST_RESAMPLES
        fits = resamples * len(self.ks)
        if self.traits.factorises:
            fitting = resamples * self.restarts * factorising_seconds(n, width, self.ks)
        elif needs_matrix(self, str(self.algorithm), dataset):
            passes = resamples if self.traits.builds_tree else 4 * fits * self.restarts
            matrices = resamples if self.feature_fraction < 1 else 1
            fitting = n * n * (4e-10 * passes + 3e-11 * width * matrices)
        else:
            fitting = 1e-8 * n * (width + 10) * fits * self.restarts
        resampling = fitting * self.traits.relative_cost + 2e-9 * n * fits
        scouts = min(dataset.n_items, SCOUTS) if dataset.n_items > n else 0
        carrying = 2e-9 * ((dataset.n_items - n) * n + scouts**2) * (1 + width / 50)
        rcsi = resampling * (min(n, 1000) / n) ** 2 * 2600 / resamples if self.rcsi else 0
        test = 2e-6 * judged_items(n, self.null_references) * self.null_references
        return self.preprocess.seconds(dataset) + resampling + carrying + rcsi + test

    def _advice(self, dataset: Dataset) -> str:
        if self.traits.uses_landmarks and self.route == "sampled":
            return "Use fewer items, or fewer `resamples` and values of `k`."
        if needs_matrix(self, "kmeans", dataset):
            return "Leave `algorithm` and `route` out, since the default holds no matrix of all the items."
        return (
            "Leave `algorithm` and `route` out, or take `algorithm` kmeans on the sampled `route`. Neither holds a "
            "matrix of all the items."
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
            *self.study_citations(),
            *(VERDICT_CITATIONS if self.null_references else []),
            *([_M3C] if self.rcsi else []),
        ]
