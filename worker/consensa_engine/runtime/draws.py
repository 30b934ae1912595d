"""Random draws that depend on a seed and an index alone, so that no division of the work changes them."""

import numpy as np

from consensa_engine.arrays import Floats, Ints, Words
from consensa_engine.runtime.jit import inlined, kernel


@inlined
def _mix(word: np.uint64) -> np.uint64:
    """SplitMix64's output function (Steele, Lea and Flood 2014)."""
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inlined
def branch(stream: np.uint64, index: int) -> np.uint64:
    """The index-th word of a stream, which can itself serve as a stream."""
    return _mix(stream + np.uint64(index + 1) * np.uint64(0x9E3779B97F4A7C15))


@inlined
def uniform(stream: np.uint64, index: int) -> float:
    """The index-th number of a stream, in [0, 1)."""
    return np.int64(branch(stream, index) >> np.uint64(11)) * 2.0**-53


@inlined
def first_above(running: Floats, target: float) -> int:
    """The first of ascending running totals to pass `target`, or the last: a draw in proportion to weight."""
    low, high = 0, len(running) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if running[middle] > target else (middle + 1, high)
    return low


def streams(seed: int, purpose: str, indices: range) -> Words:
    """One independent random stream for each index.

    Parameters
    ----------
    seed
        The job's.
    purpose
        A word that keeps apart the streams of different uses of one seed.
    indices
        Such as the numbers of some resamples.

    Returns
    -------
    Words
        A 64-bit key for each index, which `branch` and `uniform` take.
    """
    root = np.random.SeedSequence([seed, *purpose.encode()]).generate_state(1, np.uint64)
    out = np.empty(len(indices), np.uint64)
    _branches(root.astype(np.uint64), indices.start, out)
    return out


@kernel
def _branches(root: Words, start: int, out: Words) -> None:
    for index in range(len(out)):
        out[index] = branch(root[0], start + index)


def subsets(streams: Words, population: int, size: int) -> Ints:
    """Draw without replacement, once for each stream.

    Parameters
    ----------
    streams
        From `streams`.
    population, size
        Each draw is `size` numbers out of `range(population)`.

    Returns
    -------
    Ints
        (streams, size), with each row ascending.
    """
    out = np.empty((len(streams), size), np.int64)
    _select(streams, population, out)
    return out


@kernel
def _select(streams: Words, population: int, out: Ints) -> None:
    """Knuth's selection sampling, without a branch that the processor would mispredict."""
    size = out.shape[1]
    for row in range(len(streams)):
        taken = candidate = 0
        while taken < size:
            out[row, taken] = candidate
            place = int(uniform(streams[row], candidate) * (population - candidate))
            taken += place < size - taken
            candidate += 1
