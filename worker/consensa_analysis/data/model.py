"""What every kind that clusters items keeps, for the jobs that build on it."""

from dataclasses import dataclass, field

import numpy as np

from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.preprocess.transform import Transform

MODEL = "model"
"""The artifact's name."""


@dataclass(frozen=True)
class FrozenView:
    """A view's table under `transform` gives its part of the joint points, for the items that have values in it."""

    dataset: str
    transform: Transform


@dataclass(frozen=True)
class Coding:
    """How a column of a mixed table becomes numbers."""

    name: str
    type: str
    """`number`, `ordered` or `category`."""
    levels: list[str]


@dataclass(frozen=True)
class Model:
    """The job's `clustered_table` under `transform` and `metric` gives back the items that were clustered."""

    dataset: str
    """With `views`, the first one's."""
    metric: str
    transform: Transform
    labels: Ints
    """Each item's cluster as the result numbers it, from 1; -1 is noise."""
    core: Flags
    """The items whose cluster is not in doubt."""
    outliers: Flags | None = None
    """The items that a verdict set aside. They have a label, but no new item is compared with them."""
    views: dict[str, FrozenView] = field(default_factory=dict)
    codings: list[Coding] = field(default_factory=list)
    """For Gower's distance, which is the Manhattan distance after `transform`."""
    metagenes: Floats | None = None
    """For NMF: (metagenes, the features used). New items are compared by their mixtures of these."""
    by_landmarks: bool = False
    """Most items only followed their nearest landmarks, so a sample of them says as much as all do."""

    @property
    def reference_labels(self) -> Ints:
        """`labels`, with -1 for the outliers too."""
        return self.labels if self.outliers is None else np.where(self.outliers, -1, self.labels)
