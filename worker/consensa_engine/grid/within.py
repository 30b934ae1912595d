"""The distance within clusters: each cluster's mean distance to its centroid, averaged over the clusters."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.cluster.leaves import leaf_spans
from consensa_engine.distances.embedding import CORRELATIONS, NORMS, on_sphere
from consensa_engine.distances.matrix import TILE, tiles


def within_cuts(points: Floats, metric: str, tree: Floats, ks: Sequence[int]) -> Floats:
    """At each of the ascending `ks`. Every cluster is a branch, which is measured once for all its cuts."""
    spans = leaf_spans(tree)
    top = slice(-1, -ks[-1], -1)
    starts = np.concatenate([spans.starts[top], spans.middles[top]])
    stops = np.concatenate([spans.middles[top], spans.stops[top]])
    # A branch is a cluster from the k at which it splits off until the k at which it splits.
    first = np.tile(np.arange(2, ks[-1] + 1), 2)
    splits_at = {span: k for k, span in enumerate(zip(spans.starts[top], spans.stops[top], strict=True), 2)}
    end = np.array([splits_at.get(span, ks[-1] + 1) for span in zip(starts, stops, strict=True)])
    radii = _radii(points[spans.order], metric, starts, stops)
    return np.array([radii[(first <= k) & (k < end)].mean() for k in ks])


def within_partition(points: Floats, metric: str, labels: Ints) -> float:
    """For any labels from 0."""
    sizes = np.unique(labels, return_counts=True)[1]
    return float(_radii(points[np.argsort(labels)], metric, sizes.cumsum() - sizes, sizes.cumsum()).mean())


def _radii(rows: Floats, metric: str, starts: Ints, stops: Ints) -> Floats:
    """Each run of rows' mean distance to its centroid: 0 for a single row, NaN for jaccard and hamming.

    Under a correlation, the centroid is the mean of the standardised rows.
    """
    sizes = stops - starts
    if metric in CORRELATIONS:
        lengths = np.linalg.norm(_centroids(on_sphere(rows, metric), starts, stops), axis=1)
        return np.where(lengths < 1 - 1e-12, 1 - lengths, 0)
    if metric not in NORMS:
        return np.full(len(sizes), np.nan)
    centroids = _centroids(rows, starts, stops)
    totals = np.zeros(len(sizes))
    for left in range(0, len(rows), TILE):
        block = rows[left : left + TILE]
        positions = np.arange(left, min(left + TILE, len(rows)))
        overlapping = np.flatnonzero((starts <= positions[-1]) & (stops > left) & (sizes > 1))
        if len(overlapping):
            source = tiles(np.vstack([centroids[overlapping], block]), metric)
            tile = np.empty((len(overlapping), len(block)), np.float32)
            source.fill(0, len(overlapping), tile)
            inside = (starts[overlapping, np.newaxis] <= positions) & (positions < stops[overlapping, np.newaxis])
            totals[overlapping] += (tile * inside).sum(axis=1, dtype=np.float64) * source.unit
    return np.where(totals > 1e-12 * sizes * np.abs(centroids).max(axis=1), totals / sizes, 0)


def _centroids(rows: Floats, starts: Ints, stops: Ints) -> Floats:
    edges = np.union1d(starts, stops)
    pieces = np.array([rows[start:stop].sum(axis=0) for start, stop in pairwise(edges)])
    runs = zip(np.searchsorted(edges, starts), np.searchsorted(edges, stops), strict=True)
    sums = np.array([pieces[start:stop].sum(axis=0) for start, stop in runs])
    return np.asarray(sums / (stops - starts)[:, np.newaxis])
