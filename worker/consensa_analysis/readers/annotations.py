"""Reading a table of text by item id, or a CLS file, whose labels go by position."""

import re

import numpy as np

from consensa.datasets import Contents, Facts
from consensa_analysis.data.table import Table
from consensa_analysis.readers.annotation_text import annotations_of
from consensa_analysis.readers.facts import even_text
from consensa_analysis.readers.formats import binary_format, opening, read_cells
from consensa_analysis.readers.ids import read_ids, row_numbers
from consensa_analysis.readers.record import contents_of
from consensa_analysis.readers.source import Source, no_rows, unreadable

_CATEGORICAL = re.compile(r"\s*(\d{1,9})[ \t]+(\d{1,9})[ \t]+1[ \t]*\n\s*#(.*)\n")
_NUMERIC = re.compile(r"\s*#numeric\s*\n", re.IGNORECASE)


def read(source: Source) -> tuple[Contents, Table]:
    if source.suffix == ".cls" or (not binary_format(source) and is_cls(opening(source))):
        source.record.format, text = "cls", _read_cls(source.text, source.record.notes)
        ids, facts = row_numbers(len(next(iter(text.values())))).to_list(), Facts(counts={"by_position": 1})
    else:
        cells, facts, record = read_cells(source), Facts(), source.record
        if not len(cells.text([*record.undecided(), *record.having("id", "annotation", "feature"), 0])[0]):
            raise no_rows()
        ids = read_ids(cells, otherwise=next(iter(record.undecided()), None))
        record.assign([*record.undecided(), *record.having("feature")], "annotation", "the dataset's type")
        text = annotations_of(cells, record.having("annotation"), source.options)
        if length := even_text(text):
            facts.counts["even_text"] = length
    return contents_of("annotations", ids, text, facts), Table(ids, [], np.empty((len(ids), 0)), text)


def is_cls(text: str) -> bool:
    return bool(_CATEGORICAL.match(text) or _NUMERIC.match(text))


def _read_cls(text: str, notes: list[str]) -> dict[str, list[str | None]]:
    """Labels that are not the classes' names take those in order of appearance, as in GSEA, even if numbers."""
    if numeric := _NUMERIC.match(text):
        profiles = [part.partition("\n") for part in text[numeric.end() :].split("#")[1:]]
        if len({len(values.split()) for _, _, values in profiles}) != 1 or not profiles[0][2].split():
            raise unreadable("Each profile of a numeric CLS file needs one value for each sample.")
        return {name.strip(): [*values.split()] for name, _, values in profiles}
    match = _CATEGORICAL.match(text)
    if not match:
        raise unreadable("A CLS file starts with `SAMPLES CLASSES 1`, then a line `# NAME NAME …`.")
    names, labels = match[3].split(), text[match.end() :].split()
    seen = list(dict.fromkeys(labels))
    if len(labels) != int(match[1]) or len(names) != int(match[2]) or not 0 < len(seen) <= len(names):
        raise unreadable(
            f"Line 1 of the CLS file declares {match[1]} samples in {match[2]} classes, but it names {len(names)} "
            f"classes and has {len(labels)} labels of {len(seen)} kinds."
        )
    classes = dict(zip(seen, seen if set(seen) <= set(names) else names, strict=False))
    if all(map(str.isdigit, seen)) and seen != sorted(seen, key=int) and classes[seen[0]] != seen[0]:
        notes.append(
            f"Label {seen[0]} comes first, so it was read as {names[0]!r}, as GSEA reads it. GenePattern gives that "
            "class to label 0. If that was meant, write the classes' names in place of the numbers."
        )
    return {"class": [classes[label] for label in labels]}
