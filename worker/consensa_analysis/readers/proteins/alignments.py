"""Alignments as FASTA, A3M, Stockholm, Clustal or bare rows; and FASTA files of plain sequences."""

import re
import string
from collections.abc import Container

from consensa_analysis.readers.fasta import parse_fasta
from consensa_analysis.readers.proteins.parts import Alignment
from consensa_analysis.readers.source import unreadable

_WITHOUT_INSERTIONS = str.maketrans("", "", string.ascii_lowercase + ".")
_GAPS = str.maketrans(".~", "--")
_NOT_SEQUENCES = r"^(ss_(pred|conf|dssp)|sa_dssp|aa_(dssp|pred))$"
"""Annotations that HH-suite writes as records."""


def read_sequences(text: str, suffix: str, chains: Container[str]) -> Alignment | list[tuple[str, str]]:
    """An alignment, or the ids and sequences of a FASTA file that is none.

    FASTA without gaps is none if it has one record, if its records differ in length, or if they are all named
    after `chains`, the lower-case stems of the upload's files.
    """
    text = text.lstrip().rstrip("\0")
    if text.startswith(("# STOCKHOLM", "CLUSTAL", "MUSCLE")):
        return _alignment(_interleaved(text))
    if suffix == ".aln" and not text.startswith(">"):
        return _alignment(text.split())
    records = parse_fasta(text)
    records = records.filter(~records["id"].str.contains(_NOT_SEQUENCES))
    ids, rows = records["id"].to_list(), records["sequence"].str.strip_suffix("*").to_list()
    matched = [row.translate(_WITHOUT_INSERTIONS) for row in rows]
    if suffix == ".a3m" or (not _even(rows) and _even(matched) and matched[0]):
        return _alignment(matched)
    separate = len(rows) == 1 or not _even(rows) or all(id.lower() in chains for id in ids)
    if separate and not any("-" in row for row in rows):
        return list(zip(ids, map(_letters, rows), strict=True))
    return _alignment(rows)


def _even(rows: list[str]) -> bool:
    return len(set(map(len, rows))) == 1


def _interleaved(text: str) -> list[str]:
    """The rows of the file's first alignment."""
    pieces: dict[str, list[str]] = {}
    for line in text.partition("\n//")[0].splitlines()[1:]:
        if len(words := line.split()) > 1 and line[0] not in "# \t" and not re.match(_NOT_SEQUENCES, words[0]):
            pieces.setdefault(words[0], []).append(words[1])
    return ["".join(row) for row in pieces.values()]


def _letters(row: str) -> str:
    if odd := re.search(r"[^A-Za-z.~*-]", row):
        raise unreadable(f"A sequence has {odd[0]!r}, which is neither a residue nor a gap.")
    return row.upper().translate(_GAPS)


def _alignment(rows: list[str]) -> Alignment:
    if not rows or not rows[0]:
        raise unreadable("The alignment is empty.")
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise unreadable(f"Sequence {number} has {len(row):,} columns, and the first has {len(rows[0]):,}.")
    return Alignment([_letters(row) for row in rows])
