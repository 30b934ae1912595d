"""`derive_descriptors`: the ProtFP recipe, on any table of amino-acid properties."""

from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, Field

from consensa.schemas.descriptors import VAN_WESTEN, n_properties, residue_table
from consensa.spec import Cost, Inputs, Result, Spec, upload_as
from consensa.vocabulary import Fraction, Id


class Dropped(BaseModel):
    name: str
    reason: Literal["missing", "constant", "correlated"]
    like: str | None = Field(None, description="The property that stayed in its place, at that step.")
    correlation: float | None = None


class DeriveDescriptorsResult(Result):
    dataset: str = Field(description="The id of the new set, for comparing, encoding or clustering.")
    residues: list[str]
    components: list[str]
    scores: list[list[float]] = Field(description="Residues × components: the new descriptors.")
    explained: list[float] = Field(description="Each component's share of the kept properties' variance.")
    kept: list[str]
    loadings: list[list[float]] = Field(description="Kept properties × components.")
    dropped: list[Dropped] = Field(description="In the order in which they were dropped.")


class DeriveDescriptors(Spec[DeriveDescriptorsResult]):
    """Make a descriptor set from amino-acid properties: drop the redundant ones, then run a PCA.

    Examples
    --------
    >>> import consensa
    >>> derived = consensa.run(consensa.DeriveDescriptors(dataset="amino-acids", properties=12))
    >>> consensa.run(consensa.Cluster(dataset=derived.dataset, k=4)).n_items
    20
    """

    kind: Literal["derive_descriptors"] = "derive_descriptors"
    dataset: Id = Field(
        description="The id of a table of properties, such as AAindex, with the 20 amino acids as rows or as columns.",
        json_schema_extra=upload_as("table"),
    )
    properties: int = Field(
        58, ge=1, le=2**53, description="Drop the most co-varying properties until at most this many remain."
    )
    max_correlation: Fraction = Field(
        0.99, description="Go on dropping while two correlate above this, in either sign."
    )
    components: int = Field(8, ge=1, le=19, description="The fewest components to keep, if the table has as many.")
    variance: float = Field(0.75, ge=0, le=1, description="Keep more components until they explain this share.")

    example: ClassVar[dict[str, Any]] = {"dataset": "amino-acids", "properties": 12}

    def resolve(self, inputs: Inputs) -> Self:
        residue_table(inputs, self.dataset)
        return self

    def cost(self, inputs: Inputs) -> Cost:
        count = n_properties(residue_table(inputs, self.dataset))
        return Cost(memory=1e6 + 1200 * count, seconds=0.01 + 6e-9 * count**2, advice="Use fewer properties.")

    def citations(self) -> list[str]:
        return [VAN_WESTEN]
