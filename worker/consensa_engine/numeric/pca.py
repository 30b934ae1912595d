"""Principal components."""

import inspect
from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Floats, Singles
from consensa_engine.numeric.units import centred


@dataclass(frozen=True)
class Components:
    """Principal components, which can place any points with the same features."""

    mean: Floats
    axes: Floats
    """(components, features). Each axis has its largest loading positive; one beyond the data's rank is 0."""
    explained: Floats
    """Each component's share of the variance. Axes that `with_rare_axes` adds after the components have none."""

    def project(self, points: Floats) -> Floats:
        """The points' scores, (items, components)."""
        return (points - self.mean) @ self.axes.T


def principal_components(points: Floats, count: int) -> Components:
    """The leading components, from the eigenvectors of the smaller of the two cross-product matrices.

    Parameters
    ----------
    points
        (items, features). They are centred, and not scaled.
    count
        The most components to keep.

    Returns
    -------
    Components

    Examples
    --------
    >>> components = principal_components(np.array([[0.0, 0.0], [3.0, 4.0], [6.0, 8.0]]), 1)
    >>> components.axes.round(6).tolist()
    [[0.6, 0.8]]
    """
    rows, _ = centred(points)
    if rows.shape[0] < rows.shape[1]:
        return components_of_products(rows @ rows.T, points.mean(axis=0), count, rows)
    return components_of_products(rows.T @ rows, points.mean(axis=0), count)


def components_of_products(products: Floats, mean: Floats, count: int, rows: Floats | None = None) -> Components:
    """From the cross-products of the centred features or, if the centred `rows` are given, from those of the items."""
    eigenvalues, vectors = _leading(products, count)
    within_rank = eigenvalues > 1e-13 * eigenvalues[0]
    axes = vectors.T
    if rows is not None:
        axes = axes @ rows / np.sqrt(np.where(within_rank, eigenvalues, 1))[:, np.newaxis]
    signs = np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)]) * within_rank
    return Components(mean, axes * signs[:, np.newaxis], eigenvalues * within_rank / (np.trace(products) or 1))


def principal_coordinates(matrix: Singles, count: int) -> tuple[Floats, Floats]:
    """Classical scaling: coordinates whose Euclidean distances come near to the given ones.

    Parameters
    ----------
    matrix
        (items, items) of distances.
    count
        The most axes to keep.

    Returns
    -------
    coordinates : Floats
        (items, count).
    shares : Floats
        Each axis's share of the spread.
    """
    products = double_centred(np.square(matrix, dtype=np.float64))
    products *= -0.5
    values, vectors = _leading(products, count)
    return vectors * np.sqrt(values), values / (np.trace(products) or 1)


def double_centred(squares: Floats) -> Floats:
    """In place, from squared distances to −2 times the inner products about the centre."""
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    return squares


def _leading(symmetric: Floats, count: int) -> tuple[Floats, Floats]:
    """The largest eigenvalues, falling and not below 0, and their eigenvectors as columns."""
    size = len(symmetric)
    if size > 500 and 20 * count < size and symmetric.any():
        from scipy.sparse.linalg import eigsh

        # On a matrix of low rank it draws further starts. From SciPy 1.17 those are unseeded without `rng`.
        rng = np.random.default_rng(0)
        seeded = {"rng": rng} if "rng" in inspect.signature(eigsh).parameters else {}
        values, vectors = eigsh(symmetric, count, which="LA", v0=rng.normal(size=size), **seeded)
    else:
        values, vectors = np.linalg.eigh(symmetric)
    return np.maximum(values[::-1][:count], 0), vectors[:, ::-1][:, :count]
