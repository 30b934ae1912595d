"""The test of whether there are clusters at all."""

import math
from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.threads import in_blocks
from consensa_engine.verdict.cloud import Cloud
from consensa_engine.verdict.measures import CHAINING, COMPACTNESS, SEPARATION, measure
from consensa_engine.verdict.normal import normal_cloud
from consensa_engine.verdict.references import draw_references

LEAST_P = 1e-6
"""Smaller p-values would rest on the far tail of a fitted distribution, and are reported as this."""
MOST_K = 20
CLOSE_CALL_REFERENCES = 200
"""A p-value from 0.002 to 0.05, around the usual levels, is taken again with this many, lest the seed decide."""
_UNEVENNESS, _SKEWNESS = 0.04, 0.06
"""Least standard deviations, lest many items make a cluster of any slight departure from a box: of separation (times
√items) for gradients that are not quite even, and of compactness for clouds that stay a little skewed."""


@dataclass(frozen=True)
class Evidence:
    ks: Ints
    effects: Floats
    """For each k, in standard deviations of the references."""
    references: int

    @property
    def p_values(self) -> Floats:
        """For each k, corrected by Bonferroni's rule. A k has a share of the level in proportion to 1 / k,
        since a few clusters have few valleys to show."""
        tails = np.array([predictive_tail(effect, self.references) for effect in self.effects])
        return np.asarray(np.clip(tails * self.ks * (1 / self.ks).sum(), LEAST_P, 1))

    @property
    def p_value(self) -> float:
        return float(self.p_values.min())


@dataclass
class _Trial:
    """A statistic of a cloud at each k, beside that of the references drawn so far, (references, k)."""

    statistic: int
    like: Cloud
    """What the references imitate."""
    observed: Floats
    null: Floats

    def draw(self, count: int, rng: np.random.Generator) -> None:
        """Add references until there are `count`."""
        root, most = int(rng.integers(2**62)), len(self.observed) + 1

        def block(start: int, stop: int) -> Floats:
            drawn = draw_references(self.like, stop - start, np.random.default_rng([root, start]))
            return measure(drawn, most, self.statistic)

        size = 25 if len(self.like.points) < 256 else 5
        self.null = np.concatenate([self.null, *in_blocks(block, count - len(self.null), size)])


def _effects(trials: list[_Trial], least_mean: float = -np.inf, least_deviation: float = 1e-3) -> Floats:
    """At each k, the standard deviations by which the data exceed their references in the hardest of the trials."""
    observed, null = np.array([each.observed for each in trials]), np.array([each.null for each in trials])
    excess = observed - np.maximum(null.mean(axis=1), least_mean)
    return np.asarray((excess / np.maximum(null.std(axis=1, ddof=1), least_deviation)).min(axis=0))


def weigh_evidence(cloud: Cloud, most: int, references: int, rng: np.random.Generator) -> Evidence | None:
    """Test each k from 2 to `most`, as far as `MOST_K` and the items allow; None if they allow none.

    Separation must show real valleys, deeper than 0 as well as than the references'. If the cloud could be a thin
    curve it must also beat a straight line, which has chance gaps as wide.

    Compactness sees groups that touch, but would also answer to curves, skew and tails. So it is tested only on
    other clouds, on normal scores of their measured features. The effect is then the largest of three: that of
    each statistic, and Stouffer's sum of the two, in which shallow valleys count.
    """
    n = len(cloud.points)
    ks = np.arange(2, min(most, MOST_K, n // 3) + 1)
    if not len(ks):
        return None
    order = rng.permutation(n)

    def trial(statistic: int, of: Cloud, like: Cloud | None = None) -> _Trial:
        observed = measure(of.points[order].T[np.newaxis], int(ks[-1]), statistic)[0]
        return _Trial(statistic, like or of, observed, np.empty((0, len(ks))))

    valleys, compact = [trial(SEPARATION, each) for each in (cloud, cloud.stretched) if each], []
    if cloud.is_plane_in_noise or _is_chain(cloud.points[order]):
        valleys.append(trial(SEPARATION, cloud, like=Cloud(cloud.points[:, :1])))
    elif not cloud.is_flat:
        normal = [normal_cloud(table, rng) for table in cloud.tables]
        if not any(each.is_flat or each.is_plane_in_noise for each in normal[1:]):
            compact = [trial(COMPACTNESS, each) for each in normal]

    def against(count: int) -> Evidence:
        for each in valleys + compact:
            each.draw(count, rng)
        effects = _effects(valleys, least_mean=0, least_deviation=_UNEVENNESS * math.sqrt(n))
        if compact:
            compactness = _effects(compact, least_deviation=_SKEWNESS)
            effects = np.max([effects, compactness, (_effects(valleys) + compactness) / math.sqrt(2)], axis=0)
        return Evidence(ks, effects, count)

    evidence = against(references)
    is_close = references < CLOSE_CALL_REFERENCES and 0.002 < evidence.p_value < 0.05
    return against(CLOSE_CALL_REFERENCES) if is_close else evidence


def predictive_tail(effect: float, references: int) -> float:
    """The chance that one more normal reference lies this many sample standard deviations above their mean.

    That is a tail of Student's t, here by Wallace's (1959) approximation.
    """
    freedom, square = references - 1, effect**2 / (1 + 1 / references)
    normal = math.sqrt(freedom * math.log1p(square / freedom)) * (8 * freedom + 1) / (8 * freedom + 3)
    return math.erfc(math.copysign(normal, effect) / math.sqrt(2)) / 2


def _is_chain(points: Floats) -> bool:
    """Whether about ten pieces of the cloud follow one another like beads. Few items do so more readily by chance."""
    n = len(points)
    pieces = min(max(n // 5, 10), 13)
    return n > pieces and bool(measure(points.T[np.newaxis], pieces, CHAINING)[0, -3:].mean() > 0.91 + 2 / n)
