"""What a `cluster` job says of Butina's cutoffs, of nearest neighbours, and of folds that keep clusters whole."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

Measure = Annotated[
    Literal["similarity", "distance"],
    Field(description="Tanimoto's similarity under jaccard, and otherwise the distance in the job's metric."),
]


class Cutoff(BaseModel):
    """Butina's clusters at one `max_distance`."""

    max_distance: float
    k: int = Field(description="The number of clusters, singletons among them.")
    singletons: int
    largest: int = Field(description="The size of the largest cluster.")
    labels: list[int] = Field(description="Each item's cluster, from 1.")


class NearestNeighbours(BaseModel):
    """A histogram of how near each item is to the nearest other one."""

    measure: Measure
    n_measured: int = Field(description="All the items, or a random sample of them, each measured against all.")
    median: float
    edges: list[float] = Field(description="A bin holds its lower edge; the last holds its upper one too.")
    counts: list[int]


class Fold(BaseModel):
    fold: int
    size: int
    clusters: int
    tested: int | None = Field(None, description="If the molecules' activities are hits and misses.")
    hits: int | None = None


class Folds(BaseModel):
    """Folds for training and testing a model, such that no cluster is split between two."""

    of_items: list[int] = Field(description="Each item's fold, from 1.")
    folds: list[Fold]
    measure: Measure
    nearest: float = Field(description="The median, over the items, for the nearest item of another fold.")
    nearest_at_random: float = Field(description="The same for random folds of these sizes.")
