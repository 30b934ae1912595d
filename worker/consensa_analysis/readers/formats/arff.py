"""Weka's ARFF, dense and sparse. Attributes that are not numeric become annotations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from consensa_analysis.readers.blocks import Block
from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.formats.fields import Fields
from consensa_analysis.readers.source import Source, unreadable

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_VALUE = re.compile(rf"(?:^|[,\t])\s*+((?:\d+\s+)?(?:{_QUOTED})|[^,\t]*)")
_NUMERIC = re.compile(r"(numeric|real|integer)\b", re.IGNORECASE)


@dataclass(frozen=True)
class _Attribute:
    name: str
    numeric: bool
    zero: str
    """What a sparse row means by leaving it out."""


def read(source: Source) -> Cells:
    lines = [(number, line.strip()) for number, line in enumerate(source.text.split("\n"), 1)]
    lines = [(number, line) for number, line in lines if line and not line.startswith("%")]
    start = next((i for i, (_, line) in enumerate(lines) if line.lower().startswith("@data")), 0)
    if start < 2:
        raise unreadable("The ARFF file lacks its `@attribute` lines or its `@data` line.")
    attributes = [_attribute(number, line) for number, line in lines[1:start]]
    source.check_size(8 * len(attributes) * (len(lines) - start))
    fields = Fields(",", list(range(len(attributes))))

    def blocks() -> Iterator[Block]:
        step = 1 + 2**17 // len(attributes)
        for first in range(start + 1, len(lines), step):
            yield fields.checked((n, _row(n, line, attributes)) for n, line in lines[first : first + step])

    textual = frozenset(i for i, attribute in enumerate(attributes) if not attribute.numeric)
    return Cells([attribute.name for attribute in attributes], blocks, items="rows", textual=textual)


def _attribute(number: int, line: str) -> _Attribute:
    match = _ATTRIBUTE.fullmatch(line)
    if not match or match[2].lower().startswith("relational"):
        raise unreadable(f"Line {number} ({line[:40]!r}) is not a numeric, nominal, string or date attribute.")
    zero = _unquoted(_VALUE.findall(match[2].strip("{}"))[0]) if match[2].startswith("{") else "0"
    return _Attribute(_unquoted(match[1]), bool(_NUMERIC.match(match[2])), zero)


def _row(number: int, line: str, attributes: list[_Attribute]) -> list[str]:
    if not line.startswith("{"):
        return list(map(_unquoted, _VALUE.findall(line))) if re.search("['\"\t]", line) else line.split(",")
    row = [attribute.zero for attribute in attributes]
    for entry in filter(None, _VALUE.findall(line.strip("{} "))):
        match = re.fullmatch(r"(\d{1,9})\s+(.+)", entry)
        if not match or int(match[1]) >= len(row):
            raise unreadable(f"Line {number}: {entry[:40]!r} is not an attribute's index and a value.")
        row[int(match[1])] = _unquoted(match[2])
    return row


def _unquoted(text: str) -> str:
    text = text.strip()
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if re.fullmatch(_QUOTED, text) else text
