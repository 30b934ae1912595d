"""A table with its skew and heavy tails taken out."""

from statistics import NormalDist

import numpy as np

from consensa_engine.arrays import Floats
from consensa_engine.numeric.ranks import ranks
from consensa_engine.runtime.threads import in_blocks
from consensa_engine.verdict.axes import dequantised, leading, upright
from consensa_engine.verdict.cloud import Cloud


def normal_cloud(rows: Floats, rng: np.random.Generator) -> Cloud:
    """The leading axes of a centred table, once only the features' dependence is left.

    Each feature is replaced by its normal scores, at its own spread. Then each item's Mahalanobis radius is
    replaced by the one that its rank has in a normal distribution. Noise from a normal copula with any margins,
    or from an elliptical distribution with any tails, comes out close to normal.
    """
    n = len(rows)
    # Mean ranks are multiples of a half.
    quantiles = np.array([NormalDist().inv_cdf((half / 2 + 0.5) / n) for half in range(2 * n - 1)])
    scores = np.empty(rows.shape[::-1])

    def fill(start: int, stop: int) -> Floats:
        columns = np.ascontiguousarray(rows[:, start:stop].T)
        own = np.take(quantiles, (2 * ranks(columns) - 2).astype(np.int64), out=scores[start:stop], mode="clip")
        own -= own.mean(axis=1, keepdims=True)
        own *= np.sqrt(np.vecdot(columns, columns))[:, np.newaxis]
        return np.asarray(own.T @ own)

    products = np.sum(in_blocks(fill, len(scores), 500), axis=0)
    points = dequantised(leading(products, rng)[0], scores.T, rng)
    axes = points.shape[1]
    # Wilson and Hilferty's quantiles of χ².
    normal = np.sqrt(axes * np.maximum(1 - 2 / (9 * axes) + quantiles[::2] * np.sqrt(2 / (9 * axes)), 0.01) ** 3)
    for _ in range(3):
        radii = np.linalg.norm(points / points.std(axis=0), axis=1)
        points = upright(points * (normal[np.argsort(np.argsort(radii))] / np.maximum(radii, 1e-9))[:, np.newaxis])
    return Cloud(points)
