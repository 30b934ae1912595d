"""Reading gene sets: a GMT file, or a plain list of names, which is one set."""

import csv
import re
from pathlib import PurePath

import numpy as np

from consensa.datasets import Contents, Facts
from consensa.wording import counted, listing
from consensa_analysis.data.gene_sets import GeneSets
from consensa_analysis.readers.formats import binary_format, format_of
from consensa_analysis.readers.record import contents_of
from consensa_analysis.readers.repeats import numbered_if_repeated
from consensa_analysis.readers.source import Source, unreadable

_HEADER = re.compile(r"x|id|name|(gene|feature|probe|protein|symbol)s?([\s_.-]*(id|name|symbol|list))?", re.IGNORECASE)
_NUMBER_WITH_POINT = re.compile(r"[-+]?\d*\.\d+(e[-+]?\d+)?", re.IGNORECASE)
_WEIGHT = re.compile(r",[-+]?\d+(\.\d+)?$")
"""Enrichr's libraries may put one after a gene."""
_LAYOUT = "Each line of a GMT file has a set's name, a description and its genes, parted by tabs."


def read(source: Source) -> tuple[Contents, GeneSets]:
    if binary_format(source):
        raise unreadable("Gene sets are read from text. Save the file as tab-separated text, or a name on each line.")
    format_of(source)  # It refuses what is empty, or no text.
    lines, notes = _cells_by_line(source.text), source.record.notes
    if source.suffix != ".gmt" and all(len(cells) == 1 for cells in lines.values()):
        source.record.format = "list"
        rows = [[PurePath(source.options.filename or "list").stem, "", *_without_header(lines)]]
    else:
        source.record.format = "gmt"
        rows = _sets(lines, notes)
    if not any(len(row) > 2 for row in rows):
        raise unreadable(f"The file names no gene. {_LAYOUT}")
    names = [row[0] for row in rows]
    sets = _indexed(numbered_if_repeated(names, "set names", notes), rows)
    summary = f"{counted(len(names), 'set')} of {counted(len(sets.genes), 'gene')}, starting with {listing(names[:3])}."
    shape = {"n_features": len(sets.genes), "first_features": sets.genes[:10], "summary": summary}
    return contents_of("gene_sets", sets.names, [], Facts(), **shape), sets


def _cells_by_line(text: str) -> dict[int, list[str]]:
    """By its number, each line that is no comment, without the quotes and the empty last cells of a spreadsheet."""
    lines = {}
    for number, line in enumerate(text.split("\n"), 1):
        cells = next(csv.reader([line], delimiter="\t")) if '"' in line else line.split("\t")
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not cells[0].startswith(("#", "> ")):
            lines[number] = cells
    return lines


def _without_header(lines: dict[int, list[str]]) -> list[str]:
    names = [cells[0] for cells in lines.values()]
    return names[1:] if names and _HEADER.fullmatch(names[0]) else names


def _sets(lines: dict[int, list[str]], notes: list[str]) -> list[list[str]]:
    """The name, the description and the genes of each set that has any."""
    rows = []
    for number, cells in lines.items():
        if not cells[0]:
            raise unreadable(f"Line {number} names no set. {_LAYOUT}", [number])
        if len(cells) > 2 and _NUMBER_WITH_POINT.fullmatch(cells[2]):
            raise unreadable(f"Line {number} has the number {cells[2]} where a gene should be. {_LAYOUT}", [number])
        if len(cells) > 2:
            rows.append([*cells[:2], *(_WEIGHT.sub("", gene) if "," in gene else gene for gene in cells[2:] if gene)])
    if rows and (empty := [cells[0] for cells in lines.values() if len(cells) <= 2]):
        notes.append(f"Left out {counted(len(empty), 'set')} with no gene: {listing(empty)}.")
    return rows


def _indexed(names: list[str], rows: list[list[str]]) -> GeneSets:
    positions: dict[str, int] = {}
    by_set = [[positions.setdefault(gene, len(positions)) for gene in dict.fromkeys(row[2:])] for row in rows]
    starts = np.cumsum([0, *map(len, by_set)])
    return GeneSets(names, [row[1] for row in rows], list(positions), np.concatenate(by_set), starts)
