"""Sequences to rows of numbers.

Sequences come end to end as ASCII `letters` (A to Z, and - for a gap); sequence i is `starts[i] : starts[i + 1]`.
A `lookup` has a row of descriptors for each ASCII code.
"""

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints
from consensa_engine.runtime.jit import kernel
from consensa_engine.runtime.threads import in_blocks

GAP = ord("-")
STAND_INS = {"B": "DN", "J": "IL", "O": "K", "U": "C", "X": "ACDEFGHIKLMNPQRSTVWY", "Z": "EQ"}
"""The residues whose mean a non-standard letter gets."""

_BLOCK = 4096


def lookup_of(residues: str, values: Floats) -> Floats:
    """From a row of `values` for each of the 20 `residues`. A gap is 0 throughout."""
    lookup = np.zeros((128, values.shape[1]))
    lookup[list(residues.encode())] = values
    for letter, meanings in STAND_INS.items():
        lookup[ord(letter)] = lookup[list(meanings.encode())].mean(axis=0)
    return lookup


def without_gaps(letters: Array, starts: Ints) -> tuple[Array, Ints]:
    """The `letters` and `starts` of the same sequences with their gaps taken out."""
    gaps = np.flatnonzero(letters == GAP)
    return (np.delete(letters, gaps), starts - np.searchsorted(gaps, starts)) if len(gaps) else (letters, starts)


def by_position(letters: Array, starts: Ints, lookup: Floats) -> Floats:
    """(sequences, positions × components), for sequences of one length."""
    return lookup.take(letters, axis=0).reshape(len(starts) - 1, -1)


def by_mean(letters: Array, starts: Ints, lookup: Floats) -> Floats:
    """(sequences, components), for sequences that have no gaps and are not empty."""
    out = np.zeros((len(starts) - 1, lookup.shape[1]))
    _means(letters, starts, lookup, out)
    return out


@kernel
def _means(letters: Array, starts: Ints, lookup: Floats, out: Floats) -> None:
    for i in range(len(out)):
        for j in range(out.shape[1]):
            total = 0.0
            for position in range(starts[i], starts[i + 1]):
                total += lookup[letters[position], j]
            out[i, j] = total / (starts[i + 1] - starts[i])


def by_covariance(letters: Array, starts: Ints, lookup: Floats, max_lag: int) -> Floats:
    """(sequences, lags × components × components), for sequences that have no gaps.

    Wold's auto-cross-covariance: the mean of z_j(i) × z_k(i + lag) over the n − lag pairs, of the descriptors
    as they are, uncentred. It is 0 where a sequence is too short to have a pair.
    """
    out = np.zeros((len(starts) - 1, max_lag, lookup.shape[1], lookup.shape[1]))
    in_blocks(lambda start, stop: _products(letters, starts[start:], lookup, out[start:stop]), len(out), _BLOCK)
    return out.reshape(len(out), -1)


@kernel
def _products(letters: Array, starts: Ints, lookup: Floats, out: Floats) -> None:
    width = lookup.shape[1]
    for i in range(len(out)):
        for lag in range(1, min(out.shape[1] + 1, starts[i + 1] - starts[i])):
            share = 1 / (starts[i + 1] - starts[i] - lag)
            for position in range(starts[i], starts[i + 1] - lag):
                first, second = letters[position], letters[position + lag]
                for j in range(width):
                    weight = lookup[first, j] * share
                    for k in range(width):
                        out[i, lag - 1, j, k] += weight * lookup[second, k]
