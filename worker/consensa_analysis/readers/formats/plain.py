"""The fast path for delimited files: compiled passes find the cells and read the plain numbers.

It takes only text whose reading is beyond doubt, and leaves the rest to the csv module.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numba.cpython.unsafe.numbers import trailing_zeros

from consensa_analysis.readers.blocks import Block
from consensa_analysis.readers.formats.digits import read_numbers
from consensa_analysis.readers.formats.vectors import SPAN, matches
from consensa_engine.arrays import Array, Floats, Ints
from consensa_engine.runtime.intrinsics import popcount
from consensa_engine.runtime.jit import inlined, kernel

_LINE, _SPACE, _QUOTE = b'\n "'


@dataclass(frozen=True)
class PlainBlock(Block):
    data: Array
    firsts: Array
    lasts: Array
    """Where each cell begins and ends in `data`, without its quotes and spaces."""

    def numbers(self, mark: str) -> Floats:
        return read_numbers(self.data, self.firsts, self.lasts, ord(mark)).reshape(-1, self.width)

    def raw(self, positions: Ints) -> pl.Series:
        joined = _joined(self.data, self.firsts[positions], self.lasts[positions]).tobytes().decode()
        if len(positions) < 5000:  # Polars is quicker for each cell, but slower to start.
            return pl.Series(joined.split("\n")[:-1], dtype=pl.String)
        return pl.Series([joined]).str.split("\n").explode().head(len(positions))


def cut(text: str, separator: str, width: int) -> tuple[PlainBlock, int] | None:
    """The rows, numbered from 1, and the number of lines. None unless every row is plain. `text` ends a line."""
    data = np.frombuffer(text.encode() + bytes(SPAN), np.uint8)
    if len(data) >= 2**31:
        return None
    stops = np.empty(len(data), np.int32)
    count = _find_stops(data, ord(separator), stops)
    room = min(count, len(data) // width) + 1
    firsts, lasts, lines = np.empty(room * width, np.int32), np.empty(room * width, np.int32), np.empty(room, np.int64)
    rows = _find_cells(data, stops, ord(separator), width, count, firsts, lasts, lines)
    if rows < 0:
        return None
    return PlainBlock(lines[:rows], width, data, firsts[: rows * width], lasts[: rows * width]), count


@kernel
def _find_stops(data: Array, separator: int, stops: Array) -> int:
    """Fill `stops` with the positions of all separators, line feeds and quotes. Returns the number of lines."""
    found = lines = 0
    for start in range(0, len(data) - SPAN, SPAN):
        feeds = matches(data, start, _LINE)
        bits = feeds | matches(data, start, separator) | matches(data, start, _QUOTE)
        count = popcount(bits)
        # Writing in eights, past the last stop if need be, spares a branch that could not be predicted.
        for first in range(found, found + count, 8):
            for place in range(8):
                stops[np.uint64(first + place)] = start + np.int64(trailing_zeros(bits))
                bits &= bits - np.uint64(1)
        found, lines = found + count, lines + popcount(feeds)
    return lines


@kernel
def _find_cells(
    data: Array, stops: Array, separator: int, width: int, count: int, firsts: Array, lasts: Array, lines: Ints
) -> int:
    """Fill the last three arrays from `count` lines. Returns the number of rows, or -1 if one is not plain.

    A plain row has a cell for each column, then only empty ones. A quoted cell holds no line break, and no other holds
    a quote. Empty rows are passed over; one that may hold nothing but unusual spaces is not plain.
    """
    start = stop = row = 0
    for line in range(count):
        column, filled, visible, ended = 0, False, False, False
        while not ended:
            first, end = start, int(stops[np.uint64(stop)])
            last = end
            if data[np.uint64(end)] == _QUOTE:
                stop = _closing(data, stops, stop)
                if end != start or data[stops[stop]] != _QUOTE or stops[stop + 1] != stops[stop] + 1:
                    return -1
                first, last, end, stop = start + 1, int(stops[stop]), int(stops[stop + 1]), stop + 1
            while first < last and data[np.uint64(first)] == _SPACE:
                first += 1
            if column < width and (end > start or separator != _SPACE):
                firsts[np.uint64(row * width + column)], lasts[np.uint64(row * width + column)] = first, last
            elif first < last or separator == _SPACE:
                return -1
            if not visible and first < last:
                filled, visible = True, _SPACE < data[np.uint64(first)] < 128
            start, stop, column, ended = end + 1, stop + 1, column + 1, data[np.uint64(end)] == _LINE
        if filled and (column < width or not visible):
            return -1
        lines[row] = line + 1
        row += filled
    return row


@inlined
def _closing(data: Array, stops: Array, stop: int) -> int:
    """The stop that closes the quote at `stop`, or else ends the line. A doubled quote closes nothing."""
    stop += 1
    while data[stops[stop]] != _LINE:
        if data[stops[stop]] == _QUOTE:
            if data[stops[stop] + 1] != _QUOTE:
                break
            stop += 1
        stop += 1
    return stop


@kernel
def _joined(data: Array, firsts: Array, lasts: Array) -> Array:
    """These cells, each followed by a line feed, with doubled quotes made single."""
    size = 0
    for cell in range(len(firsts)):
        size += lasts[cell] - firsts[cell] + 1
    out, size = np.empty(size, np.uint8), 0
    for cell in range(len(firsts)):
        at = int(firsts[cell])
        while at < lasts[cell]:
            out[np.uint64(size)] = data[np.uint64(at)]
            at, size = at + 1, size + 1
            if data[np.uint64(at - 1)] == _QUOTE:
                at += 1
        out[size], size = _LINE, size + 1
    return out[:size]
