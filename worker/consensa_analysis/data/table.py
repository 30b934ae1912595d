"""The stored form of the dataset types `table`, `distances` and `annotations`."""

import math
from dataclasses import dataclass, field

from consensa_engine.arrays import Floats


@dataclass(frozen=True)
class Table:
    """Items in rows, whichever way the file had them.

    In `distances` the features are the ids. `annotations` have no features: every column is an annotation.
    """

    ids: list[str]
    features: list[str]
    values: Floats
    """(items, features); NaN where missing."""
    annotations: dict[str, list[str | None]] = field(default_factory=dict)
    """Columns that describe the items, as the text in the file; None where missing."""

    def features_as_text(self) -> dict[str, list[str | None]]:
        """In the form of `annotations`."""
        return {
            name: [None if math.isnan(value) else f"{value:.15g}" for value in column]
            for name, column in zip(self.features, self.values.T.tolist(), strict=True)
        }
