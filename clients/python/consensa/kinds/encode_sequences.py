"""`encode_sequences`: protein or peptide sequences to a table of descriptors."""

import re
from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, Field

from consensa.datasets import Dataset, LeftOut
from consensa.errors import InvalidInput
from consensa.schemas.descriptors import CATALOGUE, NUMERIC_SETS, SetName, citations_of, n_properties, residue_table
from consensa.spec import Cost, Inputs, Result, Spec, upload_as
from consensa.vocabulary import Id
from consensa.wording import counted, listing

Method = Literal["position", "mean", "acc"]

_DEFAULT_SET = "z-scales-5"
_WOLD = (
    "Wold S, Jonsson J, Sjöström M, Sandberg M, Rännar S (1993). DNA and peptide sequences and chemical processes "
    "multivariately modelled by principal component analysis and partial least-squares projections to latent "
    "structures. Analytica Chimica Acta 277:239–253."
)


class Lengths(BaseModel):
    """In residues, without gaps."""

    shortest: int
    median: float
    longest: int


class EncodeSequencesResult(Result):
    dataset: str = Field(description="The id of the new table, with a row for each sequence.")
    n_items: int
    n_features: int
    method: Method
    lengths: Lengths
    gaps: int
    nonstandard: dict[str, int] = Field(description="How often each non-standard letter occurs.")
    left_out: list[LeftOut]


class EncodeSequences(Spec[EncodeSequencesResult]):
    """Turn sequences into a table of amino-acid descriptors, ready for clustering.

    Examples
    --------
    >>> import consensa
    >>> from pathlib import Path
    >>> _ = Path("peptides.fasta").write_text(">a\\nACDEFGHIK\\n>b\\nLMNPQRSTV\\n")
    >>> consensa.run(consensa.EncodeSequences(dataset="peptides.fasta", method="mean")).table().shape
    (2, 6)
    """

    kind: Literal["encode_sequences"] = "encode_sequences"
    dataset: Id = Field(
        description="The id of sequences, or a table with a column of them.",
        json_schema_extra=upload_as("sequences"),
    )
    descriptors: SetName | None = Field(None, description=f"A built-in set: {_DEFAULT_SET} by default.")
    descriptor_table: Id | None = Field(
        None, description="The id of your own set, in place of a built-in one.", json_schema_extra=upload_as("table")
    )
    method: Literal["auto", Method] = Field(
        "auto",
        description="position needs aligned sequences; mean and acc (auto-cross-covariance) take any lengths. "
        "auto is position if all are equally long, and mean if not.",
    )
    max_lag: int = Field(3, ge=1, le=100, description="For acc: pair residues up to this far apart.")
    nonstandard: Literal["substitute", "refuse"] = Field(
        "substitute",
        description="substitute reads U as C and O as K; B, Z, J and X get the mean of the residues they stand for.",
    )
    sequence_column: str | None = Field(
        None, max_length=255, description="For a table: the column of sequences, if its name does not say so."
    )

    example: ClassVar[dict[str, Any]] = {"dataset": "peptides", "descriptors": "vhse", "method": "acc"}

    def source(self, inputs: Inputs) -> Dataset:
        return inputs.dataset(self.dataset, "sequences", "table", "annotations")

    def method_for(self, shortest: int, longest: int) -> Method:
        """The method to use, given the sequences' lengths with gaps."""
        if self.method == "position" and shortest < longest:
            raise InvalidInput(
                "not_aligned",
                f"`method` position needs sequences of one length, but they run from {shortest:,} to {longest:,}. "
                "Align them, or choose mean or acc.",
            )
        if self.method != "auto":
            return self.method
        return "position" if shortest == longest else "mean"

    def no_column(self, dataset: Dataset) -> InvalidInput:
        """The error for a table in which no column of sequences is found."""
        named = f"column {self.sequence_column!r}" if self.sequence_column else "column"
        others = f" Its other columns are {listing(dataset.annotations)}." if dataset.annotations else ""
        hint = f" If they are the ids, give `sequence_column` {dataset.id_column!r}." if dataset.id_column else ""
        return InvalidInput("no_sequences", f"{dataset.filename} has no {named} of sequences.{others}{hint}")

    def resolve(self, inputs: Inputs) -> Self:
        dataset = self.source(inputs)
        counts = dataset.facts.counts
        if self.descriptor_table and self.descriptors:
            raise InvalidInput("invalid_parameter", "Give `descriptors` or `descriptor_table`, not both.")
        if self.descriptor_table:
            residue_table(inputs, self.descriptor_table)
        names_a_set = self.descriptor_table or self.descriptors
        spec = self if names_a_set else self.model_copy(update={"descriptors": _DEFAULT_SET})
        if self.sequence_column in dataset.annotations:
            return spec
        if dataset.type != "sequences":
            if self.sequence_column:
                may_have_sequences = self.sequence_column == dataset.id_column
            else:
                may_have_sequences = bool(dataset.annotations or re.search("(?i)seq|peptide", dataset.id_column or ""))
            if not may_have_sequences:
                raise self.no_column(dataset)
            return spec
        if self.nonstandard == "refuse" and counts["nonstandard"]:
            raise InvalidInput(
                "nonstandard_residues",
                f"{counted(counts['nonstandard'], 'residue is', 'residues are')} B, J, O, U, X or Z, and "
                "`nonstandard` is refuse.",
            )
        return spec.model_copy(update={"method": self.method_for(counts["shortest"], counts["longest"])})

    def cost(self, inputs: Inputs) -> Cost:
        dataset = self.source(inputs)
        if self.descriptor_table:
            components = n_properties(residue_table(inputs, self.descriptor_table))
        else:
            components = CATALOGUE[self.descriptors].n_components if self.descriptors in NUMERIC_SETS else 20
        counts = dataset.facts.counts
        length = counts.get("longest", counts.get("even_text", 1))
        cells = dataset.n_items * components * {"mean": 1, "acc": components * self.max_lag}.get(self.method, length)
        letters = counts.get("letters", max(length, 30) * dataset.n_items)
        return Cost(
            memory=20 * cells + 2 * letters + 200 * dataset.n_items,
            seconds=2e-8 * cells + 1e-6 * dataset.n_items + 1e-9 * letters * cells / dataset.n_items,
            advice="Use `method` mean, a smaller set, or fewer sequences.",
        )

    def citations(self) -> list[str]:
        cited = citations_of([self.descriptors] if self.descriptors else [])
        return [*cited, _WOLD] if self.method == "acc" else cited
