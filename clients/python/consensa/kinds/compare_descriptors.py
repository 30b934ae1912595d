"""`compare_descriptors`: how differently descriptor sets see the amino acids."""

from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, Field, model_validator

from consensa.errors import InvalidInput
from consensa.schemas.dataset_names import Name, names_for
from consensa.schemas.descriptors import NUMERIC_SETS, NumericSet, citations_of, n_properties, residue_table
from consensa.spec import Cost, Inputs, Result, Spec, upload_as
from consensa.vocabulary import Id
from consensa.wording import listing


class ComparedSet(BaseModel):
    name: str
    title: str
    n_components: int
    distances: list[list[float]] = Field(description="Euclidean, between the `residues`, scaled to a largest of 1.")


class Analysis(BaseModel):
    """The differences between sets, and a PCA of their table. Lists run over `names`."""

    names: list[str]
    titles: list[str]
    mean: list[list[float]] = Field(description="The mean absolute difference over the 400 cells.")
    sd: list[list[float]] = Field(description="Its standard deviation, with divisor 399.")
    scores: list[list[float]] = Field(description="Each set on the first three principal components of `mean`.")
    explained: list[float] = Field(description="Those components' shares of the variance.")


class Disagreement(BaseModel):
    """Where two sets differ."""

    sets: list[str]
    mean: float
    residues: dict[str, float] = Field(description="Each residue's mean difference to the other 19, falling.")
    pair: list[str] = Field(description="The two residues whose distance differs most.")


class CompareDescriptorsResult(Result):
    residues: list[str]
    sets: list[ComparedSet]
    full: Analysis
    limited: Analysis = Field(description="From each set's first two components, so that a set's variants merge.")
    disagreements: list[Disagreement] = Field(description="For every two sets, from the most different.")
    complementary: list[str] = Field(description="The `count` sets whose two most alike differ most.")


class CompareDescriptors(Spec[CompareDescriptorsResult]):
    """Compare amino-acid descriptor sets by the distances that they put between residues.

    Examples
    --------
    >>> import consensa
    >>> result = consensa.run(consensa.CompareDescriptors(sets=["z-scales-3", "z-scales-5", "vhse"]))
    >>> result.disagreements[-1].sets
    ['z-scales-3', 'z-scales-5']
    """

    kind: Literal["compare_descriptors"] = "compare_descriptors"
    sets: list[NumericSet] = Field(list(NUMERIC_SETS), description="The built-in sets: all 12 numeric ones by default.")
    datasets: list[Id] = Field(
        [],
        max_length=20,
        description="The ids of your own sets: tables with the 20 amino acids as rows or as columns.",
        json_schema_extra=upload_as("table"),
    )
    names: list[Name] | None = Field(None, description="Names for your own sets: by default, those of the files.")
    scale: Literal["auto", "none", "zscore"] = Field(
        "auto", description="For your own sets. auto z-scores one whose components are in mixed units, and says so."
    )
    count: int = Field(4, ge=2, le=6, description="How many complementary sets to suggest.")
    pair: list[Name] | None = Field(
        None, min_length=2, max_length=2, description="Two sets to draw in detail: by default, the most different."
    )

    example: ClassVar[dict[str, Any]] = {"sets": ["z-scales-3", "vhse", "t-scales", "blosum"], "count": 2}

    @model_validator(mode="before")
    @classmethod
    def _one_dataset(cls, given: Any) -> Any:
        """`dataset`, as other kinds name their input, is short for `datasets` with one id."""
        if isinstance(given, dict) and "dataset" in given and "datasets" not in given:
            given = dict(given)
            given["datasets"] = [given.pop("dataset")]
        return given

    def resolve(self, inputs: Inputs) -> Self:
        sets = list(dict.fromkeys(self.sets))
        names = names_for([residue_table(inputs, id) for id in self.datasets], self.names, sets)
        all_names = [*sets, *names]
        if len(all_names) < 2:
            raise InvalidInput("invalid_parameter", "A comparison needs two sets, from `sets` and `datasets` together.")
        if self.pair and len(set(self.pair) & set(all_names)) < 2:
            raise InvalidInput("invalid_parameter", f"`pair` needs two different sets out of {listing(all_names, 32)}.")
        return self.model_copy(update={"sets": sets, "names": names, "count": min(self.count, len(all_names))})

    def cost(self, inputs: Inputs) -> Cost:
        n_uploaded = sum(n_properties(residue_table(inputs, id)) for id in self.datasets)
        return Cost(
            memory=1e6 + 800 * n_uploaded, seconds=0.02 + 1e-6 * n_uploaded, advice="Use sets with fewer components."
        )

    def citations(self) -> list[str]:
        return citations_of(self.sets)
