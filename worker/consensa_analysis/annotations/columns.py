"""What a column of text holds: classes, numbers, or nothing that can be compared."""

import math
import re
from dataclasses import dataclass

import numpy as np

from consensa_analysis.annotations.join import Cells
from consensa_engine.arrays import Floats, Ints

_MOST_CODES = 10
"""Whole numbers with no more values than this are taken for the codes of classes."""
_CLASS_WORDS = {"class", "label", "cluster", "group", "type", "subtype", "category", "truth"}
_CLASS_WORDS |= {"clusters", "louvain", "leiden"}  # As Seurat and scanpy name theirs.


@dataclass(frozen=True)
class Classes:
    """A column read as categories."""

    levels: list[str]
    codes: Ints
    """Positions in `levels`; -1 where missing."""


@dataclass(frozen=True)
class Numbers:
    """A column read as measurements."""

    values: Floats
    """NaN where missing."""


@dataclass(frozen=True)
class Unusable:
    """A column that clusters cannot be compared with. `reason` is a sentence for the user."""

    reason: str


def words(name: str) -> list[str]:
    """`OS.time`, `os_time` and `osTime` all give `os` and `time`."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)]


def interpret(name: str, cells: Cells) -> Classes | Numbers | Unusable:
    """Read a column as its values suggest. Whole numbers that repeat are classes if they are few, or so named."""
    parsed = _parsed(cells)
    text = [cell for cell, value in parsed.items() if math.isnan(value)]
    few_values = len(parsed) <= _MOST_CODES
    n_known = len(cells) - cells.count(None)
    repeats = len(parsed) <= max(2, 2 * n_known // 3)
    if len(parsed) < 2:
        return Unusable("It has one value throughout." if parsed else "It is empty.")
    if not text:
        whole = all(value.is_integer() for value in parsed.values())
        coded = whole and repeats and (few_values or not _CLASS_WORDS.isdisjoint(words(name)))
        return as_classes(cells) if coded or len(parsed) == 2 else as_numbers(cells)
    if not few_values and 2 * len(text) < len(parsed):
        return as_numbers(cells)
    return as_classes(cells) if repeats else Unusable("Nearly every item has a value of its own.")


def as_classes(cells: Cells) -> Classes:
    """Read any column as classes. Numbers come first, in order and with `1` and `1.0` as one; then text."""
    keys = {cell: (math.inf, cell) if math.isnan(value) else (value, "") for cell, value in _parsed(cells).items()}
    names = {key: cell for cell, key in reversed(keys.items())}
    positions = {key: position for position, key in enumerate(sorted(names))}
    codes = [-1 if cell is None else positions[keys[cell]] for cell in cells]
    return Classes([names[key] for key in positions], np.array(codes))


def as_numbers(cells: Cells) -> Numbers | Unusable:
    """Read a column as numbers, unless a cell holds text."""
    parsed = _parsed(cells)
    if text := [cell for cell, value in parsed.items() if math.isnan(value)]:
        return Unusable(f"It should hold numbers, but has {text[0][:40]!r}. Leave such cells empty.")
    return Numbers(np.array([math.nan if cell is None else parsed[cell] for cell in cells]))


def _parsed(cells: Cells) -> dict[str, float]:
    """Each distinct cell as a finite number, or NaN."""
    return {cell: _number(cell) for cell in dict.fromkeys(cells) if cell is not None}


def _number(cell: str) -> float:
    try:
        value = float(cell)
    except ValueError:
        return math.nan
    return value if math.isfinite(value) and "_" not in cell else math.nan  # Python reads 1_2 as 12.
