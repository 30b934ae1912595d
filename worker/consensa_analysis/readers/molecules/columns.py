"""Finding the structures, the ids and the annotations among the columns of a table."""

import re
from collections import Counter
from collections.abc import Callable

import polars as pl

from consensa.datasets import Upload
from consensa.wording import listing
from consensa_analysis.readers.annotation_text import annotation
from consensa_analysis.readers.cells import MISSING, Cells, unnamed_columns
from consensa_analysis.readers.decimals import LIKE_NUMBER
from consensa_analysis.readers.molecules.records import MOSTLY, Form, Records, best_id, id_names
from consensa_analysis.readers.names import FINGERPRINT, stem
from consensa_analysis.readers.source import unreadable
from consensa_engine.chem.structures import is_smiles

_SMILES_NAMES = [re.compile(pattern, re.IGNORECASE) for pattern in (r"smiles?|smi", r".*smiles.*")]
_TITLE = re.compile(r"((can|iso|cx|st|rdkit)\w*)?smiles?|smi|structure|mol(ecule)?|[ef]cfp\w*|maccs|morgan\w*", re.I)
_FORMS: dict[Form, Callable[[str], object]] = {
    "smiles": lambda cell: not re.fullmatch(r"(?=.*\d)[0-9A-Fa-f]{32,}", cell) and is_smiles(cell),
    "bits": re.compile(r"[01]{16,}").fullmatch,
    "hex": re.compile(r"(0x)?([0-9a-f]{2}){8,}", re.IGNORECASE).fullmatch,
}
_BIT = {"0": "0", "1": "1", "0.0": "0", "1.0": "1", "False": "0", "True": "1", "false": "0", "true": "1"}
_NUMBER = re.compile(LIKE_NUMBER)
_SAMPLE = 100
_LEAST_BIT_COLUMNS = 8
_LONGER_THAN_AN_ID = 12


def read_columns(cells: Cells, options: Upload, header_line: int | None = None) -> Records:
    """The header is taken as a record if it holds a structure or a fingerprint where the rows do.

    `header_line` is given for a file of plain lines, which more often than not has no header.
    """
    record, names, columns, lines = cells.record, cells.header, cells.columns, cells.lines.tolist()
    form, chosen = _structure_columns(cells, options)
    record.assign(chosen, "structure", f"holds {form}")
    headless = _is_headless(cells, options, form, chosen, header_line)
    if headless:
        columns = [[name, *column] for name, column in zip(names, columns, strict=True)]
        lines = [header_line or (lines[0] - 1 if lines else 1), *lines]
        names = record.titles = unnamed_columns(len(names))
    if not record.having("id") and (free := record.undecided()):
        id_column = free[0] if headless or options.header_line == 0 else _id_column(cells, free, chosen[0])
        record.assign([] if id_column is None else [id_column], "id", "its name or place")
    if len(chosen) > 1:
        rows = zip(*(columns[index] for index in chosen), strict=True)
        texts = ["".join(_BIT.get(cell, "?") for cell in row) for row in rows]
    else:
        texts = ["" if cell in MISSING else cell for cell in columns[chosen[0]]]
    others = [*record.undecided(), *record.having("feature")]
    record.assign(others, "annotation", "the dataset's type")
    record.assign([i for i in others if not any(columns[i]) and (headless or not names[i])], "unused", "empty")
    annotations = {
        record.titles[index]: annotation(
            pl.Series(columns[index], dtype=pl.String), cells, options, is_typed=index in cells.strings
        )
        for index in record.having("annotation")
    }
    ids = next((columns[index] for index in record.having("id")), [""] * len(texts))
    return Records(form, texts, ids, lines, annotations)


def _is_headless(cells: Cells, options: Upload, form: Form, chosen: list[int], header_line: int | None) -> bool:
    """Whether the supposed header is the first record. `chosen` are the columns of structures or bits."""
    if options.smiles_column or options.id_column or options.annotation_columns or options.header_line is not None:
        return False
    if len(chosen) > 1:
        return all(cells.header[index] in _BIT for index in chosen)
    title = cells.header[chosen[0]]
    if _TITLE.fullmatch(title) or FINGERPRINT.fullmatch(title) or (not header_line and "smiles" in title.lower()):
        return False
    is_record = _is_record(cells, form, chosen[0])
    if header_line and not is_record:
        cells.record.notes.append(f"Line {header_line}, which holds {title[:60]!r}, was read as the header.")
    return is_record


