"""One pass over a table, which sorts its cells into numbers, missing values, censored values and words."""

from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from consensa.datasets import Upload
from consensa_analysis.readers.blocks import Block, Places
from consensa_analysis.readers.cells import MISSING, Cells
from consensa_analysis.readers.decimals import CENSORED, parse
from consensa_analysis.readers.source import no_rows
from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.runtime.threads import in_blocks

_COMMA = "^[^a-df-zA-DF-Z]*,[0-9]"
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
    values, height, odd, commas = np.empty((cells.likely_height, len(columns))), 0, list[pl.DataFrame](), False
    for block in _ahead(cells.read(keep)):
        start, height = height, height + len(block.lines)
        if height > len(values):  # Room that is never written takes no memory.
            filled, values = values[:start], np.empty((2 * height, len(columns)))
            values[:start] = filled
            del filled
        values[start:height] = numbers = block.numbers(scanned, marks[0])
        rows, places = np.divmod(np.flatnonzero(~np.isfinite(numbers)), max(len(columns), 1))
        if len(rows):
            text = block.pairs(rows, scanned[places])
            is_filled = ~text.is_in([*MISSING, *markers]).to_numpy()
            rows, places, text = start + rows[is_filled], places[is_filled], text.filter(is_filled)
        if len(rows):
            parsed, commas = parse(text, marks[-1]), commas or bool(text.str.contains(_COMMA).any())
            values[rows, places] = parsed.to_numpy()
            odd.append(pl.DataFrame({"row": rows, "column": scanned[places], "text": text}).filter(parsed.is_null()))
    if not height:
        raise no_rows()
    values = values[:height]
    if markers:
        values[np.isinf(values) | np.isin(values, parse(pl.Series(markers), marks[-1]).drop_nulls())] = np.nan
    if not odd:
        return Scan(scanned, values, _NO_CELLS, marks[-1], commas)
    every = pl.concat(odd, rechunk=True).with_columns(censored=pl.col("text").str.contains(CENSORED))
    return _with_flags(_with_percentages(Scan(scanned, values, every, marks[-1], commas)))


def _ahead(blocks: Iterator[Block]) -> Iterator[Block]:
    """The same blocks, each cut on another thread while the last is in use."""
    with ThreadPoolExecutor(1) as pool:
        block = next(blocks, None)
        while block:
            coming = pool.submit(next, blocks, None)
            yield block
            block = coming.result()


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
    places = np.searchsorted(scan.columns, odd["column"].to_numpy())
    scan.values[odd["row"].to_numpy(), places] = odd["number"].to_numpy()
    return replace(scan, odd=scan.odd.join(odd, ["row", "column"], "anti", maintain_order="left"))
