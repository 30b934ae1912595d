"""How well a partition gathers each class's actives: the F-measure and the quality partition index (Saeed 2012)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints
from consensa_engine.distances.bits import Bits
from consensa_engine.distances.matrix import TILE, tiles
from consensa_engine.runtime.threads import parallel_map
from consensa_engine.validity.agreement import Contingency

ACTIVE, INACTIVE, UNTESTED = 1, 0, -1
_MOST_COMPARED = 20_000


@dataclass(frozen=True)
class Classes:
    """`status` is (classes, items) of int8: `ACTIVE`, `INACTIVE` or `UNTESTED`. Each class has an active."""

    status: Array

    @cached_property
    def actives(self) -> list[Ints]:
        return [np.flatnonzero(row == ACTIVE) for row in self.status]

    @cached_property
    def untested(self) -> list[Ints]:
        return [np.flatnonzero(row == UNTESTED) for row in self.status]

    @cached_property
    def sole(self) -> Ints:
        """Each item's one class; -1 if it has several, or none. Against one class, its inactives are a second."""
        if len(self.status) == 1:
            return np.asarray(self.status[0], np.int64)
        active = self.status == ACTIVE
        return np.where(active.sum(axis=0) == 1, active.argmax(axis=0), -1)

    def separation(self, labels: Ints) -> tuple[Floats, Floats]:
        """F and QPI for each class, from 0 to 100, over the items tested for it. A label of -1 is a singleton.

        F is the best cluster's 2a / (n + A). QPI is p / (p + q + r + s): the actives and inactives of the
        clusters richer in actives than the whole, the actives of other clusters, and the singleton actives.
        """
        labels = np.where(labels < 0, labels.max() + np.cumsum(labels < 0), labels)
        sizes = np.bincount(labels)
        f_measure = np.empty(len(self.status))
        qpi = np.empty(len(self.status))
        for index, (actives, untested) in enumerate(zip(self.actives, self.untested, strict=True)):
            n_active = np.bincount(labels[actives], minlength=len(sizes))
            n_tested = sizes - np.bincount(labels[untested], minlength=len(sizes))
            rich = (n_tested > 1) & (n_active * n_tested.sum() > n_tested * len(actives))
            f_measure[index] = (2 * n_active / (n_tested + len(actives))).max()
            qpi[index] = n_active[rich].sum() / (len(actives) + (n_tested - n_active)[rich].sum())
        return 100 * f_measure, 100 * qpi

    def means(self, labels: Ints) -> Floats:
        """Mean F, mean QPI, ARI and NMI."""
        table = Contingency.of(labels, self.sole)
        return np.array([*(scores.mean() for scores in self.separation(labels)), table.ari(), table.nmi()])


def mean_tanimoto(points: Bits | Floats, items: Ints) -> float:
    """The mean Tanimoto similarity over the distinct pairs of some items.

    Parameters
    ----------
    points
        Fingerprints. Counts are read as present or absent.
    items
        Positions among them. Of more than 20,000, that many are taken evenly.

    Returns
    -------
    float
        NaN for one item.
    """
    items = items[np.linspace(0, len(items) - 1, min(len(items), _MOST_COMPARED)).round().astype(np.int64)]
    n = len(items)
    source = tiles(points[items], "jaccard")

    def total(top: int) -> float:
        block = np.empty((min(TILE, n - top), n - top), np.float32)
        source.fill(top, top, block)
        return float(block.sum(dtype=np.float64) - block[:, :TILE].sum(dtype=np.float64) / 2)

    if n < 2:
        return np.nan
    n_pairs = n * (n - 1) / 2
    return 1 - sum(parallel_map(total, range(0, n, TILE))) / n_pairs
