"""`explore`: the pipeline of Kakraba, Yadem and Abraham (2025) in one job."""

from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, Field

from consensa.algorithms import TRAITS
from consensa.errors import InvalidInput
from consensa.preprocess import Preprocess
from consensa.schemas import citations
from consensa.schemas.annotations import AnnotationsId, annotations_of
from consensa.schemas.clustering import ItemsResult, ItemsSpec
from consensa.schemas.subsampling import subsample_ks
from consensa.schemas.validity import INDEX_CITATIONS, TIBSHIRANI, Agreement, GapChoice, Partition
from consensa.schemas.verdict import DEFAULT_REFERENCES, VERDICT_CITATIONS, References, Verdict, verdict_bytes
from consensa.spec import Cost, Inputs
from consensa.vocabulary import Fraction, Ks, Linkage, Metric, as_list

_KAKRABA = (
    "Kakraba S et al. (2025). Unraveling protein secrets: machine learning unveils novel "
    "biologically significant associations among amino acids. Preprints.org, posted 6 May 2025."
)


class LinkageFit(BaseModel):
    linkage: Linkage
    metric: Metric | None = Field(description="Null for uploaded distances.")
    cophenetic: float | None = Field(description="The correlation of the tree's heights with the distances.")


class Pair(BaseModel):
    first: str
    second: str
    consensus: float = Field(description="The share of the resamples with both that put them together.")


class StableGroup(BaseModel):
    ids: list[str]
    consensus: float = Field(description="The mean over its pairs.")


class Stability(BaseModel):
    """The resampling consensus at the chosen k. Among equal pairs, the nearest or the farthest come first."""

    mean: float | None = Field(description="The mean consensus over all pairs.")
    pac: float | None = Field(description="The share of pairs with a consensus above 0.1 and up to 0.9.")
    most_stable_pairs: list[Pair] = Field(description="Those most often together.")
    least_stable_pairs: list[Pair] = Field(description="Those least often together.")
    ambiguous_pairs: list[Pair] = Field(description="Those together nearest to half of the time.")
    stable_groups: list[StableGroup] = Field(description="Groups in which every pair has a consensus of 0.85 or more.")
    outliers: list[str] = Field(description="Items that are usually apart from almost all others.")


class Compared(Partition):
    algorithm: str
    ari: float | None = Field(description="Agreement with the hierarchical clusters; noise counts as a cluster.")
    max_distance: float | None = Field(None, description="DBSCAN's radius, chosen from the data.")


class ExploreResult(ItemsResult):
    linkages: list[LinkageFit]
    linkage: Linkage
    metric: Metric | None
    k: int = Field(description="The k with the best silhouette.")
    by_k: list[Partition]
    gap: GapChoice | None
    verdict: Verdict | None = Field(description="Whether there are clusters at all, and how many.")
    consensus: Stability
    algorithms: list[Compared] = Field(description="Silhouette and Dunn are in the tree's metric for all.")
    agreement: list[Agreement] = Field(description="With each annotation that holds classes.")


class Explore(ItemsSpec[ExploreResult]):
    """Choose a linkage and a k, test how stable the clusters are, and compare three algorithms.

    Examples
    --------
    >>> import consensa
    >>> consensa.run(consensa.Explore(dataset="amino-acids")).table("assignments").shape[0]
    20
    """

    kind: Literal["explore"] = "explore"
    metric: Metric | None = Field(
        None, description="manhattan by default, jaccard for molecules. On continuous features Ward takes euclidean."
    )
    preprocess: Preprocess = Field(
        Preprocess(), description="Here `scale: auto`, the default, z-scores any continuous features."
    )
    linkage: Linkage | None = Field(
        None, description="By default the best of ward, average, complete and single by cophenetic correlation."
    )
    k: Ks | None = Field(None, description="The numbers of clusters to try: 2 to 5, as far as the items allow.")
    gap_references: int = Field(100, ge=0, le=10_000, description="For the gap statistic; 0 leaves it out.")
    resamples: int = Field(100, ge=1, le=100_000, description="How many subsamples the consensus clusters.")
    item_fraction: Fraction = Field(0.8, description="The share of the items in a subsample.")
    null_references: References = Field(DEFAULT_REFERENCES, description="For the verdict; 0 leaves it out.")
    annotations: AnnotationsId = None

    example: ClassVar[dict[str, Any]] = {"dataset": "amino-acids"}

    @property
    def ks(self) -> list[int]:
        return as_list(self.k)

    def resolve(self, inputs: Inputs) -> Self:
        dataset = self.source(inputs)
        annotations_of(inputs, self.annotations, dataset)
        spec = self
        if dataset.type == "table":
            auto = self.preprocess.scales_mixed_units and self.metric not in ("jaccard", "hamming")
            steps = self.preprocess.model_copy(update={"scale": "zscore"} if auto else {})
            spec = self.model_copy(update={"metric": self.metric or "manhattan", "preprocess": steps})
        if spec.gap_references == 1:
            raise InvalidInput("invalid_parameter", "`gap_references` must be 0, or at least 2.")
        ks = subsample_ks(dataset, spec.ks, spec.item_fraction, 5)
        return spec.resolve_items(dataset).model_copy(update={"k": ks})

    def cost(self, inputs: Inputs) -> Cost:
        dataset = self.source(inputs)
        n, width = dataset.n_items, self.preprocess.features_before_pca(dataset)
        labels = (3 * self.resamples + 24 * sum(self.ks)) * n
        return Cost(
            memory=17 * n * n + 2 * self.points_bytes(dataset) + labels + verdict_bytes(n, self.null_references),
            seconds=self.preprocess.seconds(dataset)
            + n * n * (5e-10 * (300 + self.resamples) + (1e-9 + 1e-10 * width) * (2 + self.gap_references)),
        )

    def citations(self) -> list[str]:
        return [
            _KAKRABA,
            *INDEX_CITATIONS,
            *[TIBSHIRANI] * bool(self.gap_references),
            citations.MONTI,
            *(VERDICT_CITATIONS if self.null_references else []),
            *(TRAITS[algorithm].citation for algorithm in ("hierarchical", "kmeans", "dbscan")),
        ]
