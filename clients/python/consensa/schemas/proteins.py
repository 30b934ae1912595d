"""What the two contact kinds share: limits, the facts of a `proteins` dataset, and scores."""

from typing import Literal, Self

from pydantic import BaseModel, Field

from consensa.datasets import Dataset, LeftOut
from consensa.errors import InvalidInput

SHORTEST, LONGEST = 12, 1500
"""The residues in a chain."""
MOST_ROWS = 3000
"""Of an alignment; a deeper one is thinned."""
LONGEST_IN_PARALLEL = 500
"""With a longer chain, `contact_map` predicts one at a time, for the memory that each needs."""
MEMORY_ADVICE = "Use fewer or shorter chains, or fewer threads (CONSENSA_THREADS)."

Evidence = Literal["alignment", "profile"]
"""What a prediction rests on: coevolution and the profile, or the profile alone."""

CITATIONS = [
    "Jones DT, Singh T, Kosciolek T, Tetchner S (2015). MetaPSICOV: combining coevolution methods for accurate "
    "prediction of contacts and long range hydrogen bonding in proteins. Bioinformatics 31:999–1006.",
    "Dunn SD, Wahl LM, Gloor GB (2008). Mutual information without the influence of phylogeny or entropy "
    "dramatically improves residue contact prediction. Bioinformatics 24:333–340.",
    "Wojdyr M (2022). GEMMI: a library for structural biology. Journal of Open Source Software 7:4200.",
]


class ProteinCounts(BaseModel):
    """The `facts.counts` of a `proteins` dataset."""

    profiled: int = Field(description="Chains with a PSSM, an HSSP profile or an alignment.")
    structures: int
    alignments: int
    trainable: int = Field(description="Chains with both a profile and a structure.")
    contacts: int
    cells: int = Field(description="The sum of the squared lengths of the chains with a profile.")
    longest: int
    most_rows: int
    largest_alignment: int = Field(description="In rows × columns.")

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        return cls(**dataset.facts.counts)

    def working_memory(self, threads: int) -> int:
        """The bytes that computing the features takes, with a chain on each thread."""
        pairs = (700 if self.alignments else 300) * min(threads * self.longest**2, self.cells)
        return pairs + min(threads, self.alignments) * (100 * self.largest_alignment + 28 * self.most_rows**2)


class TopPrecision(BaseModel):
    """The share of true contacts among a chain's L/5 likeliest pairs of a range, L being its solved residues."""

    short: float | None = Field(description="6 to 11 positions apart.")
    medium: float | None = Field(description="12 to 23 apart.")
    long: float | None = Field(description="24 or more apart.")


def nothing_usable(dataset: Dataset, need: str) -> InvalidInput:
    message = f"No chain in {dataset.filename!r} has {need}.{first_causes(dataset.left_out)}"
    return InvalidInput("no_usable_chain", message, ids=[entry.id for entry in dataset.left_out])


def first_causes(left_out: list[LeftOut]) -> str:
    """Sentences to end a message with."""
    return "".join(f" {entry.id}: {entry.reason}" for entry in left_out[:3])
