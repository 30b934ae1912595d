"""`pleiotropy`: how the genes that several datasets share differ between their conditions."""

from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, Field

from consensa.datasets import Dataset
from consensa.errors import InvalidInput
from consensa.schemas.dataset_names import Name, names_for
from consensa.schemas.genes import CHOUDHURY, is_wide, turned_by_format
from consensa.spec import Cost, Inputs, Result, Spec, upload_as
from consensa.vocabulary import Id, Linkage


class Condition(BaseModel):
    """One dataset."""

    name: str
    dataset: str
    n_genes: int
    n_samples: int
    n_missing: int = Field(description="Missing values in the shared genes; the summaries leave them out.")


class SharedGene(BaseModel):
    """Lists run over the conditions, on the common scale."""

    id: str
    rank: int = Field(description="From 1, by falling difference. Ties keep the first dataset's order.")
    difference: float = Field(description="The largest gap between two conditions, in mean or in SD.")
    explained: float | None = Field(description="The share of the gene's variance that lies between conditions.")
    control: bool = Field(description="True if the id is that of a control probe or spike-in.")
    highest: str
    lowest: str
    mean: list[float]
    median: list[float]
    sd: list[float]
    variance: list[float]
    tree: str = Field(description="The tree of the conditions, in Newick.")
    height: float = Field(description="The height of its root.")
    enrichment: dict[str, float | str | None] = Field(
        default_factory=dict, description="The gene's row of the uploaded scores."
    )


class NearMatch(BaseModel):
    """Ids that every dataset has, but for case or punctuation."""

    ids: list[list[str]] = Field(description="Each condition's spellings.")
    joined: bool = Field(description="Whether they were taken for one gene.")


class EnrichmentColumn(BaseModel):
    name: str
    n_genes: int = Field(description="Shared genes that have a value.")
    spearman: float | None = Field(description="Its rank correlation with the genes' difference.")


class PleiotropyResult(Result):
    conditions: list[Condition]
    n_shared: int
    n_controls: int
    genes: list[SharedGene] = Field(description="By rank.")
    near_matches: list[NearMatch]
    left_out: list[str] = Field(description="Shared genes with under two values in some condition.")
    enrichment: list[EnrichmentColumn]


class Pleiotropy(Spec[PleiotropyResult]):
    """Find the genes that several datasets share, and rank them by how much they differ between the conditions.

    Examples
    --------
    >>> import consensa
    >>> import pandas as pd
    >>> liver = pd.DataFrame({"a": [9.1, 2.0], "b": [8.9, 2.2]}, index=["ALB", "ACTB"])
    >>> lung = pd.DataFrame({"c": [1.2, 2.1], "d": [0.8, 1.9]}, index=["ALB", "ACTB"])
    >>> result = consensa.run(consensa.Pleiotropy(datasets=[liver, lung], names=["liver", "lung"], scale="none"))
    >>> result.genes[0].id, result.genes[0].highest
    ('ALB', 'liver')
    """

    kind: Literal["pleiotropy"] = "pleiotropy"
    datasets: list[Id] = Field(
        min_length=2,
        max_length=50,
        description="The ids of expression tables, one for each condition. Their samples may differ.",
        json_schema_extra=upload_as("table"),
    )
    names: list[Name] | None = Field(None, description="The conditions' names: by default, those of the files.")
    genes: Literal["auto", "items", "features"] = Field(
        "auto", description="Where the genes lie. auto takes the items, unless a table is plainly samples × genes."
    )
    scale: Literal["quantile", "zscore", "none"] = Field(
        "quantile",
        description="How each sample is made comparable: quantile gives normal scores by rank, whatever the unit "
        "or logarithm; zscore suits datasets that are all on a log scale; none, those normalised together.",
    )
    match: Literal["exact", "loose"] = Field(
        "exact", description="loose also joins ids that differ only in case or punctuation, where that is unambiguous."
    )
    metric: Literal["euclidean", "manhattan", "chebyshev"] = Field(
        "chebyshev", description="The distance between two conditions' summaries of a gene."
    )
    linkage: Linkage = Field("average", description="For each gene's tree of conditions.")
    enrichment: Id | None = Field(
        None,
        description="The id of a table of scores with a row for each gene, to join to the ranking.",
        json_schema_extra=upload_as("annotations", "table"),
    )
    show: list[Name] = Field(
        [], max_length=48, description="The genes whose trees the report draws: by default, the first 12."
    )

    example: ClassVar[dict[str, Any]] = {"datasets": ["vhse", "fasgai", "blosum"]}

    def transposes(self, dataset: Dataset) -> bool:
        """Whether the genes are this dataset's features."""
        if self.genes == "auto":
            return turned_by_format(dataset) or is_wide(dataset)
        return self.genes == "features"

    def resolve(self, inputs: Inputs) -> Self:
        datasets = [inputs.dataset(id, "table") for id in self.datasets]
        if len(set(self.datasets)) < len(datasets):
            raise InvalidInput("invalid_parameter", "`datasets` names one dataset twice; each is one condition.")
        for dataset in datasets:
            n_samples = dataset.n_items if self.transposes(dataset) else dataset.n_features
            if n_samples < 2:
                raise InvalidInput("too_few_samples", f"{dataset.filename} has one sample, and an SD needs two.")
        if self.enrichment:
            inputs.dataset(self.enrichment, "annotations", "table")
        return self.model_copy(update={"names": names_for(datasets, self.names)})

    def cost(self, inputs: Inputs) -> Cost:
        datasets = [inputs.dataset(id, "table") for id in self.datasets]
        cells = [dataset.n_items * dataset.n_features for dataset in datasets]
        genes = min(dataset.n_features if self.transposes(dataset) else dataset.n_items for dataset in datasets)
        return Cost(
            memory=8 * sum(cells) + 48 * max(cells) + genes * (3000 + 500 * len(datasets)),
            seconds=1e-7 * sum(cells) + 1e-4 * genes,
            advice="Use fewer genes or samples.",
        )

    def citations(self) -> list[str]:
        return [CHOUDHURY]
