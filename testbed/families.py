"""Tables whose right verdict is known: families of noise, and planted clusters."""

import numpy as np


def independent(rng, n, p):
    return rng.normal(size=(n, p))


def uniform(rng, n, p):
    return rng.random((n, p))


def correlated(rng, n, p):
    """One to five Gaussian factors, weak or strong."""
    factors = rng.integers(1, 6)
    loadings = rng.normal(size=(factors, p)) * rng.uniform(0.3, 2)
    return rng.normal(size=(n, factors)) @ loadings + rng.normal(size=(n, p))


def autoregressive(rng, n, p):
    """Each feature is correlated with the one before it."""
    lags = np.abs(np.subtract.outer(np.arange(p), np.arange(p)))
    return rng.normal(size=(n, p)) @ np.linalg.cholesky(rng.uniform(0.5, 0.97) ** lags).T


def even_factors(rng, n, p):
    """One to four uniform factors: a line, a sheet or a brick in noise."""
    factors = rng.integers(1, 5)
    return rng.uniform(-1, 1, (n, factors)) @ rng.normal(size=(factors, p)) * rng.uniform(0.5, 4) + independent(
        rng, n, p
    )


def skewed_factors(rng, n, p):
    """One to five exponential factors."""
    factors = rng.integers(1, 6)
    return rng.exponential(size=(n, factors)) @ rng.normal(size=(factors, p)) * rng.uniform(0.3, 2) + independent(
        rng, n, p
    )


def heavy_tailed(rng, n, p):
    """Student's t with 2 to 5 degrees of freedom: for each value, or with one scale for each item."""
    freedom = rng.integers(2, 6)
    return rng.normal(size=(n, p)) / np.sqrt(rng.chisquare(freedom, (n, rng.choice([1, p]))) / freedom)


def skewed(rng, n, p):
    """Exponential, log-normal, or log-normal with correlated logarithms."""
    if (form := rng.integers(3)) == 0:
        return rng.exponential(size=(n, p))
    logs = independent(rng, n, p) if form == 1 else correlated(rng, n, p)
    return np.exp(logs / logs.std(axis=0))


def gradient(rng, n, p):
    """Items spread evenly along a line."""
    return np.outer(rng.uniform(-1, 1, n), rng.normal(size=p)) * rng.uniform(1, 10) + rng.normal(size=(n, p))


def rising_gradient(rng, n, p):
    """A profile that grows evenly from nothing. Under a correlation it is a comet: a dense head and a thin tail."""
    return np.outer(rng.random(n), rng.normal(size=p)) * rng.uniform(3, 10) + rng.normal(size=(n, p))


def waves(rng, n, p):
    """Each feature peaks at its own time, as genes do along a course of development."""
    peaks = 2 * np.exp(-np.square(rng.random((n, 1)) - rng.random(p)) / 0.08)
    return peaks + rng.uniform(0.1, 1) * rng.normal(size=(n, p))


def oscillations(rng, n, p):
    """Each feature goes through up to three cycles, at its own pace and phase: a thin curve through many axes."""
    cycles = rng.random((n, 1)) * rng.uniform(0.5, rng.uniform(1, 3), p) + rng.random(p)
    return np.sin(2 * np.pi * cycles) + rng.uniform(0.1, 1) * rng.normal(size=(n, p))


def bent_line(rng, n, p):
    """A parabola, a V or a cubic, with uniform or normal positions."""
    at = rng.uniform(-1, 1, n) if rng.random() < 0.5 else rng.normal(size=n) / 2
    curve = np.column_stack([(at, at**2), (at, np.abs(at)), (at, at**2, at**3)][rng.integers(3)])
    return curve @ rng.normal(size=(curve.shape[1], p)) * rng.uniform(1, 8) + rng.normal(size=(n, p))


def curved_gradient(rng, n, p):
    """Items spread evenly along an arc of 90 to 360 degrees."""
    angles = rng.uniform(0, rng.uniform(0.5, 2) * np.pi, n)
    plane = np.linalg.qr(rng.normal(size=(p, 2)))[0].T * np.sqrt(p + 20) * rng.uniform(1, 3)
    return np.column_stack([np.cos(angles), np.sin(angles)]) @ plane + rng.normal(size=(n, p))


def counts(rng, n, p):
    return rng.poisson(rng.uniform(0.3, 4, p), (n, p)).astype(float)


def uneven_depth(rng, n, p):
    """Counts of one profile: deep, shallow or sparse, Poisson or overdispersed, at depths that vary or come in two."""
    profile = [np.exp(rng.normal(3, 2, p)), rng.uniform(0.3, 4, p), np.exp(rng.normal(-1, 1.5, p))][rng.integers(3)]
    return _sequenced(rng, np.tile(profile, (n, 1)))


