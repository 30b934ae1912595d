"""Files with a record on each line and no quoting: SMILES files, lists of fingerprints, and FPS."""

import re
from statistics import mode

from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.molecules.records import MOSTLY, Records
from consensa_analysis.readers.record import Record
from consensa_analysis.readers.source import unreadable

_WORD = re.compile(r"\S+(?: \|[^|]*\|(?=\s|$))?")
"""A word, with the CXSMILES block that may follow it."""
_SAMPLE = 200


def is_fps(text: str) -> bool:
    return text.startswith(("#FPS1", "#num_bits="))


def read_fps(text: str) -> Records:
    """chemfp's format: a header of `#` lines, then hex, a tab and the id."""
    declared = re.search(r"^#num_bits=(\d{1,9})\s*$", text, re.MULTILINE)
    lines, rows = _rows(text)
    fields = [[*(row.split("\t") if "\t" in row else row.split(None, 1)), ""] for row in rows]
    texts, ids = ([row[column].strip() for row in fields] for column in (0, 1))
    return Records("hex", texts, ids, lines, length=int(declared[1]) if declared else None)


def split_lines(text: str, record: Record) -> tuple[Cells, int]:
    """The cells, with the first row as their header whether or not it is one; and that row's line.

    Fields are parted by tabs if the first lines have any, and otherwise by spaces. Then all that follows the
    first word is the name, which may hold spaces, unless a header or regular columns show otherwise.
    """
    lines, rows = _rows(text)
    first = rows[:_SAMPLE]
    if any("\t" in row.strip() for row in first):
        width = max(row.rstrip().count("\t") for row in first) + 1
        fields = [row.split("\t") if "\t" in row else _words(row, 2) for row in rows]
    else:
        words = [_WORD.findall(row) for row in first]
        usual = mode(map(len, words))
        names = {"".join(row[1:2]) for row in words if len(row) == usual}
        regular = len(names) >= max(2, MOSTLY * len(words))
        width = max(2, len(words[0]) if "smiles" in first[0].lower() else usual * regular)
        fields = [_words(row, width) for row in rows]
    columns = [[row[index].strip() if index < len(row) else "" for row in fields] for index in range(width)]
    return Cells.of([column[0] for column in columns], [column[1:] for column in columns], lines[1:], record), lines[0]


def _words(row: str, most: int) -> list[str]:
    words, end = list[str](), 0
    while len(words) < most - 1 and (word := _WORD.search(row, end)):
        words.append(word[0])
        end = word.end()
    return [*words, row[end:]]


def _rows(text: str) -> tuple[list[int], list[str]]:
    """No SMILES or fingerprint starts with `#`, so such a line is a comment."""
    kept = [(number, row) for number, row in enumerate(text.split("\n"), 1) if row.strip() and not row.startswith("#")]
    if not kept:
        raise unreadable("The file holds no molecule.")
    return [number for number, _ in kept], [row for _, row in kept]
