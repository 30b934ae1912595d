"""Expectation-maximisation for Gaussian mixtures (Dempster, Laird and Rubin 1977), stopping as scikit-learn does.

Points are (dimensions, items), so that every inner loop runs along the items.
"""

import numpy as np

from consensa_engine.arrays import Array, Floats
from consensa_engine.runtime.jit import inlined, summing_kernel

COVARIANCES = ("full", "tied", "diag", "spherical")
FULL, TIED, DIAG, SPHERICAL = range(4)

_TOLERANCE, _MOST_STEPS = 1e-3, 100
_NEGLIGIBLE = 23.0
"""A component whose log density is this far below the best takes no share of the item: under 10⁻¹⁰."""
_BLOCK = 256


@summing_kernel
def fit_mixture(points: Floats, ridge: Floats, covariance: int, labels: Array, shares: Floats) -> float:
    """Start from `labels` and replace them. Fills `shares`, (components, items), and returns the log-likelihood."""
    (d, n), k = points.shape, len(shares)
    sizes, means, shapes, scratch = np.empty(k), np.empty((k, d)), np.empty((k, d, d)), np.empty((d, _BLOCK + 8))
    for c in range(k):
        for i in range(n):
            shares[c, i] = labels[i] == c
    before = likelihood = -np.inf
    for _ in range(_MOST_STEPS + 1):
        for c in range(k):
            sizes[c] = _moments(points, shares[c], means[c], shapes[c], scratch)
        _constrain(shapes, sizes, ridge, covariance)
        for c in range(k):
            _log_density(points, sizes[c] / n, means[c], shapes[c], scratch, shares[c])
        change, before, likelihood = likelihood - before, likelihood, _normalise(shares, labels)
        if abs(change) < _TOLERANCE * n:
            break
    return float(likelihood - n * d * np.log(2 * np.pi) / 2)


@summing_kernel
def _moments(points: Floats, shares: Floats, mean: Floats, scatter: Floats, scratch: Floats) -> float:
    """Fill a component's mean and the lower half of its scatter, and return its size."""
    (d, n), size, held = points.shape, 1e-15, 0
    for i in range(n):
        size += shares[i]
    for a in range(d):
        total = 0.0
        for i in range(n):
            total += shares[i] * points[a, i]
        mean[a] = total / size
        for b in range(d):
            scatter[a, b] = 0
    for i in range(n):
        if shares[i] > 0:
            root = np.sqrt(shares[i])
            for a in range(d):
                scratch[a, held] = root * (points[a, i] - mean[a])
            held += 1
        if held == _BLOCK or i == n - 1:
            for a in range(d):
                for b in range(a + 1):
                    total = 0.0
                    for j in range(held):
                        total += scratch[a, j] * scratch[b, j]
                    scatter[a, b] += total
            held = 0
    return size


@inlined
def _constrain(shapes: Floats, sizes: Floats, ridge: Floats, covariance: int) -> None:
    """From scatters to covariances of the kind asked for."""
    k, d = len(sizes), len(ridge)
    for a in range(d):
        for b in range(a + 1):
            pooled = everyone = 0.0
            for c in range(k):
                pooled += shapes[c, a, b]
                everyone += sizes[c]
            for c in range(k):
                value = pooled / everyone if covariance == TIED else shapes[c, a, b] / sizes[c]
                shapes[c, a, b] = value + ridge[a] if a == b else value if covariance < DIAG else 0.0
    for c in range(k if covariance == SPHERICAL else 0):
        trace = 0.0
        for a in range(d):
            trace += shapes[c, a, a]
        for a in range(d):
            shapes[c, a, a] = trace / d


@summing_kernel
def _log_density(points: Floats, weight: float, mean: Floats, shape: Floats, scratch: Floats, out: Floats) -> None:
    """The log of weight × density, less a constant. `shape` is replaced by its Cholesky factor."""
    (d, n), level = points.shape, np.log(weight)
    for a in range(d):
        for b in range(a + 1):
            rest = shape[a, b]
            for j in range(b):
                rest -= shape[a, j] * shape[b, j]
            shape[a, b] = np.sqrt(max(rest, 1e-14 * shape[a, a])) if a == b else rest / shape[b, b]
        level -= np.log(shape[a, a])
    for start in range(0, n, _BLOCK):
        part = out[start : start + _BLOCK]
        part[:] = level
        for a in range(d):
            row, own, centre, shrink = points[a, start:], scratch[a], mean[a], 1 / shape[a, a]
            for i in range(len(part)):
                own[i] = row[i] - centre
            for b in range(0, a - 3, 4):
                w, x, y, z = shape[a, b], shape[a, b + 1], shape[a, b + 2], shape[a, b + 3]
                for i in range(len(part)):
                    own[i] -= w * scratch[b, i] + x * scratch[b + 1, i] + y * scratch[b + 2, i] + z * scratch[b + 3, i]
            for b in range(a - a % 4, a):
                w = shape[a, b]
                for i in range(len(part)):
                    own[i] -= w * scratch[b, i]
            for i in range(len(part)):
                own[i] *= shrink
                part[i] -= 0.5 * own[i] * own[i]


@inlined
def _normalise(shares: Floats, labels: Array) -> float:
    """From log densities to each item's shares and likeliest component. Returns the sum of the log totals."""
    likelihood = 0.0
    for i in range(len(labels)):
        best, total = 0, 0.0
        for c in range(len(shares)):
            best = c if shares[c, i] > shares[best, i] else best
        labels[i], top = best, shares[best, i]
        for c in range(len(shares)):
            shares[c, i] = 1.0 if c == best else np.exp(shares[c, i] - top) if shares[c, i] > top - _NEGLIGIBLE else 0.0
            total += shares[c, i]
        if total > 1:
            for c in range(len(shares)):
                shares[c, i] /= total
            top += np.log(total)
        likelihood += top
    return likelihood
