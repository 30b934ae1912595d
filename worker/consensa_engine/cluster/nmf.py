"""Non-negative matrix factorisation under the Kullback-Leibler divergence (Brunet et al. 2004).

Brunet's multiplicative updates change one factor at a time. Here both change at once, which is the EM algorithm for
the same objective and needs one pass over the table; Nesterov's momentum then saves most of the passes.
"""

from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints, Singles, Words
from consensa_engine.cluster.method import Fitter, Method, blank_labels
from consensa_engine.runtime.jit import summing_kernel
from consensa_engine.runtime.threads import in_blocks, parallel_map
from consensa_engine.space import Space

_ROUND, _MOST_ROUNDS = 20, 100
"""The passes between two looks at the objective, and the most such rounds."""
_TOLERANCE = 1e-5
"""A fit ends with a round that changes the objective by less than this share of it."""
_FLOOR = 1e-7
"""The least share of its row's or column's total that a factor's entry keeps, since 0 could never grow again."""
_TILE = 512


@dataclass(frozen=True)
class Factors:
    """`coefficients @ metagenes` approximates the table."""

    coefficients: Floats
    """(items, k): Brunet's H, transposed."""
    metagenes: Floats
    """(k, features): Brunet's W, transposed. Each adds up to 1."""
    divergence: float

    @property
    def labels(self) -> Ints:
        """Each item's strongest metagene."""
        return np.asarray(self.coefficients.argmax(axis=1))

    def reordered(self, order: Ints) -> "Factors":
        return Factors(self.coefficients[:, order], self.metagenes[order], self.divergence)


def fitter(space: Space, method: Method) -> Fitter:
    """Each subsample and k takes the best of `method.restarts` random starts."""
    values = space.coordinates()

    def fit(members: Ints, ks: Ints, streams: Words) -> Array:
        labels = blank_labels(members, ks)

        def fit_one(task: int) -> None:
            sample, index = divmod(task, len(ks))
            fits = factorise(values[members[sample]], int(ks[index]), method.restarts, int(streams[sample]))
            labels[sample, index] = best_of(fits).labels

        parallel_map(fit_one, range(len(members) * len(ks)))
        return labels

    return fit


def factorise(values: Floats, k: int, starts: int = 1, seed: int = 0) -> list[Factors]:
    """Factorise a table from several random starts.

    Parameters
    ----------
    values
        (items, features), from 0 up.
    k
        The number of metagenes.
    starts, seed
        How many fits to make, and the seed of their starts.

    Returns
    -------
    list of Factors
        One for each start.

    Examples
    --------
    >>> values = np.array([[9.0, 8, 0, 1], [8, 9, 1, 0], [0, 1, 9, 8], [1, 0, 8, 9]])
    >>> labels = best_of(factorise(values, 2, starts=3)).labels
    >>> bool(labels[0] == labels[1] != labels[2] == labels[3])
    True
    """
    unit = float(values.mean()) or 1.0
    tall = len(values) > values.shape[1]  # The kernel is fastest along long rows, and the objective is symmetric.
    table = np.empty(values.T.shape if tall else values.shape, np.float32)
    np.divide(values.T if tall else values, unit, out=table, casting="same_kind")

    def from_start(start: int) -> Factors:
        left, right, divergence = _fit(table, k, np.random.default_rng([seed, k, start]))
        coefficients, metagenes = (right.T, left.T) if tall else (left, right)
        totals = metagenes.sum(axis=1, dtype=np.float64)
        return Factors(coefficients * (unit * totals), metagenes / totals[:, np.newaxis], unit * divergence)

    return parallel_map(from_start, range(starts))


def best_of(fits: list[Factors]) -> Factors:
    """The fit with the least divergence."""
    return min(fits, key=lambda fit: fit.divergence)


def shares_of(values: Floats, metagenes: Floats) -> Floats:
    """(items, k): the mixture of fixed metagenes that fits each item best. An item's depends on no other item."""
    shares = np.empty((len(values), len(metagenes)))
    values, metagenes = np.ascontiguousarray(values), np.ascontiguousarray(metagenes)
    in_blocks(lambda start, stop: _mix(values[start:stop], metagenes, shares[start:stop]), len(values), 16)
    return shares


def specificity(metagenes: Floats) -> Floats:
    """Kim and Park's (2007) score of each feature: 1 if one metagene has all of it, and 0 if all have as much."""
    shares = metagenes / metagenes.sum(axis=0)
    return np.asarray(1 + (shares * np.log2(shares)).sum(axis=0) / np.log2(len(metagenes)))


def top_features(metagenes: Floats, count: int) -> list[Ints]:
    """For each metagene, the most specific of the features that it has most of, and more than the median weight."""
    order = np.argsort(-specificity(metagenes), kind="stable")
    order = order[metagenes.max(axis=0)[order] > np.median(metagenes)]
    owners = metagenes.argmax(axis=0)[order]
    return [order[owners == metagene][:count] for metagene in range(len(metagenes))]


