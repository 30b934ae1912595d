"""What every molecule format comes down to before any structure is parsed, and the decoding of ready fingerprints."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from consensa_analysis.readers.source import unreadable
from consensa_engine.chem.fingerprints import row_bytes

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
MOST_BITS = 65_536
_DIGITS = {"bits": re.compile(r"[01]+"), "hex": re.compile(r"(?:[0-9a-fA-F]{2})+")}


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


def decode(records: Records) -> tuple[list[bytes | str], int]:
    """Each row in whole 64-bit words, or why it cannot be read; and the length in bits.

    Bits run from left to right. Hex is in the order of FPS: byte by byte, the lowest bit of each first. The
    length is the one declared, or else the commonest.
    """
    hexadecimal, digits = records.form == "hex", _DIGITS[records.form]
    texts = [text.removeprefix("0x") for text in records.texts]
    lengths = Counter(len(text) for text in texts if digits.fullmatch(text))
    usual = lengths.most_common(1)[0][0] if lengths else 0
    length = records.length or (4 * usual if hexadecimal else usual)
    if length > MOST_BITS:
        raise unreadable(f"The fingerprints have {length:,} bits, and the limit is {MOST_BITS:,}.")
    expected = 2 * -(-length // 8) if hexadecimal else length

    def row(text: str) -> bytes | str:
        if not digits.fullmatch(text):
            return f"not a fingerprint in {records.form}" if text else "no fingerprint"
        if len(text) != expected:
            return f"{len(text):,} digits, where {expected:,} are expected"
        value = int.from_bytes(bytes.fromhex(text), "little") if hexadecimal else int(text[::-1], 2)
        if value >> length:
            return f"a bit is set beyond the {length:,} declared"
        return value.to_bytes(row_bytes(length), "little")

    return [row(text) for text in texts], length
