"""The stored form of the dataset types `table`, `distances` and `annotations`."""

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
