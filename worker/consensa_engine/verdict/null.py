"""The test of whether there are clusters at all."""

import math
from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.verdict.axes import AXES
from consensa_engine.verdict.cloud import Cloud
from consensa_engine.verdict.measures import CHAINING, COMPACTNESS, SEPARATION, measure
from consensa_engine.verdict.normal import normal_cloud
from consensa_engine.verdict.references import Trial, least_effects

LEAST_P = 1e-6
"""Smaller p-values would rest on the far tail of a fitted distribution, and are reported as this."""
MOST_K = 20
CLOSE_CALL_REFERENCES = 200
"""A p-value from 0.002 to 0.05, around the usual levels, is taken again with this many, lest the seed decide."""
_UNEVENNESS, _SKEWNESS = 0.04, 0.06
"""Least standard deviations, lest many items make a cluster of any slight departure from a box: of separation (times
√items) for gradients that are not quite even, and of compactness for clouds that stay a little skewed."""
_BENDING = 0.08
"""Times √items, the separation that a curve gains as its ends turn away and crowd together."""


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


def weigh_evidence(cloud: Cloud, most: int, references: int, rng: np.random.Generator) -> Evidence | None:
    """Test each k from 2 to `most`, as far as `MOST_K` and the items allow; None if they allow none.

    Separation must show real valleys, deeper than 0 as well as than the references'. If the cloud could be a thin
    curve it must also beat a straight line, which has chance gaps as wide; and by a margin if it is plainly bent.

    Compactness sees groups that touch, but would also answer to curves, skew and tails. So it is tested only on
    other clouds, on normal scores of their measured features. The effect is then the largest of three: that of
    each statistic, and Stouffer's sum of the two, in which shallow valleys count.
    """
    n = len(cloud.points)
    ks = np.arange(2, min(most, MOST_K, n // 3) + 1)
    if not len(ks):
        return None
    order, margin = rng.permutation(n), 0.0

    def trial(statistic: int, of: Cloud, axes: int, like: Cloud | None = None) -> Trial:
        observed = measure(of.points[order, :axes].T[np.newaxis], int(ks[-1]), statistic)[0]
        return Trial(statistic, like or of, axes, observed, np.empty((0, len(ks))))

    valleys, compact = [trial(SEPARATION, each, cloud.signal) for each in (cloud, *cloud.views)], []
    if cloud.is_plane_in_noise or _is_chain(cloud.points[order, : cloud.signal if cloud.signal > 1 else AXES]):
        valleys.append(trial(SEPARATION, cloud, cloud.signal, like=Cloud(cloud.points[:, :1])))
        margin = _BENDING * math.sqrt(n) if 1 < cloud.signal < AXES else 0
    elif not cloud.is_flat:
        normal = [normal_cloud(table, rng) for table in cloud.tables]
        if not any(each.is_flat or each.is_plane_in_noise for each in normal[1:]):
            compact = [trial(COMPACTNESS, each, AXES) for each in normal]

    def against(count: int) -> Evidence:
        for each in valleys + compact:
            each.draw(count, rng)
        effects = least_effects(valleys, least_mean=0, least_deviation=_UNEVENNESS * math.sqrt(n), margin=margin)
        if compact:
            compactness = least_effects(compact, least_deviation=_SKEWNESS)
            effects = np.max([effects, compactness, (least_effects(valleys) + compactness) / math.sqrt(2)], axis=0)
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
    return n > pieces and bool(measure(points.T[np.newaxis], pieces, CHAINING)[0, -3:].mean() > 0.95 + 1 / n)
