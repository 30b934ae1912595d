"""Where each row of a class lies: its k-means cluster, its density, and its distance to the cluster's boundary."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from consensa_engine.arrays import Floats, Ints, Singles
from consensa_engine.cluster.method import Method
from consensa_engine.learn.network import FeatureRows
from consensa_engine.numeric.centres import cluster_means
from consensa_engine.numeric.ranks import ranks
from consensa_engine.runtime.threads import in_blocks
from consensa_engine.space import Space

_SAMPLE = 1200
"""The rows that k-means is fitted on; more if k is large."""
_REFERENCES = 32
"""The rows of each cluster that density is measured against."""
_BLOCK_CELLS = 2**18


@dataclass(frozen=True)
class Survey:
    """The arrays have one entry for each row."""

    k: int
    inertia: dict[int, float]
    """By k: the mean squared distance of the sampled rows to their centres."""
    clusters: Ints
    density: Singles
    """The mean of (1 + d²/inertia)⁻⁴ over the distances d to other rows of the cluster; 0 for a row alone."""
    distance: Singles
    """To the nearest plane midway between its own centre and another; 0 if there is one cluster."""

    @cached_property
    def members(self) -> list[Ints]:
        return [np.flatnonzero(self.clusters == cluster) for cluster in range(self.k)]

    @cached_property
    def percentiles(self) -> Floats:
        """(2, rows): density and distance, ranked from 0 to 1 within each cluster. Ties share their mean rank."""
        percentiles = np.empty((2, len(self.clusters)))
        for members in self.members:
            for out, values in zip(percentiles, (self.density, self.distance), strict=True):
                out[members] = (ranks(values[members]) - 0.5) / len(members)
        return percentiles


def survey(features: FeatureRows, rows: Ints, ks: Sequence[int], seed: int) -> Survey:
    """Cluster a sample of `rows` at the elbow among `ks`, then place every row, in time linear in their number."""
    rng = np.random.default_rng([seed, len(rows)])
    sample = rng.choice(len(rows), min(len(rows), max(_SAMPLE, 20 * max(ks))), replace=False)
    points = features(rows[sample])
    exact = points.astype(np.float64)
    labels, inertia = _clusters(exact, ks, seed)
    centres = cluster_means(exact, labels).astype(np.float32)
    width = float(np.square(points - centres[labels]).sum(axis=1).mean()) or 1.0
    chosen = [np.flatnonzero(labels == cluster)[:_REFERENCES] for cluster in range(len(centres))]
    references = [points[positions] for positions in chosen]

    def place(start: int, stop: int) -> tuple[Ints, Singles, Singles]:
        return _place(features(rows[start:stop]), centres, references, width)

    blocks = in_blocks(place, len(rows), max(64, _BLOCK_CELLS // max(points.shape[1], len(centres), _REFERENCES)))
    clusters, sums, distance = map(np.concatenate, zip(*blocks, strict=True))
    n_references = np.array([len(positions) for positions in chosen], np.float32)[clusters]
    for cluster, positions in enumerate(chosen):  # A reference's closeness of 1 to itself does not count.
        itself = sample[positions][clusters[sample[positions]] == cluster]
        sums[itself] -= 1
        n_references[itself] -= 1
    return Survey(len(centres), inertia, clusters, np.maximum(sums, 0) / np.maximum(n_references, 1), distance)


def _clusters(points: Floats, ks: Sequence[int], seed: int) -> tuple[Ints, dict[int, float]]:
    """No k is tried that exceeds the number of distinct points."""
    distinct = len({row.tobytes() for row in points + 0.0})
    tried = sorted({min(k, distinct) for k in ks} - {1})
    partitions = {1: np.zeros(len(points), np.int64)}
    if tried:
        partitions.update(zip(tried, Method("kmeans").partition(Space(points, "euclidean"), tried, seed), strict=True))
    total = float(np.vdot(points, points))
    inertia = {
        k: max(total - np.bincount(labels) @ np.square(cluster_means(points, labels)).sum(axis=1), 0) / len(points)
        for k, labels in partitions.items()
    }
    return partitions[elbow(inertia) if tried else 1], inertia


def elbow(inertia: dict[int, float]) -> int:
    """The k above 1 whose inertia lies farthest below the straight line from the first k to the last."""
    ks = np.array(list(inertia))
    values = np.array(list(inertia.values()))
    below_chord = np.interp(ks, ks[[0, -1]], values[[0, -1]]) - values
    return int(ks[1 + np.argmax(below_chord[1:])])


def _place(points: Singles, centres: Singles, references: list[Singles], width: float) -> tuple[Ints, Singles, Singles]:
    """Each point's cluster, its summed closeness to that cluster's references, and its distance to the boundary."""
    # Half the squared distance to each centre, less a term that is the same for all centres.
    halves = np.vecdot(centres, centres)[:, np.newaxis] / 2 - (points @ centres.T).T
    clusters = halves.argmin(axis=0)
    sums, distance = np.zeros((2, len(points)), np.float32)
    for cluster, cluster_references in enumerate(references):
        members = np.flatnonzero(clusters == cluster)
        centre_distances = np.linalg.norm(centres - centres[cluster], axis=1)
        if (other := centre_distances > 0).any():
            gaps = halves[:, members]
            distance[members] = ((gaps[other] - gaps[cluster]) / centre_distances[other, np.newaxis]).min(axis=0)
        sums[members] = _summed_closeness(points[members], cluster_references, width)
    return clusters, sums, distance


def _summed_closeness(points: Singles, references: Singles, width: float) -> Singles:
    """For each point, the sum of (1 + d²/width)⁻⁴ over the references, with d² from a matrix product."""
    terms = (references * (-2 / width)) @ points.T
    terms += np.vecdot(points, points) / width
    terms += (1 + np.vecdot(references, references) / width)[:, np.newaxis]
    np.reciprocal(np.maximum(terms, 1, out=terms), out=terms)
    terms *= terms
    return np.asarray(np.einsum("ij,ij->j", terms, terms))
