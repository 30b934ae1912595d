"""Cutting delimited text into blocks of cells."""

import csv
import io
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import TextIO

import numpy as np

from consensa_analysis.readers.blocks import SPACES, Block, TextBlock
from consensa_analysis.readers.source import Source, unreadable

_FIRST, _PIECE = 2**16, 2**20
"""Characters in the first block, which is often all that is looked at, and in each later one."""
_COMPILED = "consensa_analysis.readers.formats.plain"
_SMALL, _LARGE = 2**14, 2**22
"""The bytes from which the compiled path is quicker than the csv module: once it is loaded, and even if it is not."""
_ENCLOSED = re.compile(r'(?<![^\t])"([^"\t]*)"(?![^\t\n])')

csv.field_size_limit(2**30)


def split_rows(lines: Iterable[str], separator: str, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    """Each row's last line, from 1, and its fields."""
    if separator == " ":
        lines = (line.strip(" \n") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    return ((reader.line_num, row) for row in reader)


def _pieces(stream: TextIO, end: str | None) -> Iterator[str]:
    """Whole rows, a few at first and then many, up to a line that starts with `end`."""
    size = _FIRST
    while text := stream.read(size):
        lines = [text, stream.readline()]
        odd = sum(_quotes(line) for line in lines if '"' in line) % 2
        # A quote that is still open after a thousand lines is a stray one.
        while odd and len(lines) < 1000 and (line := stream.readline()):
            lines.append(line)
            odd = (odd + line.count('"')) % 2
        text, size = "".join(lines), _PIECE
        if end and (last := f"\n{text}".find(f"\n{end}")) >= 0:
            yield text[:last]
            return
        yield text if text.endswith("\n") else f"{text}\n"
    if end:
        raise unreadable(f"The file is cut short: it has no line {end!r}.")


def _quotes(text: str) -> int:
    """Several times quicker than `str.count`."""
    return int(np.count_nonzero(np.frombuffer(text.encode(), np.uint8) == ord('"')))


@dataclass(frozen=True)
class Fields:
    separator: str
    columns: list[int]
    """The fields to keep. Others must be empty."""

    def blocks(self, source: Source, after: int, end: str | None = None) -> Iterator[Block]:
        """The rows below line `after`, up to a line that starts with `end`."""
        width = len(self.columns)
        pays = source.file.stat().st_size > (_SMALL if _COMPILED in sys.modules else _LARGE)
        fast = pays and self.columns[-1] < width and self.separator in "\t,;| "
        if fast:
            from consensa_analysis.readers.formats.plain import cut
        with source.open_text() as stream:
            for _ in islice(stream, after):
                pass
            for text in _pieces(stream, end):
                if found := fast and cut(text, self.separator, width):
                    yield replace(found[0], lines=found[0].lines + after)
                else:
                    yield self.checked(self._split(io.StringIO(text).readlines(), after))
                after += found[1] if found else text.count("\n")

    def _split(self, lines: list[str], after: int) -> list[tuple[int, list[str]]]:
        rows: list[tuple[int, list[str]]] = []
        try:
            for line, row in split_rows(lines, self.separator):
                rows.append((after + line, row))
        except csv.Error as error:
            if self.separator == "\t":  # Most programs write tabs without quoting, so a quote is just a letter.
                return [(after + n, _ENCLOSED.sub(r"\1", line).split("\t")) for n, line in enumerate(lines, 1)]
            line = rows[-1][0] + 1 if rows else after + 1
            raise unreadable(f"Line {line} has a quotation mark that does not close its field ({error}).") from error
        return rows

    def checked(self, rows: Iterable[tuple[int, list[str]]]) -> Block:
        """Leave out empty rows, and refuse any that does not fit the header."""
        needed, lines, kept = self.columns[-1] + 1, [], []
        unused = sorted(set(range(needed)) - set(self.columns))
        for line, row in rows:
            if not "".join(row).strip(SPACES + "\x1a"):
                continue
            if len(row) < needed or "".join(row[needed:]).strip(SPACES):
                hint = " A decimal comma or a separator in a text needs quotes." if len(row) > needed else ""
                start = self.separator.join(row)[:40]
                raise unreadable(f"Line {line} ({start!r}) has {len(row)} fields, and the header has {needed}.{hint}")
            for column in unused:
                if row[column].strip(SPACES):
                    raise unreadable(f"Line {line} has {row[column][:40]!r} in column {column + 1}, which has no name.")
            lines.append(line)
            kept.append([row[column] for column in self.columns] if unused else row[:needed])
        return TextBlock.of(lines, len(self.columns), kept)
