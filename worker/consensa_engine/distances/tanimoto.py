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
    """The `NearPairs` of fingerprints under jaccard.

    The test is RDKit's, 1 − shared / union ≤ limit in double precision, made once for each pair of counts.
    """

    def __init__(self, bits: Bits, limit: float) -> None:
        self._words = np.array(bits.words)
        self._counts = bits.counts()
        self._most = _most_apart(2 * int(self._counts.max()), limit)
        self._bound = np.maximum.accumulate(self._most)
        self._folds = _fold(self._words, self._cheapest_width())
        self.order: Ints = np.argsort(self._counts, kind="stable")

    def __call__(self, rows: Ints, columns: Ints) -> Array:
        pairs = np.empty((len(rows) * len(columns) + 1, 2), np.int32)
        n_pairs = _scan(self._words, self._folds, self._counts, self._most, self._bound, rows, columns, pairs)
        return pairs[:n_pairs]

    def _cheapest_width(self) -> int:
        """The words in a fold, judged on a sample of pairs. The width changes the time alone."""
        full: int = self._words.shape[1]
        left, right = np.random.default_rng(0).integers(len(self._words), size=(2, 2000))
        differences = self._words[left] ^ self._words[right]
        bounds = self._bound[self._counts[left] + self._counts[right]]
        costs = {-(-full // 4) * 4: float(full)}
        for width in (4 << doubling for doubling in range(8) if 4 << doubling < full):
            passing = np.mean(np.bitwise_count(_fold(differences, width)).sum(axis=1) <= bounds)
            costs[width] = width + _CHECK_COST * full * float(passing)
        return min(costs, key=costs.__getitem__)


def _most_apart(largest: int, limit: float) -> Ints:
    """For each sum of two fingerprints' bit counts, the most bits in which neighbours differ; −1 if none can."""
    totals = np.arange(largest + 1)
    most = np.full(largest + 1, -1)
    least = np.floor(totals * (1 - min(limit, 1)) / (2 - min(limit, 1))).astype(np.int64)
    for step in (2, 1, 0, -1):
        shared = np.clip(least + step, 0, totals // 2)
        most = np.where(1 - shared / np.maximum(totals - shared, 1) <= limit, totals - 2 * shared, most)
    most[0] = 0
    return most


def _fold(words: Words, width: int) -> Words:
    """Each row's words, XORed together into `width` of them."""
    folds = np.zeros((len(words), width), np.uint64)
    for start in range(0, words.shape[1], width):
        part = words[:, start : start + width]
        folds[:, : part.shape[1]] ^= part
    return folds


@inlined
def _compare_folds(fold: Words, tile: Words, differing: Ints) -> int:
    """Fill in the bits by which `fold` differs from each column of `tile`, and return the least."""
    least = 0
    for quad in range(len(fold) // 4):
        w, least = 4 * quad, 1 << 40
        a, b, c, d = fold[w], fold[w + 1], fold[w + 2], fold[w + 3]
        for j in range(len(differing)):
            total = popcount(a ^ tile[w, j]) + popcount(b ^ tile[w + 1, j])
            total += popcount(c ^ tile[w + 2, j]) + popcount(d ^ tile[w + 3, j]) + (differing[j] if quad else 0)
            differing[j] = total
            least = min(least, total)
    return least


@kernel
def _scan(
    words: Words, folds: Words, counts: Ints, most: Ints, bound: Ints, rows: Ints, columns: Ints, pairs: Array
) -> int:
    """Write the neighbours' positions in `rows` and `columns` to `pairs`, and return their number."""
    tile = np.empty((folds.shape[1], _TILE), np.uint64)
    sizes = np.empty(_TILE, np.int64)
    folded_differing = np.empty(_TILE, np.int64)
    passed = np.empty(_TILE + 1, np.int64)
    folded = folds.shape[1] < words.shape[1]
    n_pairs = 0
    for left in range(0, len(columns), _TILE):
        width = min(_TILE, len(columns) - left)
        low = 1 << 40
        high = 0
        for j in range(width):
            sizes[j] = counts[columns[left + j]]
            low = min(low, sizes[j])
            high = max(high, sizes[j])
            for w in range(len(tile)):
                tile[w, j] = folds[columns[left + j], w]
        for i in range(len(rows)):
            row, size = rows[i], counts[rows[i]]
            limit = bound[size + high]
            n_passed = 0
            if max(low - size, size - high) > limit:  # The counts of bits alone differ too much.
                continue
            if _compare_folds(folds[row], tile, folded_differing[:width]) > limit:
                continue
            for j in range(width):
                passed[n_passed] = j
                n_passed += folded_differing[j] <= limit
            for candidate in range(n_passed):
                j = passed[candidate]
                differing = folded_differing[j]
                if folded:
                    differing = 0
                    other = columns[left + j]
                    for w in range(words.shape[1]):
                        differing += popcount(words[row, w] ^ words[other, w])
                pairs[n_pairs, 0], pairs[n_pairs, 1] = i, left + j
                n_pairs += differing <= most[size + sizes[j]]
    return n_pairs
