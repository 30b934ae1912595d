"""The classes of a table's rows."""

import math
import re
from dataclasses import dataclass

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds.undersample import label_among
from consensa_analysis.data.table import Table
from consensa_engine.arrays import Ints

MOST_CLASSES = 100


@dataclass(frozen=True)
class Classes:
    names: list[str]
    """The largest class first; ties by name."""
    codes: Ints
    """Each row's place in `names`; -1 where it has no label."""
    feature: int | None
    """The column of `values` that holds the labels, unless an annotation does."""

    @property
    def lookalikes(self) -> list[str]:
        """The names that differ from another only in case or in how a number is written, as `No` or `1.0`."""
        plain = [re.sub(r"(?<=\d)\.0+$", "", name.casefold()) for name in self.names]
        return [name for name, spelling in zip(self.names, plain, strict=True) if plain.count(spelling) > 1]


def classes_of(table: Table, label: str) -> Classes:
    label_among(label, list(table.annotations), table.features)
    if label in table.annotations:
        return classes_of_text(table.annotations[label], label)
    feature = table.features.index(label)
    values, codes = np.unique(table.values[:, feature] + 0.0, return_inverse=True)
    names = [None if math.isnan(value) else repr(value).removesuffix(".0") for value in values.tolist()]
    return _ranked(names, codes, label, feature)


def classes_of_text(cells: list[str | None], label: str, advice: str = "") -> Classes:
    """`advice` is added to the error for a column that holds no classes."""
    places = {name: place for place, name in enumerate(set(cells))}
    return _ranked(list(places), np.fromiter(map(places.__getitem__, cells), np.int64, len(cells)), label, None, advice)


def _ranked(names: list[str | None], codes: Ints, label: str, feature: int | None, advice: str = "") -> Classes:
    sizes = np.bincount(codes).tolist()
    order = sorted((-sizes[place], name, place) for place, name in enumerate(names) if name is not None)
    if not 2 <= len(order) <= MOST_CLASSES:
        raise InvalidInput(
            "invalid_parameter",
            f"Undersampling takes 2 to {MOST_CLASSES} classes, and the column {label!r} has {len(order):,}. "
            f"Name the column of classes in `label`{advice}.",
        )
    ranks = np.full(len(names), -1)
    ranks[[place for _, _, place in order]] = np.arange(len(order))
    return Classes([name for _, name, _ in order], ranks[codes], feature)
