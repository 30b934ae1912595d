"""Weka's ARFF, dense and sparse. Attributes that are not numeric become annotations, and so do instance weights."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from consensa_analysis.readers.blocks import Block
from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.source import Source, unreadable

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_UNCOMMENTED = re.compile(rf"(?:(?<!\w)(?:{_QUOTED})|[^%])*+")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_VALUE = re.compile(rf"(?:^|[,\t])\s*+((?:\d+\s+)?(?:{_QUOTED})|[^,\t]*)")
_NUMERIC = re.compile(r"(numeric|real|integer)\b", re.IGNORECASE)
_WEIGHTED = re.compile(r"(.*[^,\s])[,\s]*\{\s*([-+\d.eE]+)\s*\}")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


class _Attribute(NamedTuple):
    name: str
    numeric: bool
    zero: str
    """What a sparse row means by leaving it out."""


def read_arff(source: Source) -> Cells:
    bare = (_UNCOMMENTED.findall(line)[0] if "%" in line else line for line in source.text.split("\n"))
    lines = [(number, line.strip()) for number, line in enumerate(bare, 1) if line.strip()]
    start = next((i for i, (_, line) in enumerate(lines) if line.lower().startswith("@data")), 0)
    if start < 2:
        raise unreadable("The ARFF file lacks its `@attribute` lines or its `@data` line.")
    attributes, instances = [_attribute(number, line) for number, line in lines[1:start]], lines[start + 1 :]
    source.check_size(8 * len(attributes) * len(instances))
    header = [attribute.name for attribute in attributes]
    strings = frozenset(i for i, attribute in enumerate(attributes) if not attribute.numeric)
    if any(line.endswith("}") and _WEIGHTED.fullmatch(line) for _, line in instances):
        header.append("instance weight")
        source.record.assign([len(attributes)], "annotation", "the format")
        source.record.notes.append("The instances' weights were kept as an annotation. Each instance counts once.")

    def blocks() -> Iterator[Block]:
        step = 1 + 2**17 // len(header)
        for part in (instances[first : first + step] for first in range(0, len(instances), step)):
            rows = [_row(number, line, attributes)[: len(header)] for number, line in part]
            yield Block.of([number for number, _ in part], len(header), rows)

    return Cells(header, blocks, source.record, items="rows", strings=strings)


def _attribute(number: int, line: str) -> _Attribute:
    match = _ATTRIBUTE.fullmatch(line)
    if not match or match[2].lower().startswith("relational"):
        raise unreadable(f"Line {number} ({line[:40]!r}) is no numeric, nominal, string or date attribute.", [number])
    zero = _unquoted(_VALUE.findall(match[2].strip("{}"))[0]) if match[2].startswith("{") else "0"
    return _Attribute(_unquoted(match[1]), bool(_NUMERIC.match(match[2])), zero)


def _row(number: int, line: str, attributes: list[_Attribute]) -> list[str]:
    """An instance's values, and then its weight."""
    weighted = _WEIGHTED.fullmatch(line) if line.endswith("}") else None
    line, weight = weighted.groups() if weighted else (line, "1")
    if not line.startswith("{"):
        row = list(map(_unquoted, _VALUE.findall(line))) if re.search("['\"\t?]", line) else line.split(",")
        if len(row) < len(attributes) or "".join(row[len(attributes) :]).strip():
            raise unreadable(f"Line {number} has {len(row)} values for {len(attributes)} attributes.", [number])
        return [*row[: len(attributes)], weight]
    row = [attribute.zero for attribute in attributes]
    for entry in filter(None, _VALUE.findall(line.strip("{} "))):
        match = re.fullmatch(r"(\d{1,9})\s+(.+)", entry)
        if not match or int(match[1]) >= len(row):
            raise unreadable(f"Line {number}: {entry[:40]!r} is not an attribute's index and a value.", [number])
        row[int(match[1])] = _unquoted(match[2])
    return [*row, weight]


def _unquoted(text: str) -> str:
    def unescaped(escape: re.Match[str]) -> str:
        return chr(int(escape[1][1:], 16)) if len(escape[1]) > 1 else _ESCAPES.get(escape[1], escape[1])

    text = "" if text.strip() == "?" else text.strip()
    if not re.fullmatch(_QUOTED, text):
        return text
    return re.sub(r"\\(u(?![dD][89a-fA-F])[\da-fA-F]{4}|.)", unescaped, text[1:-1])
