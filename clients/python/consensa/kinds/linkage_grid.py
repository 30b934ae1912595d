"""`linkage_grid`: the search over distances, linkages and cuts."""

from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import BaseModel, Field

from consensa.algorithms import TRAITS
from consensa.errors import InvalidInput
from consensa.preprocess import Preprocess
from consensa.schemas import citations
from consensa.schemas.clustering import ItemsResult, check_k, check_metric, default_ks
from consensa.schemas.genes import CHOUDHURY, with_genes_as_items
from consensa.spec import Cost, Inputs, Spec, upload_as
from consensa.vocabulary import Id, Ks, Linkage, Metric, as_list
from consensa.working_sizes import TREES_AT_ONCE

T = TypeVar("T", bound=str)


class Cut(BaseModel):
    """One partition's scores."""

    k: int
    score: float | None = Field(
        description="Unit-free: the silhouette beyond that of noise, scaled down if the cut only trims one cluster."
    )
    silhouette: float | None = Field(description="The exact mean, in the combination's metric.")
    within: float | None = Field(description="The mean distance to the centroid, averaged over the clusters.")
    fitness: float | None = Field(description="The paper's, reconstructed: silhouette / within. It carries units.")
    largest: int = Field(description="The size of the largest cluster.")


class Choice(Cut):
    """A combination at one of its cuts."""

    metric: Metric
    linkage: Linkage
    sizes: list[int] = Field(description="Falling, as the clusters are numbered.")
    cophenetic: float | None = Field(description="The correlation between the distances and the tree's heights.")


class Combination(Choice):
    """A metric and a linkage, at the cut with the best score."""

    by_fitness: Cut | None = Field(description="The cut that the paper's fitness would choose.")
    by_k: list[Cut]


class Combined(Cut):
    """A consensus of the combinations, scored in the best one's metric. `k` is the clusters delivered."""

    method: str
    sizes: list[int]
    labels: list[int]


class LinkageGridResult(ItemsResult):
    k: int
    best: Choice = Field(description="By score. Those within 1e-6 tie: the smaller k wins, then the listed order.")
    best_by_fitness: Choice | None = Field(description="The paper's choice, which depends on the data's unit.")
    combinations: list[Combination]
    ensembles: list[Combined]


class LinkageGrid(Spec[LinkageGridResult]):
    """Cluster genes by every distance and linkage, score every cut, and choose the best.

    Examples
    --------
    >>> import consensa
    >>> result = consensa.run(consensa.LinkageGrid(dataset="wine", k=range(2, 11)))
    >>> len(result.combinations)
    12
    """

    kind: Literal["linkage_grid"] = "linkage_grid"
    dataset: Id = Field(description="The id of a table whose items are genes.", json_schema_extra=upload_as("table"))
    metric: Metric | Annotated[list[Metric], Field(min_length=1)] = Field(
        ["euclidean", "manhattan", "chebyshev"], description="The distances to try."
    )
    linkage: Linkage | Annotated[list[Linkage], Field(min_length=1)] = Field(
        ["single", "complete", "average", "ward"], description="The linkages to try. ward is SciPy's, R's ward.D2."
    )
    k: Ks | None = Field(None, description="The cuts to score: 2 to 200, as far as the items allow.")
    preprocess: Preprocess = Preprocess()
    ensemble: bool = Field(False, description="Also combine all trees' cuts at the best k, by CSPA, HGPA and MCLA.")

    example: ClassVar[dict[str, Any]] = {"dataset": "wine", "k": list(range(2, 21))}

    @property
    def metrics(self) -> list[Metric]:
        return _listed(self.metric)

    @property
    def linkages(self) -> list[Linkage]:
        return _listed(self.linkage)

    @property
    def ks(self) -> list[int]:
        return as_list(self.k)

    def resolve(self, inputs: Inputs) -> Self:
        if self.preprocess.batch:
            raise InvalidInput("invalid_parameter", "`preprocess.batch` is for samples, and here the items are genes.")
        dataset = with_genes_as_items(inputs.dataset(self.dataset, "table"))
        self.preprocess.check(dataset)
        for metric in self.metrics:
            check_metric(dataset, metric, self.preprocess)
        if dataset.n_items < 3:
            raise InvalidInput("too_few_items", f"The grid needs 3 items or more, and there are {dataset.n_items}.")
        ks = self.ks or default_ks(dataset, 200)
        check_k(dataset, ks)
        return self.model_copy(update={"metric": self.metrics, "linkage": self.linkages, "k": ks})

    def cost(self, inputs: Inputs) -> Cost:
        dataset = with_genes_as_items(inputs.dataset(self.dataset, "table"))
        n = dataset.n_items
        cells = dataset.n_items * dataset.n_features
        trees = len(self.linkages)
        width = self.preprocess.width(dataset)
        return Cost(
            memory=4 * n * n + min(trees, TREES_AT_ONCE) * (0.6 * n * n + 8 * n * self.ks[-1]) + 56 * cells,
            seconds=len(self.metrics) * n * (7e-11 * n * width + trees * (3e-9 * n + 3e-8 * self.ks[-1])),
            advice="Use fewer genes, such as those that vary most, or a smaller `k`.",
        )

    def citations(self) -> list[str]:
        cited = [CHOUDHURY, TRAITS["hierarchical"].citation, citations.ROUSSEEUW]
        return [*cited, citations.STREHL] if self.ensemble else cited


def _listed(value: T | list[T]) -> list[T]:
    """In the order given, without repeats."""
    return list(dict.fromkeys(value if isinstance(value, list) else [value]))
