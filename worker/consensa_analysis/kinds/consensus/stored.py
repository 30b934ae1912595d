"""What a consensus job keeps for each k. Matrices, figures and trees are derived from it."""

from dataclasses import dataclass

from consensa_engine.arrays import Floats, Ints, Singles
from consensa_engine.consensus.votes import Votes


@dataclass(frozen=True)
class StoredK:
    votes: Votes
    tree: Floats
    silhouettes: Singles


@dataclass(frozen=True)
class Rerun:
    """The consensus behind the verdict, where that was run again on these items, without the outliers."""

    items: Ints
    consensus: StoredK


@dataclass(frozen=True)
class Stored:
    by_k: dict[str, StoredK]
    rerun: Rerun | None = None
    sample: Ints | None = None
    """The items that `by_k` covers, if not all."""


STORED = "consensus"
"""The artifact's name."""
