"""A map of items in two dimensions: exact t-SNE of some of them, among which the others are then placed."""

import numpy as np

from consensa_engine.arrays import Floats, Ints, Singles
from consensa_engine.numeric.pca import principal_components
from consensa_engine.numeric.units import centred
from consensa_engine.runtime.jit import summing_kernel
from consensa_engine.runtime.threads import in_blocks

_MOST_DIMENSIONS = 50
_PERPLEXITY, _PLACING_PERPLEXITY = 30, 5
_EXAGGERATED_STEPS, _STEPS, _EXAGGERATION = 100, 400, 12


def tsne_map(points: Floats, anchors: Ints) -> Floats:
    """Coordinates on which near items stay near (van der Maaten and Hinton 2008). Nothing in it is random.

    Parameters
    ----------
    points
        (items, features), under the Euclidean distance.
    anchors
        The items that t-SNE lays out, two at least. Its time grows with the square of their number.

    Returns
    -------
    Floats
        (items, 2). The sizes of groups, and the distances between them, mean little.
    """
    rows = centred(points)[0]
    if rows.shape[1] > _MOST_DIMENSIONS:
        rows = principal_components(rows[anchors], _MOST_DIMENSIONS).project(rows)
    anchor_rows = rows[anchors]
    layout = _tsne(anchor_rows)
    places = np.vstack(in_blocks(lambda start, stop: _placed(rows[start:stop], anchor_rows, layout), len(rows), 1000))
    places[anchors] = layout
    return places


def _tsne(rows: Floats) -> Floats:
    """Gradient descent with momentum and gains, from the first two principal components."""
    n = len(rows)
    squares = _squared_distances(rows, rows)
    np.fill_diagonal(squares, np.inf)
    neighbours, shares = _neighbours(squares, min(_PERPLEXITY, (n - 1) / 3))
    affinities = np.zeros((n, n), np.float32)
    np.put_along_axis(affinities, neighbours, shares / (2 * n), axis=1)
    affinities = affinities + affinities.T
    start = np.pad(principal_components(rows, 2).project(rows), ((0, 0), (0, 1)))[:, :2]
    layout = np.ascontiguousarray(1e-4 * start.T / (start[:, 0].std() or 1), np.float32)
    velocity, gains = np.zeros_like(layout), np.ones_like(layout)
    for step in range(_STEPS):
        exaggeration, momentum = (_EXAGGERATION, 0.5) if step < _EXAGGERATED_STEPS else (1, 0.8)
        gradient = _gradient(affinities, layout, exaggeration)
        gains = np.where(gradient * velocity < 0, gains + 0.2, np.maximum(0.8 * gains, 0.01))
        velocity = momentum * velocity - n / exaggeration * gains * gradient
        layout += velocity
    return layout.T.astype(np.float64)


def _placed(rows: Floats, anchor_rows: Floats, layout: Floats) -> Floats:
    """Each at the weighted mean of its nearest anchors. Those that lie far off on the map count for little."""
    neighbours, shares = _neighbours(_squared_distances(rows, anchor_rows), min(_PLACING_PERPLEXITY, len(layout) / 3))
    around = layout[neighbours]
    places = around[np.arange(len(rows)), shares.argmax(axis=1)]
    for _ in range(2):
        weights = shares / (1 + np.square(around - places[:, np.newaxis]).sum(axis=2) / 25) ** 2
        places = (weights[:, :, np.newaxis] * around).sum(axis=1) / weights.sum(axis=1, keepdims=True)
    return np.asarray(places)


def _squared_distances(rows: Floats, others: Floats) -> Floats:
    return np.asarray(np.square(rows).sum(axis=1, keepdims=True) + np.square(others).sum(axis=1) - 2 * rows @ others.T)


def _neighbours(squares: Floats, perplexity: float) -> tuple[Ints, Floats]:
    """Each row's nearest columns, and Gaussian shares of them whose width is bisected to give this perplexity."""
    count = max(1, int(3 * perplexity))
    nearest = np.argpartition(squares, count - 1, axis=1)[:, :count]
    excess = np.take_along_axis(squares, nearest, axis=1)
    excess -= excess.min(axis=1, keepdims=True)
    excess /= np.maximum(excess.mean(axis=1, keepdims=True), 1e-300)
    log_precision = np.zeros((len(squares), 1))
    for halving in range(16):
        scaled = excess * np.exp(log_precision)
        weights = np.exp(-scaled)
        total = weights.sum(axis=1, keepdims=True)
        entropy = np.log(total) + (weights * scaled).sum(axis=1, keepdims=True) / total
        log_precision += np.where(entropy > np.log(perplexity), 8, -8) / 2**halving
    return nearest, weights / total


@summing_kernel
def _gradient(affinities: Singles, layout: Singles, exaggeration: float) -> Singles:
    """A quarter of the gradient of the Kullback-Leibler divergence. It and `layout` are (2, items)."""
    x, y = layout[0], layout[1]
    pulls, pushes = np.empty_like(layout), np.empty_like(layout)
    total = 0.0
    for i in range(len(x)):
        pull_x = pull_y = push_x = push_y = closeness_sum = np.float32(0)
        for j in range(len(x)):
            dx, dy = x[i] - x[j], y[i] - y[j]
            closeness = np.float32(1) / (np.float32(1) + dx * dx + dy * dy)
            pull, push = affinities[i, j] * closeness, closeness * closeness
            pull_x += pull * dx
            pull_y += pull * dy
            push_x += push * dx
            push_y += push * dy
            closeness_sum += closeness
        pulls[0, i], pulls[1, i], pushes[0, i], pushes[1, i] = pull_x, pull_y, push_x, push_y
        total += float(closeness_sum) - 1
    return np.float32(exaggeration) * pulls - pushes / np.float32(total)
