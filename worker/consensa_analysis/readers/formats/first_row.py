"""Whether a first row of numbers is data. Numbers can be names too: of samples, times, doses or wavelengths."""

import re

import numpy as np

from consensa_analysis.readers import names
from consensa_analysis.readers.cells import MISSING
from consensa_engine.arrays import Flags, Floats

NUMBER = re.compile(r"[-+−]?[\d.,]*\d\.?([eE][-+]?\d+)?")
WHOLE = re.compile(r"\d+")


def numbers_in(head: list[str], below: list[str]) -> list[int]:
    """The columns in which a number stands over a number. None of them, if anything else marks a header."""
    corner = next((cell for cell, under in zip(head, below, strict=False) if cell or under), "")
    if len(head) == len(below) - 1 or not corner or any(map(names.ID.fullmatch, head)):
        return []
    columns = [i for i, cell in enumerate(below[: len(head)]) if NUMBER.fullmatch(cell) and head[i] not in MISSING]
    return columns if all(NUMBER.fullmatch(head[i]) for i in columns) else []


def is_data(head: list[str], body: list[list[str]], columns: list[int]) -> bool | None:
    """By the numbers in these columns, beside those of the rows below. None if they may be either."""
    numbers, rows = [head[i] for i in columns], [row for row in body if len(row) > columns[-1]]
    heading, rest = _floats([head], columns)[0], _floats(rows, columns[:50])
    stems = {re.sub(r"\d+", "0", row[0]) for row in (head, body[0])}
    labelled, count, steps = columns[0] > 0, len(heading), np.diff(heading)
    mirrored = min(len(rest), count - 1)
    if (
        len(set(numbers)) < count
        or (labelled and len(stems) == 1)
        or (mirrored > 1 and np.array_equal(heading[1 : 1 + mirrored], rest[:mirrored, 0]))
    ):
        return True
    whole = all(map(WHOLE.fullmatch, numbers))
    counts = whole and heading[0] in ((0, 1) if count > 2 else (0,)) and (steps == 1).all()
    if whole and (count > 2 or counts) and not any(WHOLE.fullmatch(body[0][i]) for i in columns):
        return False
    ordered, usual = bool(_ordered(heading)), 2 * _ordered(rest).sum() > len(rest)
    inside = (np.fmin.reduce(rest) <= heading[:50]) & (heading[:50] <= np.fmax.reduce(rest))
    fits, ascends = inside.mean() >= 0.5, count > 2 and (steps > 0).all()
    if not usual and ((counts and count > 2) or (ordered and count >= 8)):
        return False
    if labelled and ascends:
        return False if not inside.any() and np.allclose(steps, steps[0]) else None
    if whole:
        alike = count == 1 or heading.max() == 1 or (fits and len(rest) >= 5 and (usual or not ascends))
        return True if alike and not counts else None
    return True if count < 8 or not ordered else None


def _floats(rows: list[list[str]], columns: list[int]) -> Floats:
    def value(cell: str) -> float:
        plain = cell.replace(",", ".").replace("−", "-")
        return float(plain) if NUMBER.fullmatch(plain) and plain.count(".") < 2 else np.nan

    return np.array([[value(row[i]) for i in columns] for row in rows])


def _ordered(values: Floats) -> Flags:
    steps = np.diff(values)
    return np.asarray((steps >= 0).all(axis=-1) | (steps <= 0).all(axis=-1))
