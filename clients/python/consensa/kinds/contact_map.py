"""`contact_map`: predicting protein contacts with a trained model."""

from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, Field

from consensa.datasets import LeftOut
from consensa.schemas import proteins
from consensa.schemas.balancing import SAGHAFI
from consensa.schemas.proteins import Evidence, ProteinCounts, TopPrecision
from consensa.spec import Cost, Inputs, Result, Spec, job_of, upload_as
from consensa.vocabulary import Id


class PredictedChain(BaseModel):
    id: str
    file: str = Field(description="Its contacts, in CASP RR format.")
    length: int
    evidence: Evidence
    expected_contacts: float = Field(description="The sum of its probabilities.")
    expected_precision: TopPrecision = Field(description="The mean probability of the top L/5: needs no structure.")
    top_precision: TopPrecision | None = Field(description="Against its structure, where one was given.")
    relative: str | None = Field(description="The closest related chain that the model was trained on.")


class ContactMapResult(Result):
    chains: list[PredictedChain]
    left_out: list[LeftOut]
    top_precision: TopPrecision | None = Field(description="The mean over the chains with a structure.")


class ContactMap(Spec[ContactMapResult]):
    """Give each pair of residues its probability of being in contact."""

    kind: Literal["contact_map"] = "contact_map"
    dataset: Id = Field(
        description="The id of proteins: PSSMs, alignments or both. Structures serve only to check the prediction.",
        json_schema_extra=upload_as("proteins"),
    )
    model: Id = Field(
        description="The id of a finished `contact_model` job.", json_schema_extra=job_of("contact_model")
    )

    example: ClassVar[dict[str, Any]] = {"dataset": "PROTEINS", "model": "contact_model"}

    def resolve(self, inputs: Inputs) -> Self:
        dataset = inputs.dataset(self.dataset, "proteins")
        inputs.job(self.model, "contact_model")
        if not ProteinCounts.of(dataset).profiled:
            raise proteins.nothing_usable(dataset, "a PSSM, an HSSP profile or an alignment to predict from")
        return self

    def cost(self, inputs: Inputs) -> Cost:
        counts = ProteinCounts.of(inputs.dataset(self.dataset, "proteins"))
        threads = inputs.threads if counts.longest <= proteins.LONGEST_IN_PARALLEL else 1
        return Cost(
            memory=6 * counts.cells + counts.working_memory(threads),
            seconds=0.05 + 4e-6 * counts.cells + 7e-11 * counts.most_rows**3,
            advice=proteins.MEMORY_ADVICE,
        )

    def citations(self) -> list[str]:
        return [SAGHAFI, *proteins.CITATIONS]
