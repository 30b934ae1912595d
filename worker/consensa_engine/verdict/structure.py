"""The test of structure: do the items fall into k groups more readily than one cloud of the same shape does?

It has two statistics, both of which are low for clusters. One is SigClust's (Liu et al. 2008), the sum of squares
within k clusters; it is taken on the first k − 1 axes, since k centres span no more. The other is the sum of the k
least eigenvalues of the neighbour graph, which also sees clusters that are long, curved or unequal.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import gammaincinv, stdtr

from consensa_engine.arrays import Array, Floats, Ints
from consensa_engine.cluster.graph import spectra
from consensa_engine.cluster.hierarchical import ward_cuts
from consensa_engine.runtime import draws
from consensa_engine.runtime.jit import summing_kernel
from consensa_engine.runtime.threads import in_blocks
from consensa_engine.verdict.cloud import Cloud
from consensa_engine.verdict.constants import CLOSE_EFFECTS, FIRST_REFERENCES

_KMEANS_ROUNDS, _BLOCK = 4, 10


@dataclass(frozen=True)
class Structure:
    """One number for each k tested."""

    effects: Floats
    """By how many of the references' standard deviations the data lie below their mean, in the statistic with more."""
    p_values: Floats
    """Corrected for the two statistics, and not across k."""


def weigh_structure(cloud: Cloud, ks: Ints, references: int, seed: int) -> Structure:
    """Compare the cloud with up to `references` clouds without clusters, at each of the ascending `ks`.

    A reference has exactly the data's spread on every axis. Its items point in random directions, at the Mahalanobis
    distances of a normal cloud or, where those are less, at the data's own, so that a dense core is in both. A cloud
    without features could not be evened, so it must beat uniform boxes too.
    """
    if cloud.evened is None:
        return Structure(np.full(len(ks), np.nan), np.ones(len(ks)))
    spreads = cloud.evened.std(axis=0)
    observed = _tails_drawn_in(cloud.evened / spreads)
    radii = np.minimum(np.sort(np.linalg.norm(observed, axis=1)), _normal_radii(*observed.shape))[:, np.newaxis]
    streams = draws.streams(seed, "references", range(references))

    def statistics(tables: Floats) -> Floats:
        """(tables, 2, ks)."""
        tables = np.ascontiguousarray(_whitened(tables) * (spreads / spreads[0]))
        squares = np.log(_within_squares(tables, ward_cuts(tables, ks), ks) + 1e-9)
        eigenvalues = spectra(tables, min(max(ks[-1], 10), len(observed))).cumsum(axis=1)[:, ks - 1]
        return np.stack([squares, eigenvalues], axis=1)

    def of_references(uniform: bool, done: int, start: int, stop: int) -> Floats:
        rng, shape = np.random.default_rng(streams[done + start]), (stop - start, *observed.shape)
        tables = rng.random(shape) if uniform else rng.standard_normal(shape)
        if not uniform and observed.shape[1] > 1:
            tables *= radii / np.linalg.norm(tables, axis=2, keepdims=True)
        return statistics(tables)

    def effects_against(uniform: bool) -> tuple[Floats, int]:
        """The effects, and how many references they took."""
        null = np.empty((0, 2, len(ks)))
        for count in (min(FIRST_REFERENCES, references), references):
            blocks = in_blocks(partial(of_references, uniform, len(null)), count - len(null), _BLOCK)
            null = np.concatenate([null, *blocks])
            effects = ((null.mean(axis=0) - of_data) / np.maximum(null.std(axis=0, ddof=1), 1e-9)).max(axis=0)
            if not ((effects > CLOSE_EFFECTS[0]) & (effects < CLOSE_EFFECTS[1])).any():
                break
        return effects, count

    of_data = statistics(observed[np.newaxis])[0]
    effects, count = effects_against(uniform=False)
    if not cloud.has_features:
        against_boxes, boxes = effects_against(uniform=True)
        effects, count = np.minimum(effects, against_boxes), min(count, boxes)
    return Structure(effects, 2 * stdtr(count - 1, -effects / np.sqrt(1 + 1 / count)))


def _normal_radii(n: int, axes: int) -> Floats:
    """The distances from the centre of a normal cloud, ascending: the quantiles of χ."""
    return np.asarray(np.sqrt(2 * gammaincinv(axes / 2, (np.arange(n) + 0.5) / n)))


def _tails_drawn_in(points: Floats) -> Floats:
    """No item stays farther from the centre than its rank would put it in a normal cloud."""
    normal_radii = _normal_radii(*points.shape)
    for _ in range(3):
        radii = np.maximum(np.linalg.norm(points, axis=1), 1e-300)
        limits = np.maximum(normal_radii[np.argsort(np.argsort(radii))], np.median(normal_radii))
        limits *= np.median(radii) / np.median(normal_radii)
        points = _whitened((points * np.minimum(limits / radii, 1)[:, np.newaxis])[np.newaxis])[0]
    return points


def _whitened(tables: Floats) -> Floats:
    """Each of (tables, items, axes) centred, with unit variance and no covariance, and turned as little as can be."""
    tables = tables - tables.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(tables.mT @ tables / tables.shape[1])
    return np.asarray(tables @ (axes / np.sqrt(np.maximum(variances, 1e-12))[:, np.newaxis] @ axes.mT))


@summing_kernel
def _within_squares(tables: Floats, labels: Array, ks: Ints) -> Floats:
    """(tables, ks): the sum of squares on the first k − 1 axes, after some rounds of k-means from `labels`."""
    n = tables.shape[1]
    out, squares, least = np.empty((len(tables), len(ks))), np.empty(n), np.empty(n)
    for table in range(len(tables)):
        columns = tables[table].T.copy()
        for index in range(len(ks)):
            k, row = ks[index], labels[table, index]
            axes = min(k - 1, len(columns))
            for _ in range(_KMEANS_ROUNDS):
                sums, sizes = np.zeros((k, axes)), np.zeros(k)
                for i in range(n):
                    sizes[row[i]] += 1
                    for f in range(axes):
                        sums[row[i], f] += tables[table, i, f]
                least[:] = np.inf
                for cluster in range(k):
                    squares[:] = 0
                    for f in range(axes):
                        centre = sums[cluster, f] / max(sizes[cluster], 1)
                        for i in range(n):
                            squares[i] += (columns[f, i] - centre) ** 2
                    for i in range(n):
                        row[i] = cluster if squares[i] < least[i] else row[i]
                        least[i] = min(least[i], squares[i])
            out[table, index] = least.sum()
    return out
