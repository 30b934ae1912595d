"""Finding a cloud's leading axes."""

import numpy as np

from consensa_engine.arrays import Array, Floats
from consensa_engine.runtime.jit import kernel

AXES = 10
_MOST_DISCRETE = 64


def leading(products: Floats, rng: np.random.Generator) -> tuple[Floats, float]:
    """Coordinates from centred inner products, and the most negative eigenvalue's size against the largest.

    Subspace iteration (Halko, Martinsson and Tropp 2011) is enough: any nearly leading axes serve the test.
    """
    n = len(products)
    basis = rng.standard_normal((n, min(n, 2 * AXES)))
    for _ in range(3):
        basis = np.linalg.qr(products @ (products @ basis))[0]
    image = products @ basis
    values, vectors = np.linalg.eigh(basis.T @ image)
    kept = np.flatnonzero(values > 1e-6 * values[-1])[::-1][: min(AXES, max(n // 3, 1))]
    return upright(image @ vectors[:, kept] / np.sqrt(values[kept])), float(-values[0] / values[-1])


def above_noise(products: Floats, points: Floats, n_features: int) -> int:
    """How many of the leading axes are wider than independent noise in the remaining ones should be.

    The mark is the upper edge of Marchenko and Pastur's law, which an axis of noise passes now and then. The answer
    is `AXES` if no axis passes it, and in a table too narrow to show its noise.
    """
    few, many = sorted((len(points) - 1, n_features))
    if few <= AXES:
        return AXES
    values = (points * (products @ points)).sum(axis=0) / np.square(points).sum(axis=0)
    taken = np.arange(len(values))
    noise = (np.trace(products) - np.cumsum(values) + values) / (few - taken)
    return int(np.argmin(values > noise * (1 + np.sqrt((few - taken) / (many - taken))) ** 2)) or AXES


def upright(points: Floats) -> Floats:
    """Centred, turned to its principal axes, and with unit variance along the first."""
    points = points - points.mean(axis=0)
    values, vectors = np.linalg.eigh(points.T @ points)
    return np.asarray(points @ vectors[:, ::-1] * np.sqrt(len(points) / values[-1]))


def dequantised(points: Floats, rows: Floats, rng: np.random.Generator, measured: Array | None = None) -> Floats:
    """The points as if each feature were spread evenly over the step between its values.

    Without this the steps of counts, scores and bits would pass for gaps between clusters. Only features that
    weigh heavily in an axis can show their steps. `rows` is centred; `measured` has the steps, if they do not.
    """
    loadings = rows.T @ points
    loadings /= np.maximum(np.linalg.norm(loadings, axis=0), 1e-300)
    loadings *= points.std(axis=0) / np.maximum((rows @ loadings).std(axis=0), 1e-300)
    heavy = np.argsort(np.abs(loadings).max(axis=1))[-_MOST_DISCRETE:]
    columns = (rows if measured is None else measured)[:, heavy].T
    steps = np.empty(columns.shape)
    _steps(np.ascontiguousarray(columns), np.argsort(columns, axis=1), steps)
    steps *= (rng.random(steps.shape) - 0.5) * np.ptp(rows[:, heavy], axis=0)[:, np.newaxis]
    return upright(points + steps.T @ loadings[heavy])


@kernel
def _steps(columns: Floats, order: Array, out: Floats) -> None:
    """For a value that repeats, the gap to the nearest other value as a share of the range; else 0."""
    n = columns.shape[1]
    for f in range(len(columns)):
        values, first = columns[f][order[f]], 0
        for stop in range(1, n + 1):
            if stop == n or values[stop] != values[first]:
                below = values[first] - values[first - 1] if first else np.inf
                above = values[stop] - values[first] if stop < n else np.inf
                step = min(below, above) / (values[-1] - values[0]) if 1 < stop - first < n else 0.0
                for position in range(first, stop):
                    out[f, order[f, position]] = step
                first = stop
