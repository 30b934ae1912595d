"""What every molecule format comes down to, before any structure is parsed."""

import re
from dataclasses import dataclass, field
from typing import Literal

from consensa_analysis.readers.cells import MISSING_LABELS

Form = Literal["smiles", "mol", "bits", "hex"]

MOSTLY = 0.9
"""The share of the records that shows a file's layout, so that a few faulty ones do not change how all are read."""

_ID_NAMES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"id|(compound|molecule|mol|cpd|cmpd)[ _.-]?id",
        r"(?!.*(target|assay|plate|batch|doc|class|cluster|well))((.*[ _.-])?(c?id|idnumber|identifier))",
        r"((compound|molecule|mol|drug|pref|generic)[ _.-]?)?name|_name|title|compound|molecule|drug",
    )
]


@dataclass(frozen=True)
class Records:
    """Lists of equal length, with an entry for each record in the file."""

    form: Form
    texts: list[str]
    ids: list[str]
    """Empty text where the file gives none."""
    lines: list[int]
    annotations: dict[str, list[str | None]] = field(default_factory=dict)
    length: int | None = None
    """The bits of a ready fingerprint, if the file declares them."""


def id_names(names: list[str]) -> list[str]:
    """The columns or tags whose names suggest the compounds' ids, the likeliest first."""
    return [name for pattern in _ID_NAMES for name in names if pattern.fullmatch(name)]


def best_id(columns: dict[str, list[str]], structures: list[str]) -> str | None:
    """The likeliest by its name of those that tell the structures apart, as an assay's or a supplier's id does not."""
    distinct = {name: len(set(columns[name])) for name in id_names(list(columns))}
    enough = MOSTLY * min(len(set(structures)), max(distinct.values(), default=0))
    return next((name for name, count in distinct.items() if count >= enough), None)


def annotation(cells: list[str]) -> list[str | None]:
    """None where missing."""
    return [None if cell in MISSING_LABELS else cell for cell in cells]
