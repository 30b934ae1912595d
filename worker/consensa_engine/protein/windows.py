"""Feature rows for residue pairs, cut on demand from small tables.

Neighbouring pairs share most of their inputs, so the rows themselves would take many times the memory.
Tables hold features of about unit spread, as bytes in steps of 1/16.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from consensa_engine.arrays import Array, Ints, Singles
from consensa_engine.protein.chain import Chain, range_of
from consensa_engine.runtime.jit import kernel

MARGIN = 7
"""Zeros around each chain: the largest radius of a window."""
_STEPS = 16


def quantised(values: Array) -> Array:
    """As bytes, in steps of 1/16."""
    return np.asarray(np.clip(np.rint(values * _STEPS), -127, 127), np.int8)


class ResiduePairs:
    """The residue pairs of some chains, one chain after another, and where each lies in the tables."""

    def __init__(self, chains: Sequence[Chain]) -> None:
        by_chain = [chain.pairs() for chain in chains]
        self.lengths = np.array([len(chain) for chain in chains])
        self.starts = np.cumsum([0, *(len(first) for first, _ in by_chain)])
        self.chain = np.repeat(np.arange(len(chains)), np.diff(self.starts))
        self.first, self.second = (np.concatenate(side) for side in zip(*by_chain, strict=True))
        self.separation = self.second - self.first
        self.range = range_of(self.separation).astype(np.int8)
        self.contacts = np.concatenate([chain.contacts() for chain in chains])
        sides = self.lengths + 2 * MARGIN
        self.stride = sides[self.chain]
        line = (np.cumsum(sides) - sides)[self.chain] + MARGIN
        self.residues = line + self.first, line + self.second
        corner = (np.cumsum(sides**2) - sides**2)[self.chain]
        self.cell = corner + (self.first + MARGIN) * self.stride + self.second + MARGIN

    def of(self, chain: int) -> slice:
        """The pairs of one chain."""
        return slice(self.starts[chain], self.starts[chain + 1])

    def along(self, tables: Sequence[Array], radius: int) -> list["Window"]:
        """Windows around both residues, from each chain's quantised (length, features)."""
        table = np.concatenate([np.pad(chain_table, ((MARGIN, MARGIN), (0, 0))) for chain_table in tables])
        return [Window(table, centres, radius, 0) for centres in self.residues]

    def around(self, maps: Sequence[Array], radius: int) -> "Window":
        """A square window around the pair, from each chain's quantised (length, length, features)."""
        margins = ((MARGIN, MARGIN), (MARGIN, MARGIN), (0, 0))
        table = np.concatenate([np.pad(chain_map, margins).reshape(-1, chain_map.shape[2]) for chain_map in maps])
        return Window(table, self.cell, radius, radius)


@dataclass(frozen=True)
class Window:
    """The rows of a table around each pair's centre: `across` to either side, and `down` lines up and down."""

    table: Array
    centres: Ints
    """For each pair, a row of the table."""
    across: int = 0
    down: int = 0

    @cached_property
    def width(self) -> int:
        return int((2 * self.across + 1) * (2 * self.down + 1) * self.table.shape[1])


@dataclass(frozen=True)
class Features:
    """Called with the numbers of some pairs, it gives their rows: the windows side by side."""

    pairs: ResiduePairs
    windows: list[Window]

    def __call__(self, rows: Ints) -> Singles:
        out = np.empty((len(rows), sum(window.width for window in self.windows)), np.float32)
        strides = self.pairs.stride[rows]
        column = 0
        for window in self.windows:
            _cut(window.table, window.centres[rows], strides, window.across, window.down, out, column)
            column += window.width
        return out


@kernel
def _cut(table: Array, centres: Ints, strides: Ints, across: int, down: int, out: Singles, column: int) -> None:
    """Copy each pair's window into `out`, from `column` on. Unsigned positions let the copy vectorise."""
    flat = table.ravel()
    run = (2 * across + 1) * table.shape[1]
    for row in range(len(centres)):
        for line in range(2 * down + 1):
            source = np.uint64((centres[row] + (line - down) * strides[row] - across) * table.shape[1])
            target = np.uint64(column + line * run)
            for step in range(np.uint64(run)):
                out[row, target + np.uint64(step)] = flat[source + np.uint64(step)] * np.float32(1 / _STEPS)
