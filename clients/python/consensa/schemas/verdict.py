"""The verdict on the number of clusters."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from consensa.schemas.validity import TIBSHIRANI

DEFAULT_LEVEL, DEFAULT_REFERENCES = 0.01, 50

VERDICT_CITATIONS = [
    TIBSHIRANI,
    "Biernacki C, Celeux G, Govaert G (2000). Assessing a mixture model for clustering with the integrated "
    "completed likelihood. IEEE Transactions on Pattern Analysis and Machine Intelligence 22:719–725.",
]


def _enough(references: int) -> int:
    if 0 < references < 5:
        raise ValueError("the test needs at least 5 references, and 0 turns it off")
    return references


References = Annotated[int, Field(ge=0, le=10_000), AfterValidator(_enough)]


class Verdict(BaseModel):
    k: int = Field(description="The number of clusters; 1 means no evidence of any.")
    p_value: float | None = Field(
        description="Against data without clusters, corrected across the k tested, and never below 1e-6. "
        "Null if the test is off, or no null model is sound."
    )
    level: float = Field(description="The largest p-value that counts as evidence.")
    reason: str = Field(description="The verdict in one sentence.")
    runners_up: list[int] = Field(description="The next best k, at most three, best first. Empty if `k` is 1.")
    outliers: list[str] = Field(description="The ids of items that lie far from the rest. They make no cluster.")


def judged_items(n_items: int, references: int) -> int:
    """How many of the items the test takes."""
    return min(n_items, 1000) if references else 0


def verdict_bytes(n_items: int, references: int) -> int:
    return 24 * judged_items(n_items, references) ** 2
