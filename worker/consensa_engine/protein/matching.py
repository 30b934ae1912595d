"""Matching two records of one chain by sequence. Residue numbers play no part."""

import re

import gemmi
import numpy as np

from consensa_engine.arrays import Flags, Ints

_LEAST_IDENTITY = 0.9
"""Among the aligned residues: room for engineered mutations, but not for a homologue."""
_LEAST_COVER = 0.6
"""Of the shorter sequence: room for tags."""
_MOST_CELLS = 10**8


def match(sequence: str, other: str, breaks: Flags | None = None) -> Ints | None:
    """For each position of `sequence`, its position in `other` or -1; None if they are not the same protein.

    Where `other` lacks residues, they are put at its `breaks` by preference, which settles repeats.
    """
    if sequence == other:
        return np.arange(len(sequence))
    if not 0 < len(sequence) * len(other) <= _MOST_CELLS:
        return None
    scoring = gemmi.AlignmentScoring()
    scoring.match, scoring.mismatch, scoring.gapo, scoring.gape = 6, -6, -16, -1
    openings = [scoring.gapo] * (len(other) - 1) if breaks is None else np.where(breaks, -1, scoring.gapo).tolist()
    cigar = gemmi.align_string_sequences(list(sequence), list(other), [0, *openings, 0], scoring).cigar_str()
    steps = np.array(list("".join(step * int(count) for count, step in re.findall(r"(\d+)(\w)", cigar))))
    places = np.where(steps == "M", np.cumsum(steps != "I") - 1, -1)[steps != "D"]
    aligned = [(sequence[mine], other[theirs]) for mine, theirs in enumerate(places) if theirs >= 0]
    same = [mine == theirs for mine, theirs in aligned if "X" not in (mine, theirs)]
    enough = max(_LEAST_IDENTITY * len(same), _LEAST_COVER * min(len(sequence), len(other)))
    return places if sum(same) >= enough else None


def query_row(rows: list[str], references: list[str], whole: bool) -> int:
    """The row of an alignment that is the chain: the first if it matches a reference, else the closest.

    A row equal to a `whole` reference goes before that. A structure is not whole: a fragment may equal its solved
    part, and would shift every position.
    """
    plain = [row.replace("-", "") for row in rows]
    if whole and references[0] in plain:
        return plain.index(references[0])
    if not references or any(match(plain[0], reference) is not None for reference in references):
        return 0
    words = {word for reference in references for word in _words(reference)}
    closest = int(np.argmax([len(words & _words(row)) for row in plain]))
    return closest if any(match(plain[closest], reference) is not None for reference in references) else 0


def _words(sequence: str) -> set[str]:
    return {sequence[start : start + 5] for start in range(len(sequence) - 4)}
