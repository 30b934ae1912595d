"""Taking out of a table what one cloud may show too, and a test could take for clusters: skew, tails, steps, depth."""

import numpy as np
from scipy.special import ndtri

from consensa.working_sizes import WIDE
from consensa_engine.arrays import Floats, Ints
from consensa_engine.runtime.jit import kernel
from consensa_engine.runtime.threads import in_blocks
from consensa_engine.verdict.constants import TIE_WIDTH


def normal_scores(features: Floats, rng: np.random.Generator) -> Floats:
    """Each feature made normal, at its own spread. Ties go at random.

    In a wide table a value takes the normal quantile of its rank. In a narrow one a single feature may hold the
    clusters, so the quantile is that of the nearest distribution with one mode, and a valley stays a valley.

    Close values of a wide table count as ties. Zeros and floors differ by each item's correction for depth or level,
    alike in every feature, and ranks would blow that up into a factor.
    """
    n, narrow = len(features), features.shape[1] < WIDE
    quantiles = ndtri((np.arange(n) + 0.5) / n)
    columns = np.array(features.T, order="C")
    spreads = columns.std(axis=1, keepdims=True)
    columns += (1e-9 if narrow else TIE_WIDTH) * spreads * rng.random(columns.shape, np.float32)

    def replace_by_scores(start: int, stop: int) -> None:
        block = columns[start:stop]
        order = np.argsort(block, axis=1)
        scores = ndtri(_unimodal_shares(np.take_along_axis(block, order, axis=1))) if narrow else quantiles
        np.put_along_axis(block, order, scores, axis=1)

    in_blocks(replace_by_scores, len(columns), 256)
    return np.asarray((columns * spreads).T)


@kernel
def _unimodal_shares(rows: Floats) -> Floats:
    """Each sorted row's distribution function, under the likeliest density that rises to one mode and then falls."""
    n, shares = rows.shape[1], np.empty(rows.shape)
    for row in range(len(rows)):
        spacings = rows[row, 1:] - rows[row, :-1]
        spacings += spacings.mean() / 100 + 1e-300
        backwards = spacings[::-1].copy()
        mode = np.argmin(_falling_fit(spacings)[1] + _falling_fit(backwards)[1][::-1])
        fitted = np.concatenate((_falling_fit(spacings[:mode])[0], _falling_fit(backwards[: n - 1 - mode])[0][::-1]))
        shares[row, 0] = 0.5
        for i, passed in enumerate(np.cumsum(spacings / fitted)):
            shares[row, i + 1] = 0.5 + passed
    shares /= n
    return shares


@kernel
def _falling_fit(spacings: Floats) -> tuple[Floats, Floats]:
    """The falling isotonic fit, by pooling adjacent violators; and the deviance of that of each prefix."""
    n, blocks = len(spacings), 0
    totals, sizes = np.empty(n), np.empty(n, np.int64)
    running, deviances = np.zeros(n + 1), np.zeros(n + 1)
    for i in range(n):
        totals[blocks], sizes[blocks] = spacings[i], 1
        while blocks and totals[blocks] * sizes[blocks - 1] >= totals[blocks - 1] * sizes[blocks]:
            totals[blocks - 1] += totals[blocks]
            sizes[blocks - 1] += sizes[blocks]
            blocks -= 1
        running[blocks + 1] = running[blocks] + sizes[blocks] * np.log(totals[blocks] / sizes[blocks])
        blocks += 1
        deviances[i + 1] = running[blocks]
    fitted, start = np.empty(n), 0
    for block in range(blocks):
        fitted[start : start + sizes[block]] = totals[block] / sizes[block]
        start += sizes[block]
    return fitted, deviances


def at_one_depth(features: Floats, depths: Floats) -> Floats:
    """Shallow items are noisier, so each is divided by the distance from the centre that is usual at its depth."""
    features = features - features.mean(axis=0)
    ln_depths, ln_radii = np.log(depths) - np.log(depths).mean(), np.log(np.linalg.norm(features, axis=1) + 1e-9)
    slope = ln_depths @ ln_radii / (ln_depths @ ln_depths + 1e-9)
    return np.asarray(features * np.exp(-slope * ln_depths)[:, np.newaxis])


def without_steps(features: Floats, rng: np.random.Generator) -> Floats:
    """Each repeated value spread over the step to its nearest other value, so that no grid passes for gaps.

    In a wide table the steps of many features blur each other.
    """
    if features.shape[1] >= WIDE or _are_copies(features):
        return features
    columns = np.ascontiguousarray(features.T)
    steps = np.zeros(columns.shape)
    _steps(columns, np.argsort(columns, axis=1), steps)
    return np.asarray(features + steps.T * (rng.random(features.shape) - 0.5))


def _are_copies(features: Floats) -> bool:
    """Whether the items are copies of a few rows, too few to make a grid, and none of them rare."""
    if len(np.unique(features[:, 0])) > features.shape[1] + 1:
        return False
    copies = np.unique(features, axis=0, return_counts=True)[1]
    return bool(len(copies) <= features.shape[1] + 1 and copies.min() >= max(copies.mean() / 2, 2))


@kernel
def _steps(columns: Floats, order: Ints, out: Floats) -> None:
    n = columns.shape[1]
    for feature in range(len(columns)):
        values, first = columns[feature][order[feature]], 0
        for stop in range(1, n + 1):
            if stop == n or values[stop] != values[first]:
                below = values[first] - values[first - 1] if first else np.inf
                above = values[stop] - values[first] if stop < n else np.inf
                if 1 < stop - first < n:
                    for position in range(first, stop):
                        out[feature, order[feature, position]] = min(below, above)
                first = stop
