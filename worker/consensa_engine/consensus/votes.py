"""Counting how often pairs fall together, by popcount on bit planes of the labels: 64 resamples a word."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from consensa_engine.arrays import Array, Ints, Singles, Words
from consensa_engine.runtime.intrinsics import popcount
from consensa_engine.runtime.jit import inlined, kernel
from consensa_engine.runtime.threads import in_blocks

BINS = 100


@dataclass(frozen=True)
class Votes:
    """Every resample's labels at one k: `planes` is (1 + bits of a label, words, items).

    Plane 0 says whether the item was drawn, and the others spell its cluster in binary.
    """

    planes: Words

    @classmethod
    def of(cls, labels: Array, k: int) -> Self:
        """From labels (resamples, items), numbered from 1 to k, with 0 for an item not drawn."""
        planes = np.zeros((1 + (k - 1).bit_length(), -(-len(labels) // 64), labels.shape[1]), np.uint64)
        _pack(np.ascontiguousarray(labels), planes)
        return cls(planes)

    def __len__(self) -> int:
        return int(self.planes.shape[2])

    def among(self, items: Ints) -> "Votes":
        return Votes(self.planes.take(items, axis=2))

    def disagreement(self, out: Singles) -> Ints:
        """Fill `out`, (items, items), with 1 − consensus; a pair never drawn together gets 1.

        Returns the distinct pairs' histogram of consensus over 100 right-closed bins, then the count of
        pairs never drawn together. Bins come from the integer counts, so no pair falls on a wrong side.
        """
        n = len(self)
        counts: Ints = np.sum(in_blocks(lambda a, b: _disagree(self.planes, a, b, out), n, 64), axis=(0, 1))
        return counts

    def pair_histogram(self, first: Ints, second: Ints) -> Ints:
        """As `disagreement` returns, over the given pairs alone."""
        return _pair_histogram(np.ascontiguousarray(self.planes.T), first, second)

    def consensus(self, start: int = 0, stop: int | None = None) -> Array:
        """Rows of the consensus matrix, in float64; NaN for a pair never drawn together."""
        out = np.empty(((len(self) if stop is None else stop) - start, len(self)))
        _shares(self.planes, start, out)
        return out


@kernel
def _pack(labels: Array, planes: Words) -> None:
    for resample in range(len(labels)):
        word, bit = resample // 64, np.uint64(resample % 64)
        for j in range(labels.shape[1]):
            planes[0, word, j] |= np.uint64(labels[resample, j] != 0) << bit
        for plane in range(1, len(planes)):
            for j in range(labels.shape[1]):
                planes[plane, word, j] |= (np.uint64(labels[resample, j] >> (plane - 1)) & np.uint64(1)) << bit


@inlined
def _count_row(planes: Words, i: int, apart: Words, tally: Ints) -> None:
    """For item i and the first `len(tally)` items: resamples that drew both × 2³², plus those that joined them.

    The lowest four bits of the labels are compared in one pass; `apart` gathers any higher ones.
    """
    n, top = len(tally), len(planes) - 1
    p1, p2, p3, p4 = min(1, top), min(2, top), min(3, top), min(4, top)
    for j in range(n):
        tally[j] = apart[j] = 0
    for w in range(planes.shape[1]):
        for plane in range(5, top + 1):
            own = planes[plane, w, i]
            for j in range(n):
                apart[j] = (apart[j] if plane > 5 else np.uint64(0)) | (own ^ planes[plane, w, j])
        drawn, a, b, c, d = (
            planes[0, w, i],
            planes[p1, w, i],
            planes[p2, w, i],
            planes[p3, w, i],
            planes[p4, w, i],
        )
        for j in range(n):
            both = drawn & planes[0, w, j]
            differ = (a ^ planes[p1, w, j]) | (b ^ planes[p2, w, j]) | (c ^ planes[p3, w, j]) | (d ^ planes[p4, w, j])
            tally[j] += (popcount(both) << 32) + popcount(both & ~(differ | apart[j]))


@inlined
def _bin(joined: np.int32, both: np.int32) -> np.int32:
    return np.int32(max(np.ceil(BINS * np.float64(joined) / both), 1.0) - 1 if both else BINS)


@kernel
def _pair_histogram(by_item: Words, first: Ints, second: Ints) -> Ints:
    histogram = np.zeros(BINS + 1, np.int64)
    for pair in range(len(first)):
        i, j, both, joined = first[pair], second[pair], 0, 0
        for w in range(by_item.shape[1]):
            drawn, differ = by_item[i, w, 0] & by_item[j, w, 0], np.uint64(0)
            for plane in range(1, by_item.shape[2]):
                differ |= by_item[i, w, plane] ^ by_item[j, w, plane]
            both, joined = both + popcount(drawn), joined + popcount(drawn & ~differ)
        histogram[_bin(np.int32(joined), np.int32(both))] += 1
    return histogram


@kernel
def _disagree(planes: Words, start: int, stop: int, out: Singles) -> Ints:
    """These rows below the diagonal, and their mirror image."""
    n = planes.shape[2]
    apart, tally, bins = np.empty(n, np.uint64), np.empty(n, np.int64), np.empty(n, np.uint8)
    # Four histograms in turn, since most pairs fall in one bin and would wait on each other's increments.
    histograms = np.zeros((4, BINS + 1), np.int64)
    for i in range(start, stop):
        _count_row(planes, i, apart, tally[: min(n, i // 32 * 32 + 32)])
        for j in range(i):
            both, joined = np.int32(tally[j] >> 32), np.int32(tally[j])
            out[i, j] = np.float32(both - joined) / np.float32(both) if both else np.float32(1)
            bins[j] = _bin(joined, both)
        out[i, i] = 0
        for j in range(i):
            histograms[j & 3, bins[j]] += 1
    for j in range(stop):
        for i in range(max(start, j + 1), stop):
            out[j, np.uint64(i)] = out[np.uint64(i), j]
    return histograms


@kernel
def _shares(planes: Words, start: int, out: Array) -> None:
    n = planes.shape[2]
    apart, tally = np.empty(n, np.uint64), np.empty(n, np.int64)
    for row in range(len(out)):
        _count_row(planes, start + row, apart, tally)
        for j in range(n):
            out[row, j] = (tally[j] & 0xFFFFFFFF) / (tally[j] >> 32)
        out[row, start + row] = 1
