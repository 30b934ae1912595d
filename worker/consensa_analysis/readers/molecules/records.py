"""What every molecule format comes down to, before any structure is parsed."""

import re
from dataclasses import dataclass, field
from typing import Literal

from consensa_analysis.readers.cells import MISSING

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
    notes: list[str] = field(default_factory=list)


def id_name(names: list[str]) -> str | None:
    """The column or tag whose name most suggests the compounds' ids."""
    return next((name for pattern in _ID_NAMES for name in names if pattern.fullmatch(name)), None)


def annotation(cells: list[str]) -> list[str | None]:
    """None where missing. Beside `+`, a `-` is a result."""
    missing = MISSING - {"-"} if "+" in cells else MISSING
    return [None if cell in missing else cell for cell in cells]
