"""Clouds without clusters that are otherwise like the data, and the data's standing among them.

They are uniform, since of all distributions with one mode that looks most like clusters (Tibshirani, Walther
and Hastie 2001): what beats it also beats a normal one.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Floats
from consensa_engine.runtime.threads import in_blocks
from consensa_engine.verdict.cloud import Cloud
from consensa_engine.verdict.measures import measure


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


@dataclass
class Trial:
    """A statistic of the data at each k from 2, beside that of the references drawn so far, (references, k)."""

    statistic: int
    like: Cloud
    """What the references imitate."""
    axes: int
    """The most that are measured."""
    observed: Floats
    null: Floats

    def draw(self, count: int, rng: np.random.Generator) -> None:
        """Add references until there are `count`."""
        root, most = int(rng.integers(2**62)), len(self.observed) + 1

        def block(start: int, stop: int) -> Floats:
            drawn = draw_references(self.like, stop - start, np.random.default_rng([root, start]))
            return measure(drawn[:, : self.axes], most, self.statistic)

        size = 25 if len(self.like.points) < 256 else 5
        self.null = np.concatenate([self.null, *in_blocks(block, count - len(self.null), size)])


def least_effects(
    trials: Sequence[Trial], least_mean: float = -np.inf, least_deviation: float = 0, margin: float = 0
) -> Floats:
    """At each k, the standard deviations by which the data exceed the references and `margin` in the hardest trial.

    `least_mean` and `least_deviation` are floors for the references' own, and can only lower an effect.
    """
    observed, null = np.array([each.observed for each in trials]), np.array([each.null for each in trials])
    excess = observed - np.maximum(null.mean(axis=1), least_mean) - margin
    deviation = np.maximum(null.std(axis=1, ddof=1), np.where(excess > 0, least_deviation, 0))
    return np.asarray((excess / np.maximum(deviation, 1e-3)).min(axis=0))
