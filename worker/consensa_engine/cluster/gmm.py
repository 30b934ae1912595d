"""Gaussian mixtures, fitted by expectation-maximisation from the best of some k-means starts.

A covariance needs many more items than dimensions, so a wide table is first reduced to its leading principal
components. A metric without coordinates gets them from classical scaling.
"""

from dataclasses import dataclass

import numpy as np

from consensa.algorithms import TRAITS
from consensa_engine.arrays import Array, Floats, Ints, Words
from consensa_engine.cluster.method import Fitter, Method
from consensa_engine.cluster.mixture import COVARIANCES, fit_mixture
from consensa_engine.distances.embedding import on_sphere
from consensa_engine.numeric.pca import principal_components, principal_coordinates
from consensa_engine.numeric.units import centred
from consensa_engine.runtime.threads import parallel_map
from consensa_engine.space import Space

MOST_DIMENSIONS, _ITEMS_PER_DIMENSION = 30, 10


@dataclass(frozen=True)
class Mixture:
    """One fitted mixture. `dimensions` are those that it was fitted in."""

    labels: Ints
    """Each item's likeliest component. A component may be left without items."""
    probabilities: Floats
    """Of that component."""
    bic: float
    """Lower is better."""
    dimensions: int


def fitter(space: Space, method: Method) -> Fitter:
    """Each subsample's likeliest components, from a k-means start."""
    points, _ = _coordinates(space)
    start = Method("kmeans", restarts=method.restarts).on(Space(points, "euclidean"))
    ridge = _ridge(points)
    covariance = COVARIANCES.index(method.covariance)

    def fit(members: Ints, ks: Ints, streams: Words) -> Array:
        labels = start(members, ks, streams)
        for drawn, partitions in zip(members, labels, strict=True):
            columns = np.ascontiguousarray(points[drawn].T)
            for k, partition in zip(ks, partitions, strict=True):
                fit_mixture(columns, ridge, covariance, partition, np.empty((k, len(drawn))))
        return labels

    return fit


def fit_mixtures(space: Space, method: Method, ks: list[int], seed: int) -> list[Mixture]:
    """Fit a mixture to all the items at each k.

    Parameters
    ----------
    space
        The items.
    method
        Its `restarts` and `covariance` apply.
    ks
        Ascending numbers of components.
    seed
        For the k-means starts.

    Returns
    -------
    list of Mixture
        One for each k.
    """
    points, unit = _coordinates(space)
    starts = Method("kmeans", restarts=method.restarts).partition(Space(points, "euclidean"), ks, seed)
    n, d = points.shape
    columns = np.ascontiguousarray(points.T)
    ridge = _ridge(points)
    covariance = COVARIANCES.index(method.covariance)

    def fit(index: int) -> Mixture:
        k = ks[index]
        labels = starts[index].astype(np.uint16)
        responsibilities = np.empty((k, n))
        likelihood = fit_mixture(columns, ridge, covariance, labels, responsibilities) - n * d * np.log(unit)
        covariance_parameters = {"full": k * d * (d + 1) // 2, "tied": d * (d + 1) // 2, "diag": k * d, "spherical": k}
        bic = (covariance_parameters[method.covariance] + k * d + k - 1) * np.log(n) - 2 * likelihood
        return Mixture(labels.astype(np.int64), responsibilities.max(axis=0), float(bic), d)

    return parallel_map(fit, range(len(ks)))


def _coordinates(space: Space) -> tuple[Floats, float]:
    """Centred and within ±1, without constant dimensions, and their unit."""
    most = int(np.clip(len(space) // _ITEMS_PER_DIMENSION, 2, MOST_DIMENSIONS))
    unit = 1.0
    if space.metric in TRAITS["gmm"].coordinate_metrics:
        points = space.coordinates() if space.metric == "euclidean" else on_sphere(space.coordinates(), space.metric)
        if points.shape[1] > most:
            points = principal_components(points, most).project(points)
    else:
        points, shares = principal_coordinates(space.distances.matrix, min(most, space.n_features or most))
        points = points * (shares > 1e-6)
        unit = space.distances.unit
    varying = np.ptp(points, axis=0) > 0
    rows, scale = centred(points[:, varying] if varying.any() else points[:, :1])
    return np.ascontiguousarray(rows), unit * scale


def _ridge(points: Floats) -> Floats:
    """What is added to each variance to keep it above 0: scikit-learn's, had the dimension a variance of 1."""
    return np.asarray(1e-6 * np.maximum(points.var(axis=0), 1e-100))
