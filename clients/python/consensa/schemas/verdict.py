"""The verdict on the number of clusters."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from consensa.algorithms import SAMPLED_ITEMS

DEFAULT_LEVEL, DEFAULT_REFERENCES = 0.05, 100

VERDICT_CITATIONS = [
    "Liu Y, Hayes DN, Nobel A, Marron JS (2008). Statistical significance of clustering for high-dimension, "
    "low-sample size data. Journal of the American Statistical Association 103:1281–1293.",
]

Evidence = Literal["distinct", "overlapping", "none", "untested"]


def _enough(references: int) -> int:
    if 0 < references < 5:
        raise ValueError("the test needs at least 5 references, and 0 turns it off")
    return references


References = Annotated[int, Field(ge=0, le=10_000), AfterValidator(_enough)]


class Verdict(BaseModel):
    """How many clusters there are, and how strong the evidence is."""

    k: int = Field(description="The number of clusters; 1 exactly when `evidence` is none.")
    evidence: Evidence | None = Field(
        None,
        description="distinct: gaps part all the clusters. overlapping: there is more structure than in noise, but "
        "some run into each other, and may be parts of a continuum. none: no evidence of clusters. untested: the test "
        "is off, or no null model is sound. Null in a result of release 0.2.0 or earlier.",
    )
    p_value: float | None = Field(
        description="Of the reported k, against data without clusters, corrected across k and never below 1e-6. "
        "If `k` is 1, the least of any k. Null if untested."
    )
    level: float = Field(description="The largest p-value that counts as evidence.")
    reason: str = Field(description="The verdict in one sentence.")
    touching: list[tuple[int, int]] = Field([], description="The pairs of clusters that no gap parts.")
    runners_up: list[int] = Field(
        description="Other k that pass the test and score at least half as well: at most three, best first."
    )
    outliers: list[str] = Field(description="The ids of items that lie far from the rest. They make no cluster.")


def judged_items(n_items: int, references: int) -> int:
    """How many of the items the test takes."""
    return min(n_items, SAMPLED_ITEMS) if references else 0


def verdict_bytes(n_items: int, references: int) -> int:
    """The memory that the test takes."""
    judged = judged_items(n_items, references)
    return 14 * judged**2 + 12_000 * min(judged, 500)
