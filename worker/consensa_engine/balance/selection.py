"""Choosing the rows to keep (after Saghafi and Saghafi 2025).

Density and distance tilt a random draw. Keeping only the extremes would hide whole regions from a classifier.
Without a tilt, rows have the chances of a random draw, and the sample differs less from its class.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints
from consensa_engine.balance.survey import Survey, survey
from consensa_engine.learn.network import FeatureRows
from consensa_engine.numeric.apportion import apportion

LEANINGS = {"even": (0, 0), "ldld": (-1, -1), "mdmd": (1, 1), "density": (1, 0), "distance": (0, 1)}
"""How each strategy but `random` leans on density and on distance."""
_LEVELS = 8000
"""Ranks are rounded to short integers, which count and sort in linear time."""


@dataclass(frozen=True)
class Sampling:
    """How far to undersample, how strongly to tilt the draw, and the k-means that surveys each class."""

    ratio: float
    """Rows that a class may keep for each row of the smallest."""
    tilt: float
    ks: Sequence[int]
    seed: int


@dataclass
class Balancer:
    """Undersamples the large classes of some rows. Its strategies share their surveys.

    Attributes
    ----------
    features
        Gives the feature rows by number.
    rows
        The numbers of the rows to choose from.
    classes
        Each such row's class, from 0.
    sampling
        The settings.
    """

    features: FeatureRows
    rows: Ints
    classes: Array
    sampling: Sampling
    _surveys: dict[int, Survey] = field(default_factory=dict)

    def members(self, label: int) -> Ints:
        """The rows of one class."""
        return np.asarray(self.rows[self.classes == label])

    def quotas(self) -> Ints:
        """The rows that each class keeps: all, or floor(ratio × the smallest class that has any)."""
        sizes = np.bincount(self.classes)
        return sizes.clip(max=math.floor(round(self.sampling.ratio * sizes[sizes > 0].min(), 6)))

    def survey(self, label: int) -> Survey:
        """Of one class, made on first use."""
        if label not in self._surveys:
            self._surveys[label] = survey(self.features, self.members(label), self.sampling.ks, self.sampling.seed)
        return self._surveys[label]

    def kept(self, strategy: str, quotas: Ints | None = None) -> Ints:
        """The rows that a strategy keeps, ascending. `quotas` are by default those of the ratio."""
        kept = []
        for label, quota in enumerate(self.quotas() if quotas is None else quotas):
            members = self.members(label)
            rng = np.random.default_rng([self.sampling.seed, label])
            if quota >= len(members):
                kept.append(members)
            elif strategy == "random":
                kept.append(rng.choice(members, quota, replace=False))
            else:
                kept.append(members[_tilted(self.survey(label), quota, strategy, self.sampling.tilt, rng)])
        return np.sort(np.concatenate(kept))


def _tilted(class_survey: Survey, quota: int, strategy: str, tilt: float, rng: np.random.Generator) -> Ints:
    """Each cluster gives its share. Ranked by the strategy's score, its rows weigh from e^−tilt to e^tilt.

    The draw runs through bands of density, and within each by distance. That leaves little to luck, so a slight
    tilt shows in a small table too.
    """
    shares = apportion(np.array([len(members) for members in class_survey.members]), quota)
    kept = []
    on_density, on_distance = LEANINGS[strategy]
    for members, share in zip(class_survey.members, shares, strict=True):
        if share:
            density, distance = (ranks[members] for ranks in class_survey.percentiles)
            weights = _weights(on_density * density + on_distance * distance, tilt)
            order = _zigzag(density, distance, bands=math.isqrt(share))
            kept.append(members[order[systematic(weights[order], share, rng.random())]])
    return np.concatenate(kept)


def _weights(scores: Floats, tilt: float) -> Floats:
    """e^(2 × tilt × percentile), for scores from −2 to 2. Ties share their mean rank."""
    levels = (_LEVELS * (scores + 2)).astype(np.int16)
    counts = np.bincount(levels)
    return np.asarray(np.exp(tilt * (2 * counts.cumsum() - counts) / len(scores))[levels])


def _zigzag(density: Floats, distance: Floats, bands: int) -> Ints:
    """The rows band by band of density, with distance rising in one band and falling in the next."""
    band = (density * bands).astype(np.int64)
    path = (band + np.abs((band & 1) - distance)) / bands
    return np.argsort((_LEVELS * path).astype(np.int16), kind="stable")


def systematic(weights: Floats, count: int, start: float) -> Ints:
    """`count` distinct places, at even steps through the running total of `weights` (Madow 1949).

    Over a uniform `start` in [0, 1), each place's chance is proportional to its weight, up to certainty.
    """
    ascending = np.sort(weights)
    left_to_draw = count - np.arange(len(weights))[::-1]
    least_certain = ascending[ascending * left_to_draw >= ascending.cumsum() * (1 - 1e-9)].min(initial=np.inf)
    certain = np.flatnonzero(weights >= least_certain)
    rest = np.flatnonzero(weights < least_certain)
    totals = weights[rest].cumsum()
    steps = count - len(certain)
    targets = (start + np.arange(steps)) / max(steps, 1) * totals[-1:]
    return np.concatenate([certain, rest[np.searchsorted(totals, targets)]])
