"""One pass over a table, which sorts its cells into numbers, missing values, censored values and words."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import polars as pl

from consensa.datasets import Upload
from consensa_analysis.readers import decimals
from consensa_analysis.readers.ahead import map_ahead
from consensa_analysis.readers.blocks import Block, tidied
from consensa_analysis.readers.cells import MISSING, Cells
from consensa_analysis.readers.source import no_rows
from consensa_analysis.readers.table.censored import CENSORED
from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.runtime.threads import parallel_map

_BATCH = 2**17
"""Cells of text to work on at once: each operation on a series has a fixed cost."""
_SLAB = 2**22
"""Numbers to hold in one array: above this size, the allocator gives freed memory back at once."""


class _Piece(NamedTuple):
    """A block's plain numbers, with the positions and the text of its other cells."""

    values: Floats
    whole: bool
    positions: Ints
    text: pl.Series


@dataclass(frozen=True)
class Scan:
    parts: list[Floats]
    """The numbers, in blocks of rows; NaN for every other cell."""
    odd: pl.DataFrame
    """`row`, `column`, `text` and `censored` of each cell that is neither a number nor missing, in file order."""
    blanks: Ints
    markers: Ints
    """Each column's empty cells, and those that say they are missing."""
    mark: str
    commas: bool
    """Whether any cell that is no plain number has a comma before a digit."""
    whole: bool
    """Whether no number was written with a fraction."""
    doubts: dict[int, tuple[int, str]] = field(default_factory=dict)
    """By column, the line and text of a number that the other decimal mark would fit as well."""

    @cached_property
    def height(self) -> int:
        return sum(map(len, self.parts))

    @cached_property
    def words(self) -> pl.DataFrame:
        return self.odd.filter(~pl.col("censored"))

    def per_column(self, cells: pl.DataFrame) -> Ints:
        return np.bincount(cells["column"].to_numpy(), minlength=len(self.blanks))

    def odd_in(self, columns: list[int]) -> pl.DataFrame:
        chosen = np.isin(self.odd["column"].to_numpy(), columns)
        return self.odd.filter(chosen) if chosen.any() else self.odd.clear()

    @cached_property
    def n_numbers(self) -> Ints:
        return self.height - self.blanks - self.markers - self.per_column(self.odd)

    def column(self, index: int) -> Floats:
        return np.concatenate([part[:, index] for part in self.parts])

    def row(self, index: int) -> Floats:
        for part in self.parts:
            if index < len(part):
                return np.asarray(part[index])
            index -= len(part)
        raise IndexError(index)

    def take(self, rows: Flags, columns: list[int], transposed: bool) -> Floats:
        """The chosen cells as one array, in C order. The blocks are given up, to save memory."""
        shape = int(rows.sum()), len(columns)
        values = np.empty(shape[::-1]).T if transposed else np.empty(shape)
        run = slice(columns[0], columns[-1] + 1) if columns[-1] - columns[0] < len(columns) else columns
        starts, before = np.cumsum([0, *map(len, self.parts)]), np.r_[0, np.cumsum(rows)]

        def place(index: int) -> None:
            part, self.parts[index] = self.parts[index], np.empty(0)
            wanted = rows[starts[index] : starts[index + 1]]
            part, top = part if wanted.all() else part[wanted], before[starts[index]]
            step = 64 if transposed and shape[1] > 64 else 1 + 2**18 // shape[1]  # Strips that stay in the cache.
            for start in range(0, len(part), step):
                values[top + start : top + min(start + step, len(part))] = part[start : start + step, run]

        parallel_map(place, range(len(self.parts)))
        return values.T if transposed else values


