"""What every kind that clusters items keeps, for the jobs that build on it."""

from dataclasses import dataclass

from consensa_engine.arrays import Flags, Ints
from consensa_engine.preprocess.transform import Transform

MODEL = "model"
"""The artifact's name."""


@dataclass(frozen=True)
class Model:
    """The job's dataset under `transform` and `metric` gives back the items that were clustered."""

    dataset: str
    metric: str
    transform: Transform
    labels: Ints
    """Each item's cluster as the result numbers it, from 1; -1 is noise."""
    core: Flags
    """The items whose cluster is not in doubt."""
