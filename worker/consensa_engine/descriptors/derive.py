"""The ProtFP recipe: drop the most co-varying properties one by one, then run a standardised PCA."""

from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.numeric.moments import z_scores
from consensa_engine.numeric.pca import Components, principal_components
from consensa_engine.runtime.jit import kernel

_RESIDUES = 20
_STEPS = 10**12
"""|r| is counted in whole steps, so that rounding error neither breaks a tie nor builds up in a sum."""
_TIED_SUMS = 10**4


@dataclass(frozen=True)
class Drop:
    """A column that was dropped, the one that it correlated with most, and their r."""

    gone: int
    stays: int
    correlation: float


def standardised(values: Floats) -> Floats:
    """Z-scores with divisor n − 1, as in R's prcomp. The recipe's scaling to 0–1 beforehand changes nothing."""
    return np.asarray(z_scores(values) * np.sqrt(1 - 1 / len(values)))


def eliminate(columns: Floats, most: int, max_correlation: float) -> list[Drop]:
    """Drop co-varying columns one by one.

    Each step takes the pair with the largest |r|, and drops the one whose |r| with the remaining columns sums
    higher; on a tie, the later one. Correlations are computed as needed, so memory is linear in the columns.

    Parameters
    ----------
    columns
        (20, n), `standardised`.
    most, max_correlation
        It stops once at most so many remain, and no two correlate above this.

    Returns
    -------
    list of Drop
        In the order of the steps.
    """
    assert len(columns) == _RESIDUES
    unit = columns / np.sqrt(_RESIDUES - 1)
    gone, stays = _eliminate(unit.copy(order="C"), most, round(max_correlation * _STEPS)).T
    correlations = np.vecdot(unit.T[gone], unit.T[stays]).clip(-1, 1)
    return list(map(Drop, gone.tolist(), stays.tolist(), correlations.tolist()))


@kernel
def _eliminate(unit: Floats, most: int, limit: int) -> Ints:
    """(drops, 2): the column that goes, and its partner. A dropped column of `unit` is zeroed."""
    count = unit.shape[1]
    # `best` is each column's strongest |r|; once its partner has gone, an upper bound. -1 marks a dropped column.
    best, partner, totals = np.empty((3, count), np.int64)
    drops = np.empty((count, 2), np.int64)
    n_dropped = 0
    for column in range(count):
        strengths = _strengths(unit, column)
        totals[column] = strengths.sum()
        best[column], partner[column] = _strongest(strengths)
    while count - n_dropped > 1:
        strength, first = _strongest(best)
        second = partner[first]
        if strength == 0:  # What is left is uncorrelated, so any other column serves.
            second = first + 1 + _strongest(best[first + 1 :])[1]
        if best[second] < 0:
            best[first], partner[first] = _strongest(_strengths(unit, first))
            continue
        if count - n_dropped <= most and strength <= limit:
            break
        stays = min(first, second)
        gone = max(first, second)
        if totals[stays] > totals[gone] + _TIED_SUMS:
            stays, gone = gone, stays
        strengths = _strengths(unit, gone)
        for column in range(count):
            totals[column] -= strengths[column]
        unit[:, gone], best[gone] = 0, -1
        drops[n_dropped, 0], drops[n_dropped, 1] = gone, stays
        n_dropped += 1
    return drops[:n_dropped]


@kernel
def _strengths(unit: Floats, column: int) -> Ints:
    """The column's |r| with every other, in steps. The fixed number of rows lets the loop vectorise."""
    values = unit[:, column].copy()
    out = np.empty(unit.shape[1], np.int64)
    for other in range(len(out)):
        total = 0.0
        for residue in range(_RESIDUES):
            total += values[residue] * unit[residue, other]
        out[other] = abs(total) * _STEPS + 0.5
    out[column] = 0
    return out


@kernel
def _strongest(values: Ints) -> tuple[int, int]:
    """The largest value and its first place. Two passes, of which the first vectorises, beat argmax."""
    largest, place = values[0], 0
    for index in range(len(values)):
        largest = max(largest, values[index])
    while values[place] != largest:
        place += 1
    return largest, place


def leading_components(columns: Floats, fewest: int, variance: float) -> Components:
    """At least `fewest`, and enough to explain the share `variance`; but none beyond the table's rank."""
    components = principal_components(columns, min(columns.shape))
    enough = int((components.explained.cumsum() < variance - 1e-12).sum()) + 1
    count = min(max(fewest, enough), np.count_nonzero(components.explained))
    return Components(components.mean, components.axes[:count], components.explained[:count])
