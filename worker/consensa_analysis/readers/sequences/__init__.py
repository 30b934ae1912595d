"""Reading protein or peptide sequences: FASTA, a table with a column of them, or one a line."""

import re

import numpy as np
import polars as pl

from consensa.datasets import Contents, Facts
from consensa.errors import InvalidInput
from consensa.schemas.descriptors import RESIDUES
from consensa.wording import listing
from consensa_analysis.data.sequences import Gathered, Sequences
from consensa_analysis.readers import names
from consensa_analysis.readers.annotations import annotations_of
from consensa_analysis.readers.cells import MISSING, Annotations
from consensa_analysis.readers.fasta import parse_fasta
from consensa_analysis.readers.formats import binary_format, opening, read_cells
from consensa_analysis.readers.ids import read_ids, row_numbers
from consensa_analysis.readers.sequences.notation import gather
from consensa_analysis.readers.source import Source
from consensa_engine.descriptors.encode import STAND_INS

_FASTA = re.compile(r"(?:\s|[;#].*\n)*+>")
_BARE = re.compile(r"\s*+(?:[A-Z*.-]++[ \t]*+\n\s*+)*+[A-Z*.-]*+\s*+")
_WRITTEN = re.compile(r"[A-Z*.-]{2,}")
_PEPTIDE = re.compile(f"[{RESIDUES}]+")


def read(source: Source) -> tuple[Contents, Sequences]:
    start = "" if binary_format(source) else opening(source)
    if _FASTA.match(start):
        source.record.format, gathered = "fasta", _fasta(source)
    elif start.strip() and _BARE.fullmatch(start) and not names.SEQUENCE.fullmatch(start.split()[0]):
        gathered = _lines(source)
    else:
        gathered = _table(source)
    sequences, lengths = gathered.sequences, np.diff(gathered.sequences.starts)
    counts = {
        "shortest": int(lengths.min()),
        "longest": int(lengths.max()),
        "letters": len(sequences.letters),
        "nonstandard": sum(sequences.census.get(letter, 0) for letter in STAND_INS),
    }
    contents = Contents(
        type="sequences",
        n_items=len(sequences.ids),
        n_features=0,
        first_ids=sequences.ids[:10],
        annotations=list(sequences.annotations),
        facts=Facts(counts=counts),
        warnings=gathered.warnings,
        left_out=gathered.left_out,
    )
    return contents, sequences


def sequence_column(columns: Annotations) -> str:
    """The column that is named like one of sequences or, failing that, the only one that is written like one."""
    written = [name for name, cells in columns.items() if _mostly(cells, _WRITTEN)]
    named = [name for name, cells in columns.items() if names.SEQUENCE.fullmatch(name)]
    lettered = [name for name in named if _mostly(columns[name], re.compile(r"[A-Za-z*.\s-]+"))]
    fitting = [name for name in named if surely_sequences(name, columns[name])] or lettered or named or written
    if len(fitting) != 1:
        problem = f"Columns {listing(fitting)} could all hold the sequences" if fitting else "No column holds sequences"
        raise InvalidInput(
            "no_sequences", f"{problem}. Name the right one `sequence`, or give the others as `annotation_columns`."
        )
    return fitting[0]


def surely_sequences(name: str, cells: list[str | None]) -> bool:
    """Whether a column is both named and written like one of sequences."""
    return bool(names.SEQUENCE.fullmatch(name)) and _mostly(cells, _WRITTEN)


def _mostly(cells: list[str | None], pattern: re.Pattern[str]) -> bool:
    return 2 * sum(bool(pattern.fullmatch(cell or "")) for cell in cells[:100]) > len(cells[:100])


def _fasta(source: Source) -> Gathered:
    """An id is a header's first word or, where those repeat, the whole header."""
    source.check_items(source.text.count("\n>"))
    records = parse_fasta(source.text)
    ids, described, lines = records["id"], records["description"], records["line"]
    unnamed = (ids == "").arg_true()
    ids[unnamed] = (unnamed + 1).cast(pl.String)
    if whole := ids.n_unique() < len(ids):
        ids = (ids + " " + described).str.strip_chars()
        if repeats := ids.filter(ids.is_duplicated()).unique(maintain_order=True).to_list():
            first, second, *_ = lines.filter(ids == repeats[0])
            where = f"first on lines {first} and {second}"
            raise InvalidInput("duplicate_ids", f"The headers {listing(repeats)} repeat, {where}. Rename them.")
    annotations = {} if whole or (described == "").all() else {"description": described.replace("", None).to_list()}
    gathered = gather(ids.to_list(), records["sequence"], annotations, lines)
    if whole:
        gathered.warnings.append("The headers' first words repeat, so the whole headers are the ids.")
    return gathered


def _lines(source: Source) -> Gathered:
    lines = pl.Series([source.text]).str.split("\n")[0]
    filled = lines.str.contains(r"\S").arg_true()
    source.check_items(len(filled))
    return gather(row_numbers(len(filled)), lines[filled], {}, filled + 1)


def _table(source: Source) -> Gathered:
    cells, record = read_cells(source), source.record
    free = {record.titles[column]: column for column in record.having("sequence") or record.undecided()}
    name = sequence_column({name: list(cells.columns[column]) for name, column in free.items()})
    record.assign([free[name]], "sequence", "its name or letters")
    ids = read_ids(cells)
    record.assign([*record.undecided(), *record.having("feature")], "annotation", "the dataset's type")
    annotations = annotations_of(cells, record.having("annotation"), source.options)
    written, notes = _without_missing(cells.columns[free[name]])
    gathered = gather(ids, written, annotations, pl.Series(cells.lines), name)
    gathered.warnings.extend(notes)
    return gathered


def _without_missing(cells: list[str]) -> tuple[list[str], list[str]]:
    """The cells with missing values emptied, and any warning. NA among dipeptides is Asn-Ala, and so on."""
    distinct = set(cells)
    shortest = min(map(len, distinct - MISSING), default=0)
    peptides = sorted(cell for cell in distinct & MISSING if _PEPTIDE.fullmatch(cell) and len(cell) >= shortest > 0)
    missing = MISSING.difference(peptides)
    note = f"Read {listing(peptides)} as residues, not as a missing value, since other sequences are as short."
    return ["" if cell in missing else cell for cell in cells], [note] if peptides else []
