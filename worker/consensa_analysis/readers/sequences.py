"""Reading protein or peptide sequences: FASTA, a table with a column of them, or one a line."""

import re

import numpy as np
import polars as pl

from consensa.datasets import Contents, Facts, LeftOut, lines_of
from consensa.errors import InvalidInput
from consensa.schemas.descriptors import RESIDUES, THREE_LETTERS
from consensa.wording import listing
from consensa_analysis.data.sequences import Gathered, Sequences
from consensa_analysis.readers import names
from consensa_analysis.readers.annotation_text import annotations_of
from consensa_analysis.readers.cells import MISSING, Annotations
from consensa_analysis.readers.fasta import parse_fasta
from consensa_analysis.readers.formats import binary_format, opening, read_cells
from consensa_analysis.readers.ids import read_ids, row_numbers
from consensa_analysis.readers.record import contents_of
from consensa_analysis.readers.source import Source
from consensa_engine.descriptors.encode import STAND_INS

_FASTA = re.compile(r"(?:\s|[;#].*\n)*+>")
_BARE = re.compile(r"\s*+(?:[A-Z*.-]++[ \t]*+\n\s*+)*+[A-Z*.-]*+\s*+")
_WRITTEN = re.compile(r"[A-Z*.-]{2,}")
_PEPTIDE = re.compile(f"[{RESIDUES}]+")
_CODE = "|".join(THREE_LETTERS)
_SPELLED_OUT = rf"^(?:(?:(?:{_CODE})-?)+|(?i:(?:{_CODE})(?:-(?:{_CODE})){{2,}}))$"
"""Three-letter codes. In one case throughout it takes three with hyphens, since ALA-GLY may be an aligned sequence."""
_FOREIGN = r"[^A-Za-z.\-]"
_NO_RESIDUES = r"^[.\-]*$"
_CHEMICAL = rf"^Ac-|-OH$|(?:{_CODE})-|-(?:{_CODE})"
"""An end group, or a three-letter code beside something else. Its letters are not residues, nor its hyphen a gap."""
_SURELY_NUCLEIC = 50
"""So many letters that are all A, C, G, T, U or N are unlikely to be protein."""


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
    more = {"warnings": gathered.warnings, "left_out": gathered.left_out}
    return contents_of("sequences", sequences.ids, sequences.annotations, Facts(counts=counts), **more), sequences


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
            message = f"The headers {listing(repeats)} repeat, {where}. Rename them."
            raise InvalidInput("duplicate_ids", message, ids=repeats, lines=lines.filter(ids.is_duplicated()).to_list())
    annotations = {} if whole or (described == "").all() else {"description": described.replace("", None).to_list()}
    gathered = gather(ids.to_list(), records["sequence"], annotations, lines)
    if whole:
        gathered.warnings.append("The headers' first words repeat, so the whole headers are the ids.")
    return gathered


def _lines(source: Source) -> Gathered:
    lines = pl.Series([source.text]).str.split("\n")[0]
    filled = lines.str.contains(r"\S").arg_true()
    source.check_items(len(filled))
    return gather(row_numbers(len(filled)).to_list(), lines[filled], {}, filled + 1)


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


def gather(
    ids: list[str],
    written: pl.Series | list[str] | list[str | None],
    annotations: dict[str, list[str | None]],
    lines: pl.Series | None = None,
    column: str | None = None,
) -> Gathered:
    """Case, white space and a final stop (*) do not matter, and . is a gap. What is no sequence is left out."""
    texts = pl.Series(written, dtype=pl.String).fill_null("").str.replace_all(r"\s", "").str.strip_suffix("*")
    spelled_out = texts.str.contains(_SPELLED_OUT).arg_true()
    texts[spelled_out] = pl.Series(map(_one_letter_codes, texts[spelled_out]), dtype=pl.String)
    warnings = [f"Read {listing([ids[row] for row in spelled_out])} as three-letter codes."] if len(spelled_out) else []
    faulty = texts.str.contains(f"{_FOREIGN}|{_NO_RESIDUES}|{_CHEMICAL}")
    left_out = [
        LeftOut(id=ids[row], line=None if lines is None else lines[row], reason=_fault(texts[row]))
        for row in faulty.arg_true()
    ]
    if faulty.all():
        message = f"No sequence can be used. {listing(ids[:1])}: {left_out[0].reason}"
        raise InvalidInput("no_sequences", message, ids=ids, lines=lines_of(left_out))
    if left_out:
        named = listing([entry.id for entry in left_out])
        warnings.append(
            f"Left out {len(left_out):,} of {len(ids):,} sequences: {named}. The first: {left_out[0].reason}"
        )
        kept = (~faulty).arg_true().to_list()
        ids, texts = [ids[row] for row in kept], texts[kept]
        annotations = {name: [cells[row] for row in kept] for name, cells in annotations.items()}
    letters = np.frombuffer(texts.str.join().item().encode().upper().replace(b".", b"-"), np.uint8)
    sequences = Sequences(ids, letters, np.cumsum(np.append(0, texts.str.len_bytes())), annotations, column)
    if len(letters) >= _SURELY_NUCLEIC and set("ACG") < set(sequences.census) <= set("ACGTUN-"):
        warnings.append("The letters are those of DNA or RNA, but are read as amino acids. Translate them first.")
    return Gathered(sequences, left_out, warnings)


def _one_letter_codes(text: str) -> str:
    return "".join(THREE_LETTERS[code.title()] for code in re.findall(r"\w{3}", text))


def _fault(text: str) -> str:
    if foreign := re.search(_FOREIGN, text):
        return f"Position {foreign.start() + 1} holds {foreign[0]!r}, which is neither a residue nor a gap."
    if group := re.search(_CHEMICAL, text):
        return f"{group[0]!r} is chemical notation. Give the standard residues alone, without end groups."
    return "It has no residues."
