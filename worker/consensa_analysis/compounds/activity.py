"""Reading a column of activities: who was tested, and who is a hit."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from consensa.errors import InvalidInput
from consensa.schemas.clustering import ItemsSpec
from consensa.schemas.comparisons import COMPARISON, OPERATORS
from consensa.wording import counted, listing
from consensa_analysis.annotations.join import join
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.jobs.storage import Storage
from consensa_engine.arrays import Floats

_YES = {"1", "1.0", "true", "t", "yes", "y", "active", "hit", "positive", "+"}
_NO = {"0", "0.0", "false", "f", "no", "n", "inactive", "miss", "negative", "decoy", "-"}
_UNKNOWN = {"", "-", "untested", "not tested", "nt", "n.t.", "nd", "n.d.", "unknown", "inconclusive", "unspecified"}
_MEASUREMENT = re.compile(r"([<>]?)([=~]?)\s*([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?)", re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_NAMED_AS_CODES = re.compile("class|label|target", re.IGNORECASE)


Hits = list[list[str] | None]
"""Each compound's classes; None if it was not tested. With one kind of hit, its class is the empty text."""


@dataclass(frozen=True)
class Activities:
    column: str
    rule: str | None
    """What a hit is, in words; None for measurements that nothing divides into hits and misses."""
    hits: Hits | None
    values: Floats | None = None
    """Measurements; NaN where there is none, or only a bound."""
    warnings: list[str] = field(default_factory=list)


def activities(storage: Storage, spec: ItemsSpec[Any], molecules: Molecules) -> Activities | None:
    """None if there is no such column. Compounds that an assay does not list were not tested."""
    column = spec.activity_in(storage.dataset(spec.assay or spec.dataset).annotations)
    if column is None:
        return None
    cells = join(storage, molecules.ids, molecules.annotations, spec.assay).columns[column]
    return interpret(column, cleaned_column(cells), spec.hit)


def cleaned_column(cells: list[str | None]) -> list[str]:
    """Each cell `cleaned`. A dash means untested, unless the column has plus signs too."""
    has_signs = "+" in cells
    return ["-" if has_signs and cell == "-" else cleaned(cell) for cell in cells]


def cleaned(cell: str | None) -> str:
    """The cell's text; empty if it says that the compound was not tested."""
    text = (cell or "").strip()
    return "" if text.casefold() in _UNKNOWN else text


def interpret(column: str, cells: list[str], hit: str | None = None, coded: bool = False) -> Activities:
    """Yes and no, measurements, or classes (several to a cell, parted by `;` or `|`). Empty cells are untested.

    Whole numbers are codes of classes if the column is known to be `coded`, or is named so.
    """
    words = {cell.casefold() for cell in cells if cell}
    if comparison := COMPARISON.fullmatch((hit or "").strip()):
        return _compared(column, cells, comparison[1], float(comparison[2]))
    if hit or words <= _YES | _NO:
        return _labelled(column, cells, hit)
    coded = (coded or bool(_NAMED_AS_CODES.search(column))) and all(word.isdigit() for word in words)
    if not coded and 2 * sum(bool(_MEASUREMENT.fullmatch(cell)) for cell in cells) > sum(map(bool, cells)):
        low, high, warnings = _bounds(column, cells)
        ask = f"Column {column!r} holds measurements. For hit rates, say what a hit is: `hit` such as >=7 or <100."
        return Activities(column, None, None, np.where(low == high, low, np.nan), [*warnings, ask])
    classes = {cell: [name for name in _classes(cell) if coded or name.casefold() not in _NO] for cell in set(cells)}
    hits = [classes[cell] if cell else None for cell in cells]
    return Activities(column, f"{column} is the cluster's commonest class", hits)


def _labelled(column: str, cells: list[str], hit: str | None) -> Activities:
    """A hit is a cell that holds the label `hit` or, without one, a word for yes."""
    wanted = {hit.strip().casefold()} if hit else _YES
    matching = [cell for cell in dict.fromkeys(cells) if wanted & {name.casefold() for name in [cell, *_classes(cell)]}]
    if hit and not matching:
        values = listing(sorted(set(cells) - {""})) or "nothing"
        raise InvalidInput("invalid_parameter", f"`hit` is {hit!r}, but column {column!r} holds {values}.")
    rule, hits = f"{column} is {hit or next(iter(matching), 'yes')}", set(matching)
    return Activities(column, rule, _as_hits([cell in hits for cell in cells], [bool(cell) for cell in cells]))


def _classes(cell: str) -> list[str]:
    return list(dict.fromkeys(name.strip() for name in re.split("[;|]", cell) if name.strip()))


def _compared(column: str, cells: list[str], sign: str, threshold: float) -> Activities:
    """A bound such as >10000 counts as tested only if every value beyond it would be judged alike."""
    low, high, warnings = _bounds(column, cells)
    if np.isnan(low).all():
        raise InvalidInput("invalid_parameter", f"`hit` is a comparison, but column {column!r} holds no number.")
    hit = OPERATORS[sign](low, threshold)
    tested = ~np.isnan(low) & (hit == OPERATORS[sign](high, threshold))
    if undecided := int((~np.isnan(low) & ~tested).sum()):
        doubt = "a hit, so it counts" if undecided == 1 else "hits, so they count"
        warnings.append(f"{counted(undecided, 'bound')} in {column!r} may or may not be {doubt} as untested.")
    values = np.where(low == high, low, np.nan)
    return Activities(
        column, f"{column} {sign} {threshold:g}", _as_hits(hit.tolist(), tested.tolist()), values, warnings
    )


def _bounds(column: str, cells: list[str]) -> tuple[Floats, Floats, list[str]]:
    """The least and the greatest value that each cell allows. A comma is a decimal one, unless that is in doubt."""
    matches = [_MEASUREMENT.fullmatch(cell) for cell in cells]
    doubtful = all(_THOUSANDS.fullmatch(match[3]) for match in matches if match and "," in match[3])
    low, high = np.full((2, len(cells)), np.nan)
    for index, match in enumerate(matches):
        if match and not (doubtful and "," in match[3]):
            value = float(match[3].replace(",", "."))
            edge = value if match[2] or not match[1] else np.nextafter(value, np.inf if match[1] == ">" else -np.inf)
            low[index], high[index] = -np.inf if match[1] == "<" else edge, np.inf if match[1] == ">" else edge
    odd = list(dict.fromkeys(cell for cell, value in zip(cells, low, strict=True) if cell and np.isnan(value)))
    warnings = [f"In {column!r}, {listing(odd)} are no plain numbers, so they count as untested."] if odd else []
    return low, high, warnings


def _as_hits(hit: list[bool], tested: list[bool]) -> Hits:
    return [([""] if is_hit else []) if is_tested else None for is_hit, is_tested in zip(hit, tested, strict=True)]
