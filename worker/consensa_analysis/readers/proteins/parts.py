"""What one file can say about a chain, and the formats of alignments and profiles."""

import re
import string
from collections.abc import Container
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np

from consensa_analysis.readers.fasta import parse_fasta
from consensa_analysis.readers.source import unreadable
from consensa_engine.arrays import Flags, Singles
from consensa_engine.protein.profile import log_odds
from consensa_engine.protein.residues import LETTERS

_WITHOUT_INSERTIONS = str.maketrans("", "", string.ascii_lowercase + ".")
_GAPS = str.maketrans(".~", "--")
_NOT_SEQUENCES = r"^(ss_(pred|conf|dssp)|sa_dssp|aa_(dssp|pred))$"
"""Annotations that HH-suite writes as records."""
_PSSM_ROW = re.compile(r"\s*(\d+) +([A-Za-z*])\s(.*)")
_SCORE = re.compile(r"-?\d{1,5}")
_HSSP_DEPTH = 30
"""The most independent observations that a column of percentages is taken for."""


@dataclass(frozen=True)
class Structure:
    label: str
    """The chain's id in the file."""
    sequence: str
    coordinates: Singles
    """(length, 3) of Cβ, or of Cα where there is none; NaN where there is neither."""
    breaks: Flags
    """(length − 1): whether residues may be missing after this one."""
    has_side_chains: bool


@dataclass(frozen=True)
class Profile:
    sequence: str
    scores: Singles


@dataclass(frozen=True)
class Alignment:
    rows: list[str]
    """Of equal length, in upper case, with `-` for a gap."""


@dataclass
class Parts:
    """All that the files of one stem hold."""

    name: str
    structures: list[Structure] = field(default_factory=list)
    profile: Profile | None = None
    alignment: Alignment | None = None
    sequence: str | None = None
    listed: bool = False
    """Whether `sequence` is one record among several, and not a file of its own."""


def read_sequences(text: str, suffix: str, chains: Container[str]) -> Alignment | list[tuple[str, str]]:
    """An alignment (FASTA, A3M, Stockholm, Clustal or bare rows), or the ids and sequences of FASTA that is none.

    FASTA without gaps is none if it has one record, if its records differ in length, or if they are all named
    after `chains`, the lower-case stems of the upload's files.
    """
    skipped = text[: len(text) - len(text.lstrip())].count("\n")
    text = text.lstrip().rstrip("\0")
    if text.startswith(("# STOCKHOLM", "CLUSTAL", "MUSCLE")):
        return _alignment(*_interleaved(text, skipped + 1))
    if suffix == ".aln" and not text.startswith(">"):
        lines = [number for number, line in enumerate(text.split("\n"), skipped + 1) for _ in line.split()]
        return _alignment(text.split(), lines)
    records = parse_fasta("\n" * skipped + text)
    records = records.filter(~records["id"].str.contains(_NOT_SEQUENCES))
    ids, rows = records["id"].to_list(), records["sequence"].str.strip_suffix("*").to_list()
    lines = records["line"].to_list()
    matched = [row.translate(_WITHOUT_INSERTIONS) for row in rows]
    if suffix == ".a3m" or (not _even(rows) and _even(matched) and matched[0]):
        return _alignment(matched, lines)
    separate = len(rows) == 1 or not _even(rows) or all(id.lower() in chains for id in ids)
    if separate and not any("-" in row for row in rows):
        return list(zip(ids, map(_letters, rows, lines), strict=True))
    return _alignment(rows, lines)


def _even(rows: list[str]) -> bool:
    return len(set(map(len, rows))) == 1


def _interleaved(text: str, first_line: int) -> tuple[list[str], list[int]]:
    """The rows of the file's first alignment, and the line on which each begins."""
    pieces: dict[str, list[str]] = {}
    lines: dict[str, int] = {}
    for number, line in enumerate(text.partition("\n//")[0].splitlines()[1:], first_line + 1):
        if len(words := line.split()) > 1 and line[0] not in "# \t" and not re.match(_NOT_SEQUENCES, words[0]):
            pieces.setdefault(words[0], []).append(words[1])
            lines.setdefault(words[0], number)
    return ["".join(row) for row in pieces.values()], list(lines.values())


