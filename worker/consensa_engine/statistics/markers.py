"""Each feature in each cluster against all the other clusters."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from consensa_engine.arrays import Array, Floats, Ints
from consensa_engine.distances.bits import Bits
from consensa_engine.numeric.centres import add_rows
from consensa_engine.numeric.ranks import ranks
from consensa_engine.runtime.jit import kernel
from consensa_engine.runtime.threads import in_blocks
from consensa_engine.statistics.fdr import benjamini_hochberg

_BIT_ROWS = 1024


@dataclass(frozen=True)
class Markers:
    """Each is (clusters, features), and NaN where undefined, as for a constant feature."""

    mean: Floats
    mean_others: Floats
    effect_size: Floats
    """Hedges's g: the difference in means over the pooled standard deviation, corrected for small samples."""
    auc: Floats
    """The chance that a member's value is above another item's, with ties as a half."""
    p_value: Floats
    fdr: Floats
    """Within each cluster, over the features."""


def find_markers(columns: Callable[[int, int], Array], width: int, labels: Ints, k: int, test: str) -> Markers:
    """Test every feature in every cluster against all the other clusters.

    Parameters
    ----------
    columns
        `columns(start, stop)` is (items, some features), with NaN for a missing value, which is left out.
    width
        The number of features.
    labels, k
        Labels below k are tested, those from k on count as others, and -1 takes no part.
    test
        `wilcoxon` (the rank-sum test's normal form, corrected for ties and continuity) or `welch`. Both are two-sided.

    Returns
    -------
    Markers
    """
    clustered = np.flatnonzero(labels >= 0)
    groups = np.minimum(labels[clustered], k)

    def block(start: int, stop: int) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return _compare(np.ascontiguousarray(columns(start, stop)[clustered].T, np.float64), groups, k, test)

    return _adjusted(np.concatenate(in_blocks(block, width, 1 + 2**19 // len(clustered)), axis=2))


def find_bit_markers(bits: Bits, labels: Ints, k: int, test: str) -> Markers:
    """`find_markers` from counts alone: the rank of a set bit is above that of a clear one by half the items."""
    groups = np.where(labels < 0, k + 1, np.minimum(labels, k))
    ones = np.zeros((k + 2, bits.length))
    sizes = np.bincount(groups, minlength=k + 1)[: k + 1, np.newaxis]
    for start in range(0, len(groups), _BIT_ROWS):
        block = slice(start, start + _BIT_ROWS)
        add_rows(bits[block].unpack(), groups[block], 0, bits.length, ones)
    counts = np.stack([sizes[:k], sizes.sum() - sizes[:k]])
    means = np.stack([ones[:k], ones[: k + 1].sum(axis=0) - ones[:k]]) / counts
    values = np.stack(np.broadcast_arrays(counts, means, counts * means * (1 - means)), axis=1)
    # From values to ranks: counts stay, means grow by half the items, and sums of squares by the square of that.
    ranked = values * (sizes.sum() / 2) ** np.arange(3).reshape(3, 1, 1)
    return markers_of_sides(values, ranked, test)


def markers_of_sides(values: Floats, ranked: Floats, test: str) -> Markers:
    """From the `sides` of every feature's values, and of their ranks."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return _adjusted(_tests(values, ranked, test))


def _adjusted(statistics: Floats) -> Markers:
    mean, others, effect, auc, p_value = statistics
    return Markers(mean, others, effect, auc, p_value, np.stack([benjamini_hochberg(row) for row in p_value]))


def _compare(rows: Floats, groups: Ints, k: int, test: str) -> Floats:
    """`_tests` of (features, items), with each feature brought to the range from 0 to 1 meanwhile."""
    low = np.fmin.reduce(rows, axis=1, keepdims=True)
    extent = np.fmax.reduce(rows, axis=1, keepdims=True) - low
    values = sides((rows - low) / np.where(extent, extent, 1), groups, k)
    ranked = sides(np.where(np.isnan(rows), np.nan, ranks(rows)), groups, k)
    statistics = _tests(values, ranked, test)
    statistics[:2] = statistics[:2] * extent.T + low.T
    return statistics


def _tests(values: Floats, ranked: Floats, test: str) -> Floats:
    """From the `sides` of the values and of their ranks: all that `Markers` holds but the FDR."""
    (n, mean, squares), (m, mean_others, squares_others) = values
    pooled = np.sqrt((squares + squares_others) / (n + m - 2))
    effect = np.where(pooled > 0, (mean - mean_others) / pooled * (1 - 3 / (4 * (n + m) - 9)), np.nan)
    (_, rank, spread), (_, rank_others, spread_others) = ranked
    shift = rank - rank_others
    harmonic_size = n * m / (n + m)
    if test == "welch":
        variance, variance_others = squares / (n * (n - 1)), squares_others / (m * (m - 1))
        freedom = (variance + variance_others) ** 2 / (variance**2 / (n - 1) + variance_others**2 / (m - 1))
        p_value = 2 * special.stdtr(freedom, -np.abs(mean - mean_others) / np.sqrt(variance + variance_others))
    else:
        error = np.sqrt(harmonic_size * (spread + spread_others + harmonic_size * shift**2) / (n + m - 1))
        p_value = 2 * special.ndtr(-np.maximum(np.abs(shift) * harmonic_size - 0.5, 0) / error)
    return np.stack([mean, mean_others, effect, np.clip(0.5 + shift / (n + m), 0, 1), p_value])


def sides(rows: Floats, groups: Ints, k: int) -> Floats:
    """Count, mean and sum of squares within each cluster, then outside it: (2, 3, k, features)."""
    out = np.empty((2, 3, k, len(rows)))
    _moments(rows, groups, out)
    return out


@kernel
def _moments(rows: Floats, groups: Ints, out: Floats) -> None:
    """Updates are Welford's and Chan's, so that equal values have a sum of squares of exactly 0."""
    k = out.shape[2]
    for f in range(len(rows)):
        counts = np.zeros(k + 1)
        means = np.zeros(k + 1)
        squares = np.zeros(k + 1)
        for i in range(len(groups)):
            value, c = rows[f, i], groups[i]
            if not np.isnan(value):
                counts[c] += 1
                step = value - means[c]
                means[c] += step / counts[c]
                squares[c] += step * (value - means[c])
        for c in range(k):
            count = mean = square = 0.0
            for other in range(k + 1):
                if other != c and counts[other]:
                    step = means[other] - mean
                    share = counts[other] / (count + counts[other])
                    square += squares[other] + step * step * count * share
                    mean += step * share
                    count += counts[other]
            out[0, 0, c, f], out[1, 0, c, f] = counts[c], count
            out[0, 1, c, f] = means[c] if counts[c] else np.nan
            out[1, 1, c, f] = mean if count else np.nan
            out[0, 2, c, f], out[1, 2, c, f] = squares[c], square
