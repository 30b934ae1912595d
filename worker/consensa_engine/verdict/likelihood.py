"""How well normal clusters describe a cloud."""

import math
from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints
from consensa_engine.cluster.centres import cluster_means


@dataclass(frozen=True)
class Fit:
    """Integrated completed likelihoods, in nats an item."""

    free: float
    """Each cluster has its own volume, and a shape as near to the others' as fits best."""
    alike: float
    """The clusters have one volume and nearly one shape."""


def fit(points: Floats, labels: Ints) -> Fit:
    """The integrated completed likelihood (Biernacki, Celeux and Govaert 2000) of labels from 0 to k − 1.

    The clusters are normal. Cutting such a cluster loses more through the labels' entropy than it gains, so
    the score peaks where further cuts stop following gaps. The means are integrated over their own spread along
    each axis, and the covariances over an inverse Wishart around their average shape.
    """
    n, axes = points.shape
    sizes, means = np.bincount(labels), cluster_means(points, labels)
    k, residuals = len(sizes), points - means[labels]
    scatters = np.array([(own := residuals[labels == c]).T @ own for c in range(k)])
    pooled = scatters.sum(axis=0) / max(n - k, 1) + 1e-6 * np.eye(axes)
    # In the axes that make the expected covariance the identity, each determinant is a product of eigenvalues.
    whiten = np.linalg.inv(np.linalg.cholesky(pooled))
    seen = np.maximum(np.linalg.eigvalsh(whiten @ scatters @ whiten.T), 0)
    shares = _log_gamma(np.array([*(sizes + 1), k, k + 1])) - math.lgamma(n + k) - np.log(sizes).sum() / 2

    def covariances(volumes: Floats, strength: int) -> float:
        halves = (strength - np.arange(axes)) / 2
        gammas = _log_gamma(np.add.outer((sizes - 1) / 2, halves)) - k * _log_gamma(halves)
        determinants = axes * np.log(volumes * strength) - 2 * np.log(np.diag(whiten)).sum()
        misfit = (strength + sizes - 1) @ np.log1p(seen / volumes[:, np.newaxis] / strength).sum(axis=1)
        return float(gammas - ((sizes - 1) @ determinants + misfit) / 2)

    def total(volumes: Floats, *strengths: int) -> float:
        shapes = max(covariances(volumes, strength * (axes + 2)) for strength in strengths)
        spreads = np.square(means).mean(axis=0) + np.outer(volumes / sizes, np.diag(pooled))
        places = -(np.log(2 * sizes[:, np.newaxis] * spreads) + np.square(means) / spreads).sum() / 2
        return float((shapes + places + shares) / n)

    return Fit(free=total((seen.mean(axis=1) + 1) / sizes, 1, 5, 100), alike=total(np.ones(k), 100))


def tidied(points: Floats, labels: Ints) -> Ints:
    """The labels after three rounds of k-means, which straighten a tree's ragged borders; fewer if one would empty."""
    for _ in range(3):
        means = cluster_means(points, labels)
        nearest = (points @ means.T - np.vecdot(means, means) / 2).argmax(axis=1)
        if not np.bincount(nearest, minlength=len(means)).all():
            break
        labels = nearest
    return labels


def has_valleys(points: Floats, labels: Ints) -> bool:
    """Whether every two centres are √12 times their clusters' spread apart, along the line between them.

    The halves of an even spread are just so far apart, and those of a hump are closer.
    """
    means = cluster_means(points, labels)
    along = (points - means[labels]) @ means.T
    # Both are scaled by the squared distance between the centres.
    spreads = cluster_means(np.square(along - along[np.arange(len(labels)), labels, np.newaxis]), labels)
    apart = np.square(means[:, np.newaxis] - means).sum(axis=2) ** 2
    return bool((apart >= 12 * (spreads + spreads.T) / 2).all())


def _log_gamma(values: Array) -> float:
    """Summed over the values."""
    return sum(map(math.lgamma, values.ravel().tolist()))