def _structure_columns(cells: Cells, options: Upload) -> tuple[Form, list[int]]:
    """One column of SMILES, bits or hex, by name and then by content; or else a column for each bit."""
    names, free = cells.header, cells.record.having("structure") or cells.record.undecided()
    if options.smiles_column:
        return "smiles", free[:1]
    for pattern in _SMILES_NAMES:
        if named := [index for index in free if pattern.fullmatch(names[index])]:
            return "smiles", [max(named, key=lambda index: _share(cells, index, is_smiles) > 0.5)]
    for index in free:
        if _share(cells, index, lambda cell: len(cell) > _LONGER_THAN_AN_ID and _FORMS["smiles"](cell)) > 0.5:
            return "smiles", [index]
    bits = [index for index in free if _share(cells, index, _BIT.__contains__) > 0.9]
    if len(bits) >= _LEAST_BIT_COLUMNS:
        return "bits", _bit_columns(cells, bits, free)
    for index in free:
        if FINGERPRINT.fullmatch(names[index]):
            binary = "hex" not in names[index].lower() and _share(cells, index, re.compile("[01]+").fullmatch) > 0.5
            return "bits" if binary else "hex", [index]
    # A short id can pass for a SMILES, and a barcode for hex; so of the columns that fit, the longest is taken.
    fitting = [(form, [index]) for form, fits in _FORMS.items() for index in free if _share(cells, index, fits) >= 0.5]
    if fitting:
        return max(fitting, key=lambda choice: sum(map(len, cells.columns[choice[1][0]][:_SAMPLE])))
    if free and _share(cells, free[0], is_smiles):
        return "smiles", free[:1]
    raise unreadable("No column holds SMILES or fingerprints (bits or hex). Name it with `smiles_column`.")


def _bit_columns(cells: Cells, binary: list[int], free: list[int]) -> list[int]:
    """Where most columns of 0 and 1 are numbered alike, one that is not, such as `active` or `CYP3A4`, is no bit."""
    stems = list(map(stem, cells.header))
    counts = Counter(stems[index] for index in binary)
    series = {shared for shared, count in counts.items() if "0" in shared and count >= _LEAST_BIT_COLUMNS}
    numbered = [index for index in binary if stems[index] in series]
    if 2 * len(numbered) <= len(binary):
        return binary
    if counted := [cells.header[i] for i in sorted(set(free) - set(binary)) if stems[i] in series - {"0"}]:
        raise unreadable(
            f"Columns {listing(counted)} are named like the bits, but hold other values than 0 and 1. Upload "
            "fingerprints of counts with `type=table`."
        )
    return numbered


def _share(cells: Cells, index: int, fits: Callable[[str], object]) -> float:
    """Of the first cells that are filled. The header counts where it fits, since it may be a record."""
    fitting = [bool(fits(cell)) for cell in cells.columns[index][:_SAMPLE] if cell not in MISSING]
    if fits(cells.header[index]):
        fitting.append(True)
    return sum(fitting) / max(len(fitting), 1)


def _is_record(cells: Cells, form: Form, index: int) -> bool:
    """A first line that is neither a record nor plainly a header is a faulty record, to be listed as one."""
    if _FORMS[form](cells.header[index]):
        return True
    names_numbers = (
        name and not _NUMBER.fullmatch(name) and name not in MISSING and _share(cells, column, _NUMBER.fullmatch) == 1
        for column, name in enumerate(cells.header)
        if column != index
    )
    return not (id_names(cells.header) or any(names_numbers))


def _id_column(cells: Cells, candidates: list[int], structures: int) -> int | None:
    """By its name; or else the first candidate, if it tells the rows apart. pandas' row numbers come second.

    Numbers may be measurements, unless they are whole, all differ and stand before the structures.
    """

    def identifies(index: int) -> bool:
        column, distinct = cells.columns[index], len(set(cells.columns[index]))
        if cells.header[index] and all(_NUMBER.fullmatch(cell) or cell in MISSING for cell in column):
            return index < structures and distinct == len(column) and all(map(str.isdigit, column))
        return distinct >= MOSTLY * len(column)

    names = [cells.header[index] for index in candidates]
    if named := best_id({cells.header[index]: cells.columns[index] for index in candidates}, cells.columns[structures]):
        return candidates[names.index(named)]
    first = cells.columns[candidates[0]]
    counts_rows = not names[0] and first == [str(row) for row in range(len(first))]
    return next(filter(identifies, candidates[1::-1] if counts_rows else candidates[:1]), None)
