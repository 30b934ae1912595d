"""The stored form of the dataset types `table`, `distances` and `annotations`."""

import math
from dataclasses import dataclass, field

from consensa_engine.arrays import Floats, Ints


@dataclass(frozen=True)
class Limit:
    """A feature's detection limit, and the items whose results, such as `<LOD`, stated none and so took this one."""

    feature: str
    above: bool
    """Whether it is the upper limit."""
    value: float
    """The tightest that the file states, or else the feature's most extreme measurement; NaN without either."""
    share: float
    """The part of the limit that stands in for a result: a half under `censored=half_limit`, otherwise all."""
    items: Ints
    weights: Floats
    """The part of each item's value that the stand-in makes up: 1, unless replicates were combined."""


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
    units: dict[str, str] = field(default_factory=dict)
    """By feature, where the file gave one apart from the feature's name."""
    limits: list[Limit] = field(default_factory=list)
    """Those that stand in for censored results."""
    gene_names: dict[str, str] = field(default_factory=dict)
    """By feature, where the file gave one apart from the feature's id."""
    cofactors: dict[str, float] = field(default_factory=dict)
    """Of cytometry, by feature: the values are arcsinh(x / cofactor); with 0, as the file had them."""

    def features_as_text(self) -> dict[str, list[str | None]]:
        """In the form of `annotations`."""
        return dict(zip(self.features, map(numbers_as_text, self.values.T), strict=True))


def numbers_as_text(values: Floats) -> list[str | None]:
    """As the cells of an annotation."""
    return [None if math.isnan(value) else f"{value:.15g}" for value in values.tolist()]