def sparse_counts(rng, n, p):
    """Counts of one profile and uneven depth, about half of which are zeros."""
    return _sequenced(rng, np.tile(np.exp(rng.normal(-1, 1.5, p)), (n, 1)))


def _sequenced(rng, means):
    n = len(means)
    depths = np.exp(rng.normal(0, rng.uniform(0.3, 0.8), n))
    if rng.random() < 0.5:
        depths = rng.choice([1, rng.uniform(2, 8)], n) * np.exp(rng.normal(0, 0.1, n))
    dispersion = rng.gamma(10, 0.1, means.shape) if rng.random() < 0.5 else 1
    return rng.poisson(means * depths[:, np.newaxis] * dispersion).astype(float)


def binary(rng, n, p):
    """Independent bits, each with a frequency of its own."""
    return (rng.random((n, p)) < rng.uniform(0.05, 0.6, p)).astype(float)


def uneven_binary(rng, n, p):
    """Independent bits, of which some items have ten times as many as others."""
    return (rng.random((n, p)) < rng.uniform(0.04, 0.4, (n, 1)) * rng.uniform(0, 2, p)).astype(float)


def correlated_binary(rng, n, p):
    """Correlated noise, each feature cut at a threshold of its own."""
    values = correlated(rng, n, p)
    return (values > values.std(axis=0) * rng.uniform(0, 1.5, p)).astype(float)


def with_outliers(rng, table, count):
    """The first `count` items are moved, each its own way, by 4 to 30 times the table's radius."""
    ways = rng.normal(size=(count, table.shape[1]))
    ways *= rng.uniform(4, 30, (count, 1)) * np.sqrt(table.var(axis=0).sum()) / np.linalg.norm(ways, axis=1)[:, None]
    return np.vstack([table[:count] + ways * (2 if table.shape[1] < 5 else 1), table[count:]])


def outlying(rng, n, p):
    return with_outliers(rng, independent(rng, n, p), rng.integers(1, 4))


def memberships(rng, n, k, equal):
    """Shuffled labels. Unequal clusters run from one share to five, and hold at least five items."""
    shares = np.ones(k) if equal else np.geomspace(1, 5, k)
    sizes = 5 + np.diff(np.round(np.cumsum([0, *shares]) / shares.sum() * (n - 5 * k))).astype(int)
    return rng.permutation(np.repeat(np.arange(k), sizes))


def clusters(rng, labels, p, apart):
    """Gaussian clusters of unit spread, at random centres of which the closest two are `apart`.

    In a wide table noise blurs every direction, so the distance grows by the factor (1 + p / m) ^ ¼, for a
    smallest cluster of m items. That keeps the clusters about equally hard to recover at any width.
    """
    centres = rng.normal(size=(labels.max() + 1, p))
    closest = np.linalg.norm(centres[:, None] - centres, axis=2)[np.triu_indices(len(centres), 1)].min()
    centres *= apart / closest * (1 + p / np.bincount(labels).min()) ** 0.25
    return centres[labels] + rng.normal(size=(len(labels), p))


def equidistant(rng, labels, p, apart):
    """Gaussian clusters of unit spread, every two exactly `apart`, in at least as many features as clusters."""
    k = labels.max() + 1
    centres = np.linalg.qr(rng.normal(size=(max(p, k), k)))[0].T * apart / np.sqrt(2)
    return centres[labels] + rng.normal(size=(len(labels), max(p, k)))


def elongated(rng, labels, p):
    """Gaussian clusters about three times as long as wide, each pointing its own way, at least 11 widths apart."""
    ways = rng.normal(size=(labels.max() + 1, p))
    ways *= 3 / np.linalg.norm(ways, axis=1, keepdims=True)
    return clusters(rng, labels, p, 11) + ways[labels] * rng.normal(size=(len(labels), 1))


def shifted_genes(rng, labels, p):
    """Each cluster raises a twentieth of the features, its own, by two standard deviations."""
    return 2.0 * np.equal.outer(labels, np.arange(p) // (p // 20)) + rng.normal(size=(len(labels), p))


def counted_clusters(rng, labels, p):
    """Counts of uneven depth, in which each cluster has a twentieth of the genes, its own, four times as high."""
    raised = np.equal.outer(labels, np.arange(p) // (p // 20))
    return _sequenced(rng, np.exp(rng.normal(3, 2, p)) * np.where(raised, 4, 1))


def binary_clusters(rng, labels, p, flipped):
    """Random fingerprints with 30% of the bits set, copied with a share of the bits flipped."""
    return ((rng.random((labels.max() + 1, p)) < 0.3)[labels] ^ (rng.random((len(labels), p)) < flipped)).astype(float)
