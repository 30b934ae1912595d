"""The leading eigenvectors of a normalised graph, by subspace iteration with Zhou and Saad's (2007) Chebyshev filter.

A graph in several pieces repeats its largest eigenvalue. A block of vectors finds every copy; Lanczos may not.
`benchmarks/handwritten.py` times it against SciPy's solvers.
"""

import math
from typing import Any

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints
from consensa_engine.runtime.jit import kernel, summing_kernel

_TOLERANCE, _MOST_ROUNDS = 1e-6, 200
_IN_CACHE = 4000
"""A larger graph is renumbered, so that neighbours lie near each other in memory."""


def leading_eigenvectors(graph: Any, count: int, rng: np.random.Generator) -> Floats:
    """(items, count), by falling eigenvalue, of a symmetric SciPy CSR matrix whose eigenvalues lie within ±1."""
    n = graph.shape[0]
    order = None
    if n > _IN_CACHE:
        from scipy.sparse.csgraph import reverse_cuthill_mckee

        order = reverse_cuthill_mckee(graph, symmetric_mode=True)
        graph = graph[order][:, order]
    start = rng.standard_normal((n, block_width(count)))
    starts, columns = graph.indptr.astype(np.int64), graph.indices.astype(np.int32)
    vectors = eigenpairs(starts, columns, graph.data, start, count, 0.0, _TOLERANCE)[1][:, :count]
    return vectors if order is None else vectors[np.argsort(order)]


def block_width(count: int) -> int:
    """How many vectors to iterate for `count` of them. Spare ones speed convergence; eights vectorise."""
    return math.ceil((count + max(4, count // 4)) / 8) * 8


@kernel
def eigenpairs(
    starts: Ints, columns: Array, weights: Floats, block: Floats, count: int, cut: float, tolerance: float
) -> tuple[Floats, Floats]:
    """The leading eigenvalues, falling, and their vectors as columns, of a matrix in compressed rows.

    `block` is the first guess at the vectors, and `cut` at the last eigenvalue. The first `count` pairs are within
    `tolerance`; as many are returned as `block` has columns, or as there are.
    """
    n, width = block.shape
    if n <= 3 * width:
        eigenvalues, vectors = np.linalg.eigh(_filter(starts, columns, weights, np.eye(n), 1.0, 1))
        return eigenvalues[::-1][:width].copy(), vectors[:, ::-1][:, :width].copy()
    eigenvalues = np.zeros(width)
    # How far the eigenvalue 1 outgrows those below the cut in a round. Cholesky still resolves 10⁴.
    growth = min(10 / tolerance, 1e4)
    for _ in range(_MOST_ROUNDS):
        cut = min(max(cut, -0.5), 1 - 1e-6)
        degree = int(min(max(np.arccosh(growth) / np.arccosh((3 - cut) / (1 + cut)), 2), 500))
        block = _filter(starts, columns, weights, block, cut, degree)
        basis = np.linalg.inv(np.linalg.cholesky(block.T @ block)).T
        image = _filter(starts, columns, weights, block, 1.0, 1)
        rising, rotation = np.linalg.eigh(basis.T @ (block.T @ image) @ basis)
        eigenvalues = rising[::-1].copy()
        rotation = basis @ rotation[:, ::-1].copy()
        block = block @ rotation
        cut = eigenvalues[-1]
        if _largest_residual(image @ rotation, block, eigenvalues[:count]) < tolerance:
            break
    return eigenvalues, block


@summing_kernel
def _largest_residual(image: Floats, vectors: Floats, eigenvalues: Floats) -> float:
    squares = np.zeros(len(eigenvalues))
    for i in range(len(vectors)):
        for f in range(len(eigenvalues)):
            squares[f] += (image[i, f] - eigenvalues[f] * vectors[i, f]) ** 2
    return float(np.sqrt(squares.max()))


@summing_kernel
def _filter(starts: Array, columns: Array, weights: Floats, block: Floats, cut: float, degree: int) -> Floats:
    """The block times the Chebyshev polynomial of the matrix that stays within ±1 from −1 to `cut`.

    At a cut of 1 and a degree of 1, that is the matrix itself.
    """
    middle = (cut - 1) / 2
    radius = (cut + 1) / 2
    width = block.shape[1]
    older = np.zeros(block.shape)
    newer = block.copy()
    for step in range(degree):
        gain = (2 if step else 1) / radius
        for i in range(len(block)):
            for f in range(width):
                older[i, f] = -gain * middle * newer[i, f] - older[i, f]
            for edge in range(starts[i], starts[i + 1]):
                weight = gain * weights[np.uint64(edge)]
                j = np.uint64(columns[np.uint64(edge)])
                for f in range(width):
                    older[i, f] += weight * newer[j, f]
        older, newer = newer, older
    return newer
