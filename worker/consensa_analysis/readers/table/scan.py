"""One pass over a table, which sorts its cells into numbers, missing values, censored values and words."""

from collections import deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import TypeVar

import numpy as np
import polars as pl

from consensa.datasets import Upload
from consensa_analysis.readers.blocks import Block, Places
from consensa_analysis.readers.cells import MISSING, Cells
from consensa_analysis.readers.decimals import CENSORED, parse
from consensa_analysis.readers.source import no_rows
from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.runtime.threads import in_blocks, thread_count

T = TypeVar("T")
_NO_CELLS = pl.DataFrame(schema={"row": pl.Int64, "column": pl.Int64, "text": pl.String, "censored": pl.Boolean})


@dataclass(frozen=True)
class Scan:
    columns: Ints
    """Those that were scanned, in order. The methods take and give columns by their place in the header."""
    values: Floats
    """NaN for every cell that is no number."""
    odd: pl.DataFrame
    """`row`, `column`, `text` and `censored` of each cell that is neither a number nor missing, in file order."""
    mark: str
    commas: bool
    """Whether any cell that is no plain number has a comma before a digit."""
    doubts: dict[int, tuple[int, str]] = field(default_factory=dict)
    """By column, the line and text of a number that the other decimal mark would fit as well."""

    @property
    def height(self) -> int:
        return len(self.values)

    def part(self, columns: Places, rows: Places | slice = slice(None)) -> Floats:
        return np.asarray(self.values[rows].take(np.searchsorted(self.columns, columns), axis=1))

    def column(self, column: int) -> Floats:
        return self.values[:, int(np.searchsorted(self.columns, column))]

    def n_numbers(self, column: int) -> int:
        return int(np.count_nonzero(~np.isnan(self.column(column))))

    def odd_in(self, columns: list[int]) -> pl.DataFrame:
        return self.odd.filter(np.isin(self.odd["column"].to_numpy(), columns)) if len(self.odd) else self.odd

    @cached_property
    def odd_by_column(self) -> dict[int, pl.DataFrame]:
        return {cells["column"][0]: cells for cells in self.odd.partition_by("column")} if len(self.odd) else {}

    def only(self, rows: Flags) -> "Scan":
        """Without the other rows."""
        if rows.all():
            return self
        odd = self.odd.filter(rows[self.odd["row"].to_numpy()])
        renumbered = pl.Series((np.cumsum(rows) - 1)[odd["row"].to_numpy()], dtype=pl.Int64)
        return replace(self, values=self.values[rows], odd=odd.with_columns(row=renumbered))

    def matrix(self, columns: list[int], transposed: bool) -> Floats:
        """These columns in C order. It may be the scan's own array."""
        if not transposed:
            return self.values if len(columns) == len(self.columns) else self.part(columns)
        turned = np.empty((len(columns), self.height))

        def turn(start: int, stop: int) -> None:
            turned[:, start:stop] = self.part(columns, slice(start, stop)).T

        in_blocks(turn, self.height, max(64, 2**15 // len(columns)))  # Strips that stay in the cache.
        return turned


def is_whole(values: Floats) -> bool:
    return not any((np.floor(part) < part).any() for part in np.array_split(values, 1 + values.size // 2**16))


def scan_with(cells: Cells, options: Upload, columns: list[int], keep: Collection[int], marks: str) -> Scan:
    """Plain numbers are read with the first of `marks`, and what that leaves with the last. `keep`'s text is kept."""
    scanned, markers = np.array(columns, np.int64), options.missing_values or []
    codes = parse(pl.Series(markers), marks[-1]).drop_nulls().to_numpy() if markers else np.empty(0)

    def sort(block: Block) -> tuple[Floats, pl.DataFrame, bool]:
        values, odd, commas = block.numbers(scanned, marks[0]), _NO_CELLS, False
        rows, places = np.divmod(np.flatnonzero(~np.isfinite(values)), max(len(columns), 1))
        if len(rows):
            values[rows, places] = np.nan
            text = block.pairs(rows, scanned[places])
            is_filled = ~text.is_in([*MISSING, *markers]).to_numpy()
            rows, places, text = rows[is_filled], places[is_filled], text.filter(is_filled)
        if len(rows):
            numbers = parse(text, marks[-1])
            values[rows, places], commas = numbers.to_numpy(), bool(text.str.contains("^[^a-df-zA-DF-Z]*,[0-9]").any())
            odd = pl.DataFrame({"row": rows, "column": scanned[places], "text": text}).filter(numbers.is_null())
        if len(codes):
            values[np.isin(values, codes)] = np.nan
        return values, odd, commas

    values, odd, commas = np.empty((0, len(columns))), list[pl.DataFrame](), False
    for numbers, odd_cells, has_commas in _map_ahead(sort, cells.read(keep)):
        start, commas = len(values), commas or has_commas
        values.resize((start + len(numbers), len(columns)), refcheck=False)  # In place, so none is held twice.
        values[start:] = numbers
        odd += [odd_cells.with_columns(pl.col("row") + start)] if len(odd_cells) else []
    if not len(values):
        raise no_rows()
    if not odd:
        return Scan(scanned, values, _NO_CELLS, marks[-1], commas)
    every = pl.concat(odd, rechunk=True).with_columns(censored=pl.col("text").str.contains(CENSORED))
    return _with_flags(_with_percentages(Scan(scanned, values, every, marks[-1], commas)))


def _map_ahead(function: Callable[[Block], T], blocks: Iterator[Block]) -> Iterator[T]:
    """As `map`, while the next blocks are being cut. The first is done alone, so a small file starts no thread."""
    threads = min(thread_count(), 4)
    yield from map(function, islice(blocks, 1 if threads > 1 else None))
    with ThreadPoolExecutor(threads) as pool:
        started = (pool.submit(function, block) for block in blocks)
        pending = deque(islice(started, threads))
        while pending:
            pending.extend(islice(started, 1))
            yield pending.popleft().result()


def _with_percentages(scan: Scan) -> Scan:
    """`12.5%` is 0.125, as in the sheet that it came from, in a column that has no bare numbers."""
    odd = scan.odd.filter(pl.col("text").str.ends_with("%"))
    columns = [column for column in odd["column"].unique() if not scan.n_numbers(column)]
    odd = odd.filter(pl.col("column").is_in(columns))
    numbers = parse(odd["text"].str.replace(r"\s*%$", ""), scan.mark) / 100
    return _with_numbers(scan, odd.with_columns(number=numbers).drop_nulls())


def _with_flags(scan: Scan) -> Scan:
    """TRUE and FALSE are 1 and 0 in a table that has no numbers but its ids. Beside numbers they are labels."""
    word = pl.col("text").str.to_lowercase()
    flags = scan.odd.filter(word.is_in(["true", "false"]))
    has_ids = scan.columns[0] == 0 and is_whole(scan.column(0))
    if flags.is_empty() or not np.isnan(scan.values[:, int(has_ids) :]).all():
        return scan
    return _with_numbers(scan, flags.with_columns(number=(word == "true").cast(pl.Float64)))


def _with_numbers(scan: Scan, odd: pl.DataFrame) -> Scan:
    """With these of its odd cells replaced by their `number`."""
    scan.values[odd["row"].to_numpy(), np.searchsorted(scan.columns, odd["column"].to_numpy())] = odd[
        "number"
    ].to_numpy()
    return replace(scan, odd=scan.odd.join(odd, ["row", "column"], "anti", maintain_order="left"))
