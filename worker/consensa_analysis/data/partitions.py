"""The stored form of the dataset type `partitions`."""

from dataclasses import dataclass, field

import numpy as np

from consensa_engine.arrays import Array


@dataclass(frozen=True)
class Partitions:
    """Clusterings of the same items."""

    ids: list[str]
    names: list[str]
    labels: Array
    """(partitions, items), in the narrowest signed type: from 0 in order of first appearance; -1 where missing."""
    levels: list[list[str]]
    """For each partition, the text of its labels."""
    descriptions: dict[str, list[str | None]] = field(default_factory=dict)
    """The file's other columns, which are no clusterings."""

    @property
    def annotations(self) -> dict[str, list[str | None]]:
        """The labels as the file had them, for the jobs that test clusters against columns."""
        rows = zip(self.names, self.levels, self.labels, strict=True)
        texts = {name: np.array([*levels, None], object)[labels].tolist() for name, levels, labels in rows}
        return texts | self.descriptions
