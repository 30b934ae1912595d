"""How good a partition is: what the results of `cluster` and `explore` share."""

from pydantic import BaseModel, Field

from consensa.datasets import Dataset
from consensa.schemas.citations import ROUSSEEUW

INDEX_CITATIONS = [
    ROUSSEEUW,
    "Caliński T, Harabasz J (1974). A dendrite method for cluster analysis. Communications in Statistics 3:1–27.",
    "Davies DL, Bouldin DW (1979). A cluster separation measure. IEEE Transactions on Pattern Analysis and "
    "Machine Intelligence 1:224–227.",
    "Dunn JC (1974). Well-separated clusters and optimal fuzzy partitions. Journal of Cybernetics 4:95–104.",
]
TIBSHIRANI = (
    "Tibshirani R, Walther G, Hastie T (2001). Estimating the number of clusters in a data set via the gap "
    "statistic. Journal of the Royal Statistical Society B 63:411–423."
)


class Indices(BaseModel):
    """Noise takes no part in any. Those that need a mean are Euclidean, and null for uploaded distances."""

    silhouette: float | None = Field(description="The mean, in the job's metric; from −1 to 1, higher is better.")
    calinski_harabasz: float | None = Field(description="Variance between clusters over that within; higher is better.")
    davies_bouldin: float | None = Field(description="Spread over the distance between means; lower is better.")
    dunn: float | None = Field(description="The least distance between clusters over the greatest within one.")
    inertia: float | None = Field(description="The sum of squared distances to the clusters' means.")


class Partition(Indices):
    """One way to divide the items."""

    k: int = Field(description="The number of clusters, not counting noise.")
    sizes: list[int]
    noise: int = Field(description="Items in no cluster.")
    labels: list[int] = Field(description="Each item's cluster, from 1; -1 is noise.")
    gap: float | None = Field(None, description="The gap statistic.")
    gap_se: float | None = Field(None, description="Its standard error.")


class GapChoice(BaseModel):
    """What the gap statistic says. It starts from k = 1, which means no clusters."""

    at_one: float | None = Field(description="The gap at k = 1.")
    at_one_se: float | None
    one_standard_error: int | None = Field(description="The first k that the next does not beat by a standard error.")
    largest: int | None = Field(description="The k with the largest gap.")


class Agreement(BaseModel):
    """The clusters against known classes, over the items that have one. Noise counts as one more cluster."""

    annotation: str
    n_classes: int
    n_items: int
    ari: float | None = Field(description="The adjusted Rand index: 1 if they are the same, about 0 by chance.")
    nmi: float | None = Field(description="Mutual information over the arithmetic mean of the entropies.")


def has_gap(dataset: Dataset, metric: str | None) -> bool:
    """Uniform references stand in for continuous features alone."""
    return dataset.type == "table" and metric not in ("jaccard", "hamming")
