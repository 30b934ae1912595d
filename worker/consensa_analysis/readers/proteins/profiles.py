"""PSI-BLAST's ASCII PSSM, and HSSP (Sander and Schneider 1991)."""

import re
from itertools import takewhile

import numpy as np

from consensa_analysis.readers.proteins.parts import Alignment, Profile
from consensa_analysis.readers.source import unreadable
from consensa_engine.arrays import Singles
from consensa_engine.protein.profile import log_odds
from consensa_engine.protein.residues import LETTERS

_PSSM_ROW = re.compile(r"\s*(\d+) +([A-Za-z*])\s(.*)")
_SCORE = re.compile(r"-?\d{1,5}")
_HSSP_DEPTH = 30
"""The most independent observations that a column of percentages is taken for."""


def read_pssm(text: str) -> Profile:
    """Either layout: in the older one, scores such as `-10-11` touch."""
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
                raise unreadable(f"Line {number} is not a whole row for position {len(scores)} of the PSSM.")
    if not scores:
        raise unreadable("The PSSM has no rows.")
    ordered = np.array(scores, np.float32)[:, [header.index(letter) for letter in LETTERS]]
    return Profile("".join(sequence), np.clip(ordered, -20, 20))


def read_hssp(text: str) -> dict[str, tuple[Profile, Alignment]]:
    """By chain id. The format has fixed columns; `!` marks a break, and a lower-case residue a bridged cysteine."""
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
    return {label: _hssp_chain(blocks, own, log_odds(counts[own])) for label, own in positions.items()}


def _body(section: list[str]) -> list[str]:
    return list(takewhile(lambda line: line.strip() not in ("", "//"), section[2:]))


def _hssp_chain(blocks: list[list[str]], positions: list[int], scores: Singles) -> tuple[Profile, Alignment]:
    sequence = re.sub("[a-z]", "C", "".join(blocks[0][position][14] for position in positions))
    rows = [sequence]
    for block in blocks:
        columns = [re.sub("[^A-Z]", "-", block[position][51:121].upper().ljust(70)) for position in positions]
        rows += [row for row in map("".join, zip(*columns, strict=False)) if row.strip("-")]
    return Profile(sequence, scores), Alignment(rows)
