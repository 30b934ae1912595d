"""The tree of sub-clusters that a recursive consensus reports."""

from pydantic import BaseModel, Field

from consensa.schemas.verdict import Evidence, Verdict


class Node(BaseModel):
    """A group of items, and the verdict on splitting it."""

    path: str = Field(description="`all` for the root; `1.2` is the second cluster within the first.")
    parent: str | None
    size: int
    cluster: int | None = Field(description="For a leaf, its number in the result's `clusters`.")
    jaccard: float | None = Field(description="Its stability in its parent's consensus.")
    k: int = Field(description="Its parts; 1 for a leaf.")
    evidence: Evidence | None
    p_value: float | None
    level: float = Field(description="The job's `level`, times this group's share of the items.")
    reason: str


class FirstSplit(Verdict):
    """What the job would have answered without `recursive`."""

    cut: int | None
    clusters: list[int]
    sizes: list[int]
    jaccard: list[float | None]
    item_consensus: list[float | None]


class Tree(BaseModel):
    nodes: list[Node] = Field(description="Each group, followed by its parts.")
    first_split: FirstSplit

    @property
    def leaves(self) -> list[Node]:
        """In the order of their cluster numbers."""
        return [node for node in self.nodes if node.cluster is not None]
