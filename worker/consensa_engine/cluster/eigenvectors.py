"""The leading eigenvectors of a normalised graph, by Chebyshev-filtered subspace iteration (Zhou and Saad 2007).

A graph in several pieces repeats its largest eigenvalue. A block of vectors finds every copy; Lanczos may not.
`benchmarks/handwritten.py` times it against SciPy's solvers.
"""

import math
from typing import Any

import numpy as np
from scipy.sparse.csgraph import reverse_cuthill_mckee

from consensa_engine.arrays import Array, Floats
from consensa_engine.runtime.jit import summing_kernel

_TOLERANCE, _MOST_ROUNDS = 1e-6, 200
_IN_CACHE = 4000
"""A larger graph is renumbered, so that neighbours lie near each other in memory."""


def leading_eigenvectors(graph: Any, count: int, rng: np.random.Generator) -> Floats:
    """(items, count), by falling eigenvalue, of a symmetric SciPy CSR matrix whose eigenvalues lie within ±1."""
    n = graph.shape[0]
    width = math.ceil((count + max(4, count // 4)) / 8) * 8  # Spare vectors speed convergence; eights vectorise.
    if n <= 5 * width:
        return np.asarray(np.linalg.eigh(graph.toarray())[1][:, : -count - 1 : -1])
    if n <= _IN_CACHE:
        return _iterate(graph, count, width, rng)
    order = reverse_cuthill_mckee(graph, symmetric_mode=True)
    return _iterate(graph[order][:, order], count, width, rng)[np.argsort(order)]


def _iterate(graph: Any, count: int, width: int, rng: np.random.Generator) -> Floats:
    block = rng.standard_normal((graph.shape[0], width))
    cut = 0.0
    for _ in range(_MOST_ROUNDS):
        # The degree at which the eigenvalue 1 outgrows those below the cut 10⁴-fold, which Cholesky still resolves.
        degree = int(np.clip(np.arccosh(1e4) / np.arccosh((3 - cut) / (1 + cut)), 2, 500))
        block = _filter(graph.indptr, graph.indices, graph.data, block, cut, degree)
        basis = np.linalg.inv(np.linalg.cholesky(block.T @ block)).T
        image = graph @ block
        eigenvalues, rotation = np.linalg.eigh(basis.T @ (block.T @ image) @ basis)
        eigenvalues = eigenvalues[::-1]
        rotation = basis @ rotation[:, ::-1]
        block = block @ rotation
        cut = float(np.clip(eigenvalues[-1], -0.9, 1 - 1e-6))
        residuals = image @ rotation[:, :count] - block[:, :count] * eigenvalues[:count]
        if np.vecdot(residuals.T, residuals.T).max() < _TOLERANCE**2:
            break
    return block[:, :count]


@summing_kernel
def _filter(starts: Array, columns: Array, weights: Floats, block: Floats, cut: float, degree: int) -> Floats:
    """The block times the Chebyshev polynomial of the matrix that stays within ±1 from −1 to `cut`."""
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