def is_whole(values: Floats) -> bool:
    return not any((np.floor(part) < part).any() for part in np.array_split(values, 1 + values.size // 2**16))


def scan_with(cells: Cells, options: Upload, texts: Collection[int], mark: str, plain_mark: str) -> Scan:
    """Plain numbers are read with `plain_mark`, and whatever that leaves with `mark`. The columns `texts` are kept."""
    pieces = map_ahead(partial(_plain_numbers, mark=plain_mark), cells.read(texts))
    scans = list(map_ahead(partial(_sorted, mark=mark, own_markers=options.missing_values or []), _batches(pieces)))
    if not scans:
        raise no_rows()
    return _with_flags(_with_percentages(_joined(scans) if len(scans) > 1 else scans[0]))


def _joined(scans: list[Scan]) -> Scan:
    starts = np.cumsum([0, *(own.height for own in scans)])
    return Scan(
        [part for own in scans for part in own.parts],
        pl.concat(own.odd.with_columns(pl.col("row") + start) for own, start in zip(scans, starts, strict=False)),
        np.sum([own.blanks for own in scans], axis=0),
        np.sum([own.markers for own in scans], axis=0),
        scans[0].mark,
        any(own.commas for own in scans),
        all(own.whole for own in scans),
    )


def _plain_numbers(block: Block, mark: str) -> _Piece:
    values = block.numbers(mark)
    at = np.flatnonzero(~np.isfinite(values))
    return _Piece(values, is_whole(values), at, block.raw(at))


def _batches(pieces: Iterable[_Piece]) -> Iterator[list[_Piece]]:
    batch, numbers, texts = [], 0, 0
    for piece in pieces:
        batch.append(piece)
        numbers, texts = numbers + piece.values.size, texts + len(piece.text)
        if numbers > _SLAB or texts > _BATCH:
            yield batch
            batch, numbers, texts = [], 0, 0
    if batch:
        yield batch


def _sorted(batch: list[_Piece], mark: str, own_markers: list[str]) -> Scan:
    """The scan of these rows alone."""
    parts, wholes, positions, texts = zip(*batch, strict=True)
    values, text = np.concatenate(parts), tidied(pl.concat(texts))
    starts, width = np.cumsum([0, *(part.size for part in parts)]), values.shape[1]
    at = np.concatenate([own + start for own, start in zip(positions, starts, strict=False)])
    np.put(values, at, np.nan)
    missing, blank = text.is_in([*MISSING, *own_markers]).to_numpy(), (text == "").to_numpy()
    blanks, markers = (np.bincount(at[which] % width, minlength=width) for which in (blank, missing & ~blank))
    (rows, columns), text = np.divmod(at[~missing], width), text.filter(~missing)
    numbers = decimals.parse(text, mark)
    values[rows, columns] = numbers.to_numpy()
    if own_markers:
        coded = np.isin(values, decimals.parse(pl.Series(own_markers), mark).drop_nulls().to_numpy())
        values[coded] = np.nan
        markers += coded.sum(axis=0)
    odd = pl.DataFrame({"row": rows, "column": columns, "text": text}).filter(numbers.is_null())
    odd = odd.with_columns(censored=pl.col("text").str.contains(CENSORED))
    commas = bool(text.str.contains("^[^a-df-zA-DF-Z]*,[0-9]").any())
    return Scan([values], odd, blanks, markers, mark, commas, all(wholes) and is_whole(numbers.to_numpy()))


def _with_percentages(found: Scan) -> Scan:
    """`12.5%` is 0.125, as in the sheet that it came from, in a column that has no bare numbers."""
    odd = found.odd.filter(pl.col("text").str.ends_with("%"))
    if odd.is_empty():
        return found
    numbers = decimals.parse(odd["text"].str.replace(r"\s*%$", ""), found.mark) / 100
    odd = odd.with_columns(number=numbers).filter(
        numbers.is_not_null() & pl.Series(found.n_numbers[odd["column"].to_numpy()] == 0)
    )
    return _with_numbers(found, odd)


def _with_flags(found: Scan) -> Scan:
    """TRUE and FALSE are 1 and 0 in a table that has no numbers but its ids. Beside numbers they are labels."""
    if found.n_numbers[1:].any() or (found.n_numbers[0] and not is_whole(found.column(0))):
        return found
    word = pl.col("text").str.to_lowercase()
    flags = found.odd.filter(word.is_in(["true", "false"]))
    return _with_numbers(found, flags.with_columns(number=(word == "true").cast(pl.Float64)))


def _with_numbers(found: Scan, odd: pl.DataFrame) -> Scan:
    """With these of its odd cells replaced by their `number`."""
    if odd.is_empty():
        return found
    rows, columns, numbers = (odd[name].to_numpy() for name in ("row", "column", "number"))
    start = 0
    for part in found.parts:
        inside = slice(*np.searchsorted(rows, [start, start + len(part)]))
        part[rows[inside] - start, columns[inside]] = numbers[inside]
        start += len(part)
    return replace(found, odd=found.odd.join(odd, ["row", "column"], "anti", maintain_order="left"))