def _letters(row: str, line: int) -> str:
    if odd := re.search(r"[^A-Za-z.~*-]", row):
        raise unreadable(f"A sequence has {odd[0]!r}, which is neither a residue nor a gap.", [line])
    return row.upper().translate(_GAPS)


def _alignment(rows: list[str], lines: list[int]) -> Alignment:
    """`lines` are those on which the rows' records begin."""
    if not rows or not rows[0]:
        raise unreadable("The alignment is empty.")
    for number, (row, line) in enumerate(zip(rows, lines, strict=True), 1):
        if len(row) != len(rows[0]):
            raise unreadable(f"Sequence {number} has {len(row):,} columns, and the first has {len(rows[0]):,}.", [line])
    return Alignment(list(map(_letters, rows, lines)))


def read_pssm(text: str) -> Profile:
    """PSI-BLAST's ASCII PSSM. In its older layout, scores such as `-10-11` touch."""
    lines = text.splitlines()
    header = next((words[:20] for words in map(str.split, lines) if sorted(words[:20]) == sorted(LETTERS)), None)
    if header is None:
        raise unreadable("It lacks the row of 20 amino acids that heads a PSSM written with `-out_ascii_pssm`.")
    sequence, scores, widths = [], [], []
    for number, line in enumerate(lines, 1):
        if row := _PSSM_ROW.match(line):
            values = _SCORE.findall(row[3])
            sequence.append(row[2].upper())
            scores.append(values[:20])
            widths.append(min(len(values), 40))
            if row[1] != str(len(scores)) or widths[-1] < max(20, widths[0]):
                raise unreadable(f"Line {number} is not a whole row for position {len(scores)} of the PSSM.", [number])
    if not scores:
        raise unreadable("The PSSM has no rows.")
    ordered = np.array(scores, np.float32)[:, [header.index(letter) for letter in LETTERS]]
    return Profile("".join(sequence), np.clip(ordered, -20, 20))


def read_hssp(text: str) -> dict[str, tuple[Profile, Alignment]]:
    """HSSP (Sander and Schneider 1991), by chain id. `!` marks a break, and a lower-case residue a bridged cysteine."""
    sections = [section.splitlines() for section in re.split(r"^## ", text, flags=re.MULTILINE)]
    blocks = [_body(lines) for lines in sections if lines and lines[0].startswith("ALIGNMENTS")]
    table = next((lines for lines in sections if lines and lines[0].startswith("SEQUENCE PROFILE")), [])
    if not blocks or len(table) < 3 or any(len(block) != len(_body(table)) for block in blocks):
        raise unreadable("It lacks whole ALIGNMENTS and SEQUENCE PROFILE sections of equal length.")
    positions: dict[str, list[int]] = {}
    for position, line in enumerate(blocks[0]):
        if line[14:15].isalpha():
            positions.setdefault(line[12].strip(), []).append(position)
    try:
        columns = [table[1].split()[2:].index(name) for name in [*LETTERS, "NOCC"]]
        numbers = np.array([line[12:].split()[:21] for line in _body(table)], float)[:, columns].clip(0, 1e6)
    except (ValueError, IndexError) as error:
        raise unreadable("Its SEQUENCE PROFILE is not a table of 20 percentages and NOCC.") from error
    if not positions or np.isnan(numbers).any():
        raise unreadable("Its SEQUENCE PROFILE has no residues, or lacks values.")
    counts = numbers[:, :20] / 100 * np.minimum(numbers[:, 20:], _HSSP_DEPTH)
    return {label: _hssp_chain(blocks, places, log_odds(counts[places])) for label, places in positions.items()}


def _body(section: list[str]) -> list[str]:
    return list(takewhile(lambda line: line.strip() not in ("", "//"), section[2:]))


def _hssp_chain(blocks: list[list[str]], positions: list[int], scores: Singles) -> tuple[Profile, Alignment]:
    sequence = re.sub("[a-z]", "C", "".join(blocks[0][position][14] for position in positions))
    rows = [sequence]
    for block in blocks:
        columns = [re.sub("[^A-Z]", "-", block[position][51:121].upper().ljust(70)) for position in positions]
        rows += [row for row in map("".join, zip(*columns, strict=False)) if row.strip("-")]
    return Profile(sequence, scores), Alignment(rows)