def _fit(table: Singles, k: int, rng: np.random.Generator) -> tuple[Singles, Singles, float]:
    """The factors (rows, k) and (k, columns) of a table whose mean is 1, and their divergence from it."""
    row_totals, column_shares = table.sum(axis=1) + 1e-6, table.sum(axis=0) / table.size + 1e-12
    left = rng.random((len(table), k), np.float32) + 0.01
    left *= (row_totals / left.sum(axis=1))[:, np.newaxis]
    right = (rng.random((k, table.shape[1]), np.float32) + 0.01) * column_shares
    right /= right.sum(axis=1, keepdims=True)
    ahead = left.copy(), right.copy()
    floors = _FLOOR * row_totals, _FLOOR * column_shares
    divergence, passes, scratch = np.inf, 0, np.empty_like(table)
    for _ in range(_MOST_ROUNDS):
        _passes(table, left, right, *ahead, *floors, passes)
        previous, divergence = divergence, _divergence(table, left, right, scratch)
        if abs(previous - divergence) < _TOLERANCE * divergence + 1e-8 * table.size:
            break
        passes = passes + _ROUND if divergence < previous else 0  # The momentum starts anew once it overshoots.
    return left, right, divergence


def _divergence(table: Singles, left: Singles, right: Singles, scratch: Singles) -> float:
    """The sum of x log(x / y) − x + y, for the table x and the product y."""
    np.matmul(left, right, out=scratch)
    np.divide(table, scratch, out=scratch)
    scratch += 1e-30
    np.log(scratch, out=scratch)
    product_total = left.sum(axis=0, dtype=np.float64) @ right.sum(axis=1, dtype=np.float64)
    return max(float(np.vecdot(table, scratch).sum(dtype=np.float64) - table.size + product_total), 0.0)


@summing_kernel
def _passes(
    table: Singles,
    left: Singles,
    right: Singles,
    left_ahead: Singles,
    right_ahead: Singles,
    row_floors: Singles,
    column_floors: Singles,
    done: int,
) -> None:
    """A round of updates, in place. Each starts from the factors `ahead`, where the momentum has carried them."""
    left_gains, right_gains, half = np.empty_like(left), np.empty_like(right), np.float32(0.5)
    for step in range(done, done + _ROUND):
        _gains(table, left_ahead, right_ahead, left_gains, right_gains)
        momentum = np.float32(step / (step + 3))
        for a in range(len(right)):
            total = np.float32(1e-30)
            for j in range(right.shape[1]):
                right_gains[a, j] *= right_ahead[a, j]
                total += right_gains[a, j]
            for j in range(right.shape[1]):
                new = max(right_gains[a, j] / total, column_floors[j])
                right_ahead[a, j] = max(new + momentum * (new - right[a, j]), half * new)
                right[a, j] = new
            for i in range(len(left)):
                new = max(left_gains[i, a] * left_ahead[i, a], row_floors[i])
                left_ahead[i, a] = max(new + momentum * (new - left[i, a]), half * new)
                left[i, a] = new


@summing_kernel
def _gains(table: Singles, left: Singles, right: Singles, left_gains: Singles, right_gains: Singles) -> None:
    """With R the table over the factors' product: R rightᵀ, and leftᵀ R. A tile of `right` stays in the cache."""
    left_gains[:], right_gains[:] = 0, 0
    ratios = np.empty(_TILE, np.float32)
    for start in range(0, table.shape[1], _TILE):
        first, width = np.uint64(start), np.uint64(min(_TILE, table.shape[1] - start))
        for i in range(len(table)):
            weight = left[i, 0]
            for j in range(width):
                ratios[j] = weight * right[0, first + j]
            for a in range(1, len(right)):
                weight = left[i, a]
                for j in range(width):
                    ratios[j] += weight * right[a, first + j]
            for j in range(width):
                ratios[j] = table[i, first + j] / ratios[j]
            for a in range(len(right)):
                weight, total = left[i, a], np.float32(0)
                for j in range(width):
                    total += ratios[j] * right[a, first + j]
                    right_gains[a, first + j] += weight * ratios[j]
                left_gains[i, a] += total


@summing_kernel
def _mix(values: Floats, metagenes: Floats, shares: Floats) -> None:
    """Brunet's update of the coefficients alone, which converges, since the objective is convex in them."""
    k, width = metagenes.shape
    ratios = np.empty(width)
    for i in range(len(values)):
        shares[i], total = 1 / k, values[i].sum()
        for _ in range(1000 if total > 0 else 0):
            ratios[:], change = 0, 0.0
            for a in range(k):
                share = shares[i, a]
                for j in range(width):
                    ratios[j] += share * metagenes[a, j]
            for j in range(width):
                ratios[j] = values[i, j] / ratios[j]
            for a in range(k):
                gain = 0.0
                for j in range(width):
                    gain += ratios[j] * metagenes[a, j]
                change += abs(gain / total - 1) * shares[i, a]
                shares[i, a] *= gain / total
            if change < 1e-5:
                break
