"""One pass over a table, which sorts its cells into numbers, missing values, censored values and words."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from consensa.datasets import Upload
from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.threads import parallel_map
from consensa_worker.ahead import map_ahead
from consensa_worker.readers import decimals, names
from consensa_worker.readers.blocks import Block, tidied
from consensa_worker.readers.cells import MISSING, Cells
from consensa_worker.readers.censored import CENSORED
from consensa_worker.readers.source import ambiguous, no_rows

_BATCH = 2**18
"""Cells of text to work on at once: each operation on a series has a fixed cost."""
_SLAB = 2**22
"""Numbers to hold in one array: above this size, the allocator gives freed memory back at once."""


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
    """Whether any cell that is no plain number has a comma."""
    doubts: dict[int, tuple[int, str]] = field(default_factory=dict)

    @cached_property
    def height(self) -> int:
        return sum(map(len, self.parts))

    @cached_property
    def words(self) -> pl.DataFrame:
        return self.odd.filter(~pl.col("censored"))

    def per_column(self, cells: pl.DataFrame) -> Ints:
        return np.bincount(cells["column"].to_numpy(), minlength=len(self.blanks))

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

    def check_mark(self, cells: Cells, columns: Collection[int]) -> None:
        """Refuse to guess what `1,234` means in any of these columns."""
        for column in sorted(self.doubts.keys() & set(columns))[:1]:
            line, text = self.doubts[column]
            raise ambiguous(
                f"{cells.unit} {line}, column {cells.name(column)}: {text!r} may have a decimal mark or a thousands "
                "separator, and no other number tells which. Give the decimal mark: `decimal=point` or `decimal=comma`."
            )


def scan(cells: Cells, options: Upload, texts: Collection[int]) -> Scan:
    """`texts` are the columns that may hold ids or labels: their text is kept, and says nothing of the decimal mark."""
    witnesses = [column for column in range(len(cells.header)) if column not in texts] or list(texts)
    declared = options.id_column is not None or cells.id_column is not None
    if cells.header[0] and not (declared or names.ID.fullmatch(cells.header[0])):
        witnesses = sorted({0, *witnesses})
    if options.decimal == "point":
        return _scan(cells, options, texts, ".", ".")
    if not cells.separator:
        return _scan_typed(cells, options, texts, witnesses)
    evidence = decimals.weigh([cells.first], witnesses)
    mark = "," if options.decimal else evidence.mark
    steady = evidence.with_point and not evidence.doubts(cells.separator) and cells.separator != ";"
    found = _scan(cells, options, texts, mark or ".", mark or ".")
    if not mark and (found.commas or not (steady or all(parallel_map(is_whole, found.parts)))):
        evidence = decimals.weigh(cells.blocks(), witnesses)
        mark = evidence.mark
        found = _scan(cells, options, texts, ",", ",") if mark == "," else found
    if mark == cells.separator == "," and not options.decimal:
        return replace(found, doubts=evidence.with_point)
    return found if mark else replace(found, doubts=evidence.doubts(cells.separator))


def _scan_typed(cells: Cells, options: Upload, texts: Collection[int], witnesses: list[int]) -> Scan:
    """A sheet's own numbers always come with a point, and say nothing of how its text was typed."""
    found = _scan(cells, options, texts, ".", ".")
    if not found.commas:
        return found
    evidence = decimals.weigh(cells.blocks(), witnesses)
    if not options.decimal and not evidence.commas:
        return found if evidence.grouped else replace(found, doubts=evidence.with_comma)
    found = _scan(cells, options, texts, ",", "." if evidence.points else ",")
    return found if options.decimal or evidence.points else replace(found, doubts=evidence.with_point)


def is_whole(values: Floats) -> bool:
    parts = np.array_split(values, 1 + values.size // 2**16)
    return not any((np.floor(part) < part).any() for part in parts)


def _scan(cells: Cells, options: Upload, texts: Collection[int], mark: str, plain_mark: str) -> Scan:
    """Plain numbers are read with `plain_mark`, and whatever that leaves with `mark`."""
    own = options.missing_values or []
    markers = pl.Series([*MISSING, *own]).implode()
    codes = decimals.parse(pl.Series(own, dtype=pl.String), mark).drop_nulls().to_numpy()
    width, start, commas = len(cells.header), 0, False
    parts, odd, blanks, marked = [], [], np.zeros(width, np.int64), np.zeros(width, np.int64)
    for values, at, text in _batches(cells.read(texts), plain_mark):
        np.put(values, at, np.nan)
        missing, blank = text.is_in(markers).to_numpy(), (text == "").to_numpy()
        blanks += np.bincount(at[blank] % width, minlength=width)
        marked += np.bincount(at[missing & ~blank] % width, minlength=width)
        at, text = at[~missing], text.filter(~missing)
        commas = commas or bool(text.str.contains("^[^a-df-zA-DF-Z]*,[0-9]").any())
        numbers = decimals.parse(text, mark)
        rows, columns = np.divmod(at, width)
        values[rows, columns] = numbers.to_numpy()
        odd.append(pl.DataFrame({"row": rows + start, "column": columns, "text": text}).filter(numbers.is_null()))
        if len(codes):
            coded = np.isin(values, codes)
            values[coded] = np.nan
            marked += coded.sum(axis=0)
        parts.append(values)
        start += len(values)
    if not parts:
        raise no_rows()
    every = pl.concat(odd).with_columns(censored=pl.col("text").str.contains(CENSORED))
    return _with_flags(_with_percentages(Scan(parts, every, blanks, marked, mark, commas)))


def _batches(blocks: Iterable[Block], mark: str) -> Iterator[tuple[Floats, Ints, pl.Series]]:
    """The plain numbers of consecutive blocks, with the positions and the text of their other cells."""

    def sort(block: Block) -> tuple[Floats, Ints, pl.Series]:
        values = block.numbers(mark)
        at = np.flatnonzero(~np.isfinite(values))
        return values, at, block.raw(at)

    parts, positions, texts, cells = [], [], [], 0
    for values, at, text in map_ahead(sort, blocks):
        parts.append(values)
        positions.append(at + cells)
        texts.append(text)
        cells += values.size
        if cells > _SLAB or sum(map(len, positions)) > _BATCH:
            yield np.concatenate(parts), np.concatenate(positions), tidied(pl.concat(texts))
            parts, positions, texts, cells = [], [], [], 0
    if parts:
        yield np.concatenate(parts), np.concatenate(positions), tidied(pl.concat(texts))


def _put(parts: list[Floats], rows: Ints, columns: Ints, values: Floats) -> None:
    """`rows` ascend, and count through the parts."""
    start = 0
    for part in parts:
        inside = slice(*np.searchsorted(rows, [start, start + len(part)]))
        part[rows[inside] - start, columns[inside]] = values[inside]
        start += len(part)


def _with_percentages(found: Scan) -> Scan:
    """`12.5%` is 0.125, as in the sheet that it came from, in a column that has no bare numbers."""
    odd = found.odd.filter(pl.col("text").str.ends_with("%"))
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
    _put(found.parts, odd["row"].to_numpy(), odd["column"].to_numpy(), odd["number"].to_numpy())
    return replace(found, odd=found.odd.join(odd, ["row", "column"], "anti", maintain_order="left"))
