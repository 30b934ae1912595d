"""What a recursive consensus keeps beside its `Model`, whose labels are the leaves: the model of each split."""

from dataclasses import dataclass

from consensa_analysis.data.model import Model
from consensa_engine.arrays import Ints

SPLITS = "splits"
"""The artifact's name."""
ROOT = "all"
"""The path of the group that holds every item."""


@dataclass(frozen=True)
class Split:
    """One group's own consensus."""

    items: Ints
    """The group's positions among the job's items, in the order of the model's labels."""
    model: Model


@dataclass(frozen=True)
class Splits:
    by_path: dict[str, Split]
    """The root, and every other group that was split. A group comes before its parts."""


def path_of(parent: str, cluster: int) -> str:
    """The path of a group's part."""
    return str(cluster) if parent == ROOT else f"{parent}.{cluster}"
