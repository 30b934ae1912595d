"""Rows of packed bits, and the distances between them by popcount."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints, Singles, Words
from consensa_engine.runtime.intrinsics import popcount
from consensa_engine.runtime.jit import inlined, kernel

METRICS = ("jaccard", "hamming", "manhattan", "euclidean", "chebyshev", "cosine", "pearson", "spearman")
_JACCARD, _HAMMING, _MANHATTAN, _EUCLIDEAN, _CHEBYSHEV, _COSINE = range(6)


@dataclass(frozen=True)
class Bits:
    """A table of 0 and 1: `words` is (items, ceil(length / 64)), lowest bit first, padded with zeros."""

    words: Words
    length: int

    @classmethod
    def pack(cls, table: Array) -> Self:
        """Any value but 0 sets its bit."""
        packed = np.packbits(table != 0, axis=1, bitorder="little")
        padded = np.zeros((len(table), -(-packed.shape[1] // 8) * 8), np.uint8)
        padded[:, : packed.shape[1]] = packed
        return cls(padded.view(np.uint64), table.shape[1])

    @classmethod
    def of(cls, points: "Array | Bits") -> "Bits":
        """Packed, unless they already are."""
        return points if isinstance(points, Bits) else cls.pack(points)

    def __getitem__(self, items: Array | slice) -> "Bits":
        """Some of the rows."""
        return Bits(self.words[items], self.length)

    def unpack(self) -> Array:
        """(items, length) of uint8."""
        return np.unpackbits(self.words.view(np.uint8), axis=1, count=self.length, bitorder="little")

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.words), self.length

    def counts(self) -> Ints:
        """The bits set in each row."""
        counts: Ints = np.bitwise_count(self.words).sum(axis=1, dtype=np.int64)
        return counts


@inlined
def count_shared(row: Words, columns: Words, start: int, shared: Ints) -> None:
    """The bits that `row` shares with the items from `start` on. `columns` is (words, items).

    Four words are taken at a time, so that the sums pass through memory a quarter as often.
    """
    for j in range(len(shared)):
        shared[j] = 0
    for quad in range(len(row) // 4):
        w = 4 * quad
        a, b, c, d = row[w], row[w + 1], row[w + 2], row[w + 3]
        p = columns[w, start:]
        q = columns[w + 1, start:]
        r = columns[w + 2, start:]
        s = columns[w + 3, start:]
        if not a | b | c | d:
            continue
        for j in range(len(shared)):
            shared[j] += popcount(a & p[j]) + popcount(b & q[j]) + popcount(c & r[j]) + popcount(d & s[j])
    for w in range(len(row) // 4 * 4, len(row)):
        word, others = row[w], columns[w, start:]
        for j in range(len(shared)):
            shared[j] += popcount(word & others[j])


@kernel
def fill_tile(
    words: Words, columns: Words, counts: Floats, length: int, metric: int, top: int, left: int, out: Singles
) -> None:
    """Distances from the items from `top` on to those from `left` on. `metric` indexes `METRICS`."""
    width = out.shape[1]
    shared = np.empty(width, np.int64)
    other_counts = counts[left:]
    for i in range(len(out)):
        count_shared(words[top + i], columns, left, shared)
        count, row = counts[top + i], out[i]
        if metric == _JACCARD:
            for j in range(width):
                row[j] = (count + other_counts[j] - 2 * shared[j]) / max(count + other_counts[j] - shared[j], 1.0)
        elif metric <= _CHEBYSHEV:
            for j in range(width):
                differing = count + other_counts[j] - 2 * shared[j]
                if metric == _HAMMING:
                    differing /= length
                elif metric == _EUCLIDEAN:
                    differing = np.sqrt(differing)
                elif metric == _CHEBYSHEV:
                    differing = min(differing, 1.0)
                row[j] = differing
        elif metric == _COSINE:
            for j in range(width):
                row[j] = max(1 - shared[j] / np.sqrt(count * other_counts[j]), 0.0)
        else:
            for j in range(width):
                spread = np.sqrt((count * (length - count)) * (other_counts[j] * (length - other_counts[j])))
                row[j] = max(1 - (length * shared[j] - count * other_counts[j]) / spread, 0.0)
