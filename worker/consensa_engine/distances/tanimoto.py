"""The pairs of fingerprints within a Jaccard distance, found without comparing most pairs in full.

Folding two fingerprints by XOR cannot add to the bits in which they differ (Baldi, Hirschberg and Nasr 2008).
So a pair whose short folds already differ too much is no pair of neighbours, and only the rest are checked.
"""

import numpy as np

from consensa_engine.arrays import Array, Ints, Words
from consensa_engine.distances.bits import Bits
from consensa_engine.runtime.intrinsics import popcount
from consensa_engine.runtime.jit import inlined, kernel

_TILE = 256
_CHECK_COST = 12
"""How many times more a word costs in the check of one pair than in the vectorised scan of the folds."""


class TanimotoPairs:
    """The test is RDKit's, 1 − shared / union ≤ limit in double precision, made once for each pair of counts."""

    def __init__(self, bits: Bits, limit: float) -> None:
        self._words, self._counts = np.array(bits.words), bits.counts()
        self._most = _most_apart(2 * int(self._counts.max()), limit)
        self._bound = np.maximum.accumulate(self._most)
        self._folds = _fold(self._words, self._cheapest_width())
        self.order: Ints = np.argsort(self._counts, kind="stable")

    def __call__(self, rows: Ints, columns: Ints) -> Array:
        pairs = np.empty((len(rows) * len(columns) + 1, 2), np.int32)
        return pairs[: _scan(self._words, self._folds, self._counts, self._most, self._bound, rows, columns, pairs)]

    def _cheapest_width(self) -> int:
        """Judged on a sample of pairs. The width changes the time alone."""
        full: int = self._words.shape[1]
        left, right = np.random.default_rng(0).integers(len(self._words), size=(2, 2000))
        differences, bounds = (
            self._words[left] ^ self._words[right],
            self._bound[self._counts[left] + self._counts[right]],
        )
        costs = {-(-full // 4) * 4: float(full)}
        for width in (4 << doubling for doubling in range(8) if 4 << doubling < full):
            passing = np.mean(np.bitwise_count(_fold(differences, width)).sum(axis=1) <= bounds)
            costs[width] = width + _CHECK_COST * full * float(passing)
        return min(costs, key=costs.__getitem__)


def _most_apart(largest: int, limit: float) -> Ints:
    """For each sum of two fingerprints' bit counts, the most bits in which neighbours differ; −1 if none can."""
    totals, most = np.arange(largest + 1), np.full(largest + 1, -1)
    least = np.floor(totals * (1 - min(limit, 1)) / (2 - min(limit, 1))).astype(np.int64)
    for step in (2, 1, 0, -1):
        shared = np.clip(least + step, 0, totals // 2)
        most = np.where(1 - shared / np.maximum(totals - shared, 1) <= limit, totals - 2 * shared, most)
    most[0] = 0
    return most


def _fold(words: Words, width: int) -> Words:
    folds = np.zeros((len(words), width), np.uint64)
    for start in range(0, words.shape[1], width):
        part = words[:, start : start + width]
        folds[:, : part.shape[1]] ^= part
    return folds


@inlined
def _compare_folds(own: Words, tile: Words, apart: Ints) -> int:
    """Fill in the bits by which `own` differs from each column of `tile`, and return the least."""
    least = 0
    for quad in range(len(own) // 4):
        w, least = 4 * quad, 1 << 40
        a, b, c, d = own[w], own[w + 1], own[w + 2], own[w + 3]
        for j in range(len(apart)):
            total = popcount(a ^ tile[w, j]) + popcount(b ^ tile[w + 1, j])
            total += popcount(c ^ tile[w + 2, j]) + popcount(d ^ tile[w + 3, j]) + (apart[j] if quad else 0)
            apart[j] = total
            least = min(least, total)
    return least


@kernel
def _scan(
    words: Words, folds: Words, counts: Ints, most: Ints, bound: Ints, rows: Ints, columns: Ints, pairs: Array
) -> int:
    """Write the neighbours' positions in `rows` and `columns` to `pairs`, and return their number."""
    tile, sizes = np.empty((folds.shape[1], _TILE), np.uint64), np.empty(_TILE, np.int64)
    apart, passed = np.empty(_TILE, np.int64), np.empty(_TILE + 1, np.int64)
    folded, found = folds.shape[1] < words.shape[1], 0
    for left in range(0, len(columns), _TILE):
        width, low, high = min(_TILE, len(columns) - left), 1 << 40, 0
        for j in range(width):
            sizes[j] = counts[columns[left + j]]
            low, high = min(low, sizes[j]), max(high, sizes[j])
            for w in range(len(tile)):
                tile[w, j] = folds[columns[left + j], w]
        for i in range(len(rows)):
            row, size = rows[i], counts[rows[i]]
            limit, candidates = bound[size + high], 0
            if max(low - size, size - high) > limit or _compare_folds(folds[row], tile, apart[:width]) > limit:
                continue
            for j in range(width):
                passed[candidates] = j
                candidates += apart[j] <= limit
            for candidate in range(candidates):
                j = passed[candidate]
                differing = apart[j]
                if folded:
                    differing, other = 0, columns[left + j]
                    for w in range(words.shape[1]):
                        differing += popcount(words[row, w] ^ words[other, w])
                pairs[found, 0], pairs[found, 1] = i, left + j
                found += differing <= most[size + sizes[j]]
    return found
