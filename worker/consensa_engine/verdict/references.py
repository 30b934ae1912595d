"""Clouds without clusters that are otherwise like the data.

They are uniform, since of all distributions with one mode that looks most like clusters (Tibshirani, Walther
and Hastie 2001): what beats it also beats a normal one.
"""

import numpy as np

from consensa_engine.arrays import Floats
from consensa_engine.verdict.cloud import Cloud


def draw_references(cloud: Cloud, count: int, rng: np.random.Generator) -> Floats:
    """Evenly filled boxes, (count, axes, items), each orthonormalised and given the cloud's exact spread on every axis.

    A long box is a smooth gradient. Under a correlation the points are first scaled to length 1 as the rows were,
    since that alone crowds the ends of a gradient.
    """
    n, axes = cloud.points.shape
    drawn = rng.uniform(-np.sqrt(3), np.sqrt(3), (count, axes, n))
    if rays := cloud.rays:
        drawn = drawn * rays.spread[:, np.newaxis] + rays.mean[:, np.newaxis]
        drawn /= np.sqrt(np.square(drawn).sum(axis=1, keepdims=True) + rays.outside)
    drawn -= drawn.mean(axis=2, keepdims=True)
    factor = np.linalg.cholesky(drawn @ drawn.mT + 1e-12 * np.eye(axes))
    return np.asarray(np.linalg.norm(cloud.points, axis=0)[:, np.newaxis] * np.linalg.inv(factor) @ drawn)
