"""Parts of a `characterize` result: hazard ratios, gene sets, and how clusters reproduce in another cohort."""

from typing import Literal

from pydantic import BaseModel, Field

COX = "Cox DR (1972). Regression models and life-tables. Journal of the Royal Statistical Society B 34:187–220."
KAPP = (
    "Kapp AV, Tibshirani R (2007). Are clusters found in one dataset present in another dataset? Biostatistics 8:9–31."
)


class Hazard(BaseModel):
    """One term of a Cox model. Its figures are null if it has no finite estimate, as for a group without events."""

    term: str = Field(description="`cluster`, or a covariate.")
    level: str | None = Field(description="The cluster or the class; null for a number, whose ratio is for one unit.")
    reference: str | None = Field(description="The level that it is compared with.")
    hazard_ratio: float | None
    lower: float | None = Field(description="With `upper`, Wald's 95% interval.")
    upper: float | None
    p_value: float | None = Field(description="Of Wald's test.")


class Cox(BaseModel):
    """A proportional hazards model of the clusters and the covariates together."""

    covariates: list[str]
    n_items: int = Field(description="Items with a time, an outcome and every covariate.")
    events: int
    p_value: float | None = Field(description="Of the likelihood ratio test of the clusters, beyond the covariates.")
    hazards: list[Hazard]


class EnrichedSet(BaseModel):
    """A gene set among a cluster's higher markers, or among its lower ones."""

    cluster: int
    direction: Literal["higher", "lower"]
    gene_set: str
    set_size: int = Field(description="Its genes that were measured.")
    markers: int = Field(description="The marker genes that were taken.")
    overlap: int
    expected: float
    p_value: float = Field(description="Hypergeometric, among all the measured genes.")
    fdr: float = Field(description="Benjamini and Hochberg's, over the sets of this cluster and direction.")
    genes: list[str] = Field(description="Those of the overlap, the strongest marker first.")


class Enrichment(BaseModel):
    n_genes: int = Field(description="The measured genes. Features of one gene count once.")
    n_genes_in_sets: int = Field(description="Those of them that the file names.")
    n_sets: int = Field(description="The sets that were tested.")
    sets: list[EnrichedSet] = Field(description="Up to ten within `fdr` for each cluster and direction, best first.")


class Reproduction(BaseModel):
    """How one of a model's clusters reproduces among the items that were assigned to it."""

    cluster: int | None = Field(description="Null for a group of a tree that is split further.")
    path: str | None = Field(description="In a tree. A group is tested among the items of its parent.")
    size: int
    training_size: int
    in_group_proportion: float | None = Field(
        description="The share of its items whose nearest neighbour in the cohort is in it too."
    )
    by_chance: float | None = Field(description="The mean of that, for groups of its size by shuffled centroids.")
    p_value: float | None = Field(description="Null if it took under three items, or all.")
    reproduces: bool = Field(description="Whether the p-value is within `fdr`, after correction across the clusters.")
