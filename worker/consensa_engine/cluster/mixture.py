"""Expectation-maximisation for Gaussian mixtures (Dempster, Laird and Rubin 1977), stopping as scikit-learn does.

Points are (dimensions, items), so that every inner loop runs along the items. `benchmarks/handwritten.py` times it
against scikit-learn's.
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
    d, n = points.shape
    k = len(shares)
    sizes = np.empty(k)
    means = np.empty((k, d))
    covariances = np.empty((k, d, d))
    scratch = np.empty((d, _BLOCK + 8))
    for c in range(k):
        for i in range(n):
            shares[c, i] = labels[i] == c
    before = likelihood = -np.inf
    for _ in range(_MOST_STEPS + 1):
        for c in range(k):
            sizes[c] = _moments(points, shares[c], means[c], covariances[c], scratch)
        _constrain(covariances, sizes, ridge, covariance)
        for c in range(k):
            _log_density(points, sizes[c] / n, means[c], covariances[c], scratch, shares[c])
        change = likelihood - before  # That of the step before this one, as in scikit-learn.
        before = likelihood
        likelihood = _normalise(shares, labels)
        if abs(change) < _TOLERANCE * n:
            break
    return float(likelihood - n * d * np.log(2 * np.pi) / 2)


@summing_kernel
def _moments(points: Floats, shares: Floats, mean: Floats, scatter: Floats, scratch: Floats) -> float:
    """Fill a component's mean and the lower half of its scatter, and return its size."""
    d, n = points.shape
    size = 1e-15
    n_buffered = 0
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
                scratch[a, n_buffered] = root * (points[a, i] - mean[a])
            n_buffered += 1
        if n_buffered == _BLOCK or i == n - 1:
            for a in range(d):
                for b in range(a + 1):
                    total = 0.0
                    for j in range(n_buffered):
                        total += scratch[a, j] * scratch[b, j]
                    scatter[a, b] += total
            n_buffered = 0
    return size


@inlined
def _constrain(covariances: Floats, sizes: Floats, ridge: Floats, covariance: int) -> None:
    """From scatters to covariances of the kind asked for."""
    k, d = len(sizes), len(ridge)
    for a in range(d):
        for b in range(a + 1):
            pooled = total_size = 0.0
            for c in range(k):
                pooled += covariances[c, a, b]
                total_size += sizes[c]
            for c in range(k):
                value = pooled / total_size if covariance == TIED else covariances[c, a, b] / sizes[c]
                if a == b:
                    value += ridge[a]
                elif covariance >= DIAG:
                    value = 0.0
                covariances[c, a, b] = value
    if covariance != SPHERICAL:
        return
    for c in range(k):
        trace = 0.0
        for a in range(d):
            trace += covariances[c, a, a]
        for a in range(d):
            covariances[c, a, a] = trace / d


@summing_kernel
def _log_density(points: Floats, weight: float, mean: Floats, factor: Floats, scratch: Floats, out: Floats) -> None:
    """The log of weight × density, less a constant. `factor` comes as the covariance, and is factored in place."""
    d, n = points.shape
    log_scale = np.log(weight)
    for a in range(d):
        for b in range(a + 1):
            rest = factor[a, b]
            for j in range(b):
                rest -= factor[a, j] * factor[b, j]
            factor[a, b] = np.sqrt(max(rest, 1e-14 * factor[a, a])) if a == b else rest / factor[b, b]
        log_scale -= np.log(factor[a, a])
    for start in range(0, n, _BLOCK):
        part = out[start : start + _BLOCK]
        part[:] = log_scale
        for a in range(d):
            row = points[a, start:]
            whitened = scratch[a]
            centre = mean[a]
            shrink = 1 / factor[a, a]
            for i in range(len(part)):
                whitened[i] = row[i] - centre
            for b in range(0, a - 3, 4):
                w = factor[a, b]
                x = factor[a, b + 1]
                y = factor[a, b + 2]
                z = factor[a, b + 3]
                for i in range(len(part)):
                    known = w * scratch[b, i] + x * scratch[b + 1, i] + y * scratch[b + 2, i] + z * scratch[b + 3, i]
                    whitened[i] -= known
            for b in range(a - a % 4, a):
                w = factor[a, b]
                for i in range(len(part)):
                    whitened[i] -= w * scratch[b, i]
            for i in range(len(part)):
                whitened[i] *= shrink
                part[i] -= 0.5 * whitened[i] * whitened[i]


@inlined
def _normalise(shares: Floats, labels: Array) -> float:
    """From log densities to each item's shares and likeliest component. Returns the sum of the log totals."""
    likelihood = 0.0
    for i in range(len(labels)):
        best, total = 0, 0.0
        for c in range(len(shares)):
            best = c if shares[c, i] > shares[best, i] else best
        labels[i] = best
        top = shares[best, i]
        for c in range(len(shares)):
            if c == best:
                shares[c, i] = 1.0
            elif shares[c, i] > top - _NEGLIGIBLE:
                shares[c, i] = np.exp(shares[c, i] - top)
            else:
                shares[c, i] = 0.0
            total += shares[c, i]
        if total > 1:
            for c in range(len(shares)):
                shares[c, i] /= total
            top += np.log(total)
        likelihood += top
    return likelihood
