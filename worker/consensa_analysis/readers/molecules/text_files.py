"""The formats that are no tables: SMILES files, lists of fingerprints, FPS, and SD and mol files."""

import re
from statistics import mode

import polars as pl

from consensa.datasets import Upload
from consensa.errors import InvalidInput
from consensa_analysis.readers.annotation_text import labels
from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.choices import choose_columns
from consensa_analysis.readers.molecules.records import MOSTLY, Records, best_id, id_names
from consensa_analysis.readers.record import Record
from consensa_analysis.readers.source import unreadable

_WORD = re.compile(r"\S+(?: \|[^|]*\|(?=\s|$))?")
"""A word, with the CXSMILES block that may follow it."""
_SAMPLE = 200
_END = re.compile(r"^\$\$\$\$.*\n?", re.MULTILINE)
_TAG = re.compile(r"^>[^<\n]*<([^\n]+)>[^\n]*\n((?:[^\n]*\S[^\n]*(?:\n|\Z))*)", re.MULTILINE)
_COUNTS = re.compile(r"^[ \d]{6,}V[23]000", re.MULTILINE)
_MOST_TAGS = 500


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
        has_columns = len(names) >= max(2, MOSTLY * len(words))
        width = max(2, usual) if has_columns else 2
        if "smiles" in first[0].lower():
            width = max(2, len(words[0]))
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


def read_sdf(text: str, options: Upload, record: Record) -> Records:
    """Tags become annotations. The ids are the tag named, else the titles, else a tag named like an id."""
    blocks, lines, line = [], [], 1
    tags: list[dict[str, str]] = []
    for entry in _END.split(text):
        if entry.strip():
            block, end, data = entry.partition("\nM  END")
            blocks.append(f"{_aligned(block)}{end}\n")
            tags.append({name: value.strip() for name, value in _TAG.findall(data)})
            lines.append(line)
        line += entry.count("\n") + 1
    names = record.titles = list(dict.fromkeys(name for values in tags for name in values))
    try:
        choose_columns(record, options)
    except InvalidInput as error:
        reworded = error.detail.replace("The header has no column", "No record has the tag")
        raise InvalidInput(error.code, reworded.replace("Its columns", "The tags")) from error
    if options.annotation_columns:
        others = [tag for tag in record.undecided() if not id_names([names[tag]])]
        record.assign(others, "unused", "not named in `annotation_columns`")
    record.assign(record.undecided(), "annotation", "a tag")
    if len(kept := record.having("id", "annotation")) > _MOST_TAGS:
        raise unreadable(f"The records have over {_MOST_TAGS} different tags. Choose some with `annotation_columns`.")
    columns = {names[tag]: [values.get(names[tag], "") for values in tags] for tag in kept}
    ids, given = [block.partition("\n")[0].strip() for block in blocks], record.having("id")
    name = names[given[0]] if given else best_id(columns, blocks)
    if name and (given or len(set(columns[name]) - {""}) > len(set(ids) - {""})):
        ids = columns.pop(name)
        record.assign([] if given else [names.index(name)], "id", "its name")
    annotations = {name: labels(pl.Series(cells, dtype=pl.String), options) for name, cells in columns.items()}
    return Records("mol", blocks, ids, lines, annotations)


def _aligned(block: str) -> str:
    """Three lines come before the counts. Joining or trimming files adds blank ones, or loses an empty title."""
    counts = _COUNTS.search(block)
    extra = block.count("\n", 0, counts.start()) - 3 if counts else 0
    return "\n" * -extra + block.removeprefix("\n" * extra)
