"""What every kind that clusters items keeps, for the jobs that build on it."""

from dataclasses import dataclass

import numpy as np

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
    outliers: Flags | None = None
    """The items that a verdict set aside. They have a label, but no new item is compared with them."""

    @property
    def reference_labels(self) -> Ints:
        """`labels`, with -1 for the outliers too."""
        return self.labels if self.outliers is None else np.where(self.outliers, -1, self.labels)
