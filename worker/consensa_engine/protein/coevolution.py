"""Coevolution scores of the column pairs of an alignment.

The couplings are the off-diagonal blocks of the negated inverse of the shrunk covariance of the one-hot alignment X.
By the Woodbury identity they are XᵀMX, up to a factor, for a matrix M of rows × rows. So the covariance itself,
of (21 × length)² entries, is never formed, and X's sparsity saves another factor of 21.
"""

from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Array, Floats, Singles
from consensa_engine.protein.profile import column_counts
from consensa_engine.protein.residues import GAP, PROPERTIES
from consensa_engine.runtime.jit import kernel, summing_kernel

_SAME = 0.8
"""Rows at least this identical share one weight."""
_SHRINKAGE = 4.5
"""Over the root of the effective rows, this is added to the covariance's diagonal."""
_STATES = GAP + 1


@dataclass(frozen=True)
class Coevolution:
    """Each score is standardised over the chain's pairs."""

    strengths: Singles
    """(length, length, 5): norms of the couplings, with the average product correction (Dunn et al. 2008)."""
    signed: Singles
    """(length, length, properties²): the couplings between physical properties, such as charge with charge."""
    gaps: Floats
    """The share of gaps in each column."""
    together: Singles
    """(length, length): the share of rows with a residue in both columns."""
    effective_rows: float


def coevolution(alignment: Array) -> Coevolution:
    """Score how each two columns of an alignment vary together.

    Parameters
    ----------
    alignment
        (rows, length) residue codes. Columns that never vary score 0.

    Returns
    -------
    Coevolution
    """
    rows, length = alignment.shape
    matches, weights = _weighted(alignment)
    effective = float(weights.sum())
    share = weights / weights.sum()
    shrinkage = _SHRINKAGE / np.sqrt(effective)
    direct = _mixing(matches, share, shrinkage)
    encoded = np.vstack([PROPERTIES, np.zeros(PROPERTIES.shape[1])]).astype(np.float32)[alignment]
    flat = encoded.reshape(rows, -1)
    count = PROPERTIES.shape[1]
    signed = (flat.T @ (direct @ flat)).reshape(length, count, length, count).transpose(0, 2, 1, 3)
    norms = [
        *_norms(alignment, direct),
        *_norms(alignment, _mixing(matches, share, 16 * shrinkage)),
        np.sqrt(np.square(signed).sum(axis=(2, 3))),
    ]
    present = (alignment != GAP).astype(np.float32)
    return Coevolution(
        strengths=_standardised(np.stack([_corrected(norm) for norm in norms], axis=2)),
        signed=_standardised(signed.reshape(length, length, -1)),
        gaps=column_counts(alignment, share)[:, GAP],
        together=(present.T * share.astype(np.float32)) @ present,
        effective_rows=effective,
    )


def effective_rows(alignment: Array) -> float:
    """The number of rows, where near copies count as one."""
    return float(_weighted(alignment)[1].sum())


def _weighted(alignment: Array) -> tuple[Singles, Floats]:
    """XXᵀ, and each row's weight."""
    matches = _matches(np.ascontiguousarray(alignment.T))
    return matches, 1 / (matches >= _SAME * alignment.shape[1]).sum(axis=1)


@kernel
def _matches(columns: Array) -> Singles:
    """For each two rows, the number of columns in which they agree."""
    rows = columns.shape[1]
    out = np.empty((rows, rows), np.float32)
    counts = np.empty(rows, np.uint16)
    for row in range(rows):
        counts[:] = 0
        for i in range(len(columns)):
            residue = columns[i, row]
            for other in range(row + 1):
                counts[other] += columns[i, other] == residue
        for other in range(row + 1):
            out[row, other] = out[other, row] = counts[other]
    return out


def _mixing(matches: Singles, share: Floats, shrinkage: float) -> Singles:
    """M, from XXᵀ and row weights that sum to 1. The last step folds the centring of X into M."""
    means = matches @ share
    roots = np.sqrt(share)
    gram = matches - means
    gram -= (means - means @ share)[:, np.newaxis]
    gram *= np.outer(roots, roots)
    gram[np.diag_indices_from(gram)] += shrinkage
    _invert(gram)
    gram *= np.outer(roots, roots)
    gram -= np.outer(share, share / shrinkage)
    return gram.astype(np.float32)


def _invert(matrix: Floats) -> None:
    """A positive definite matrix, in place, by Schur complements.

    NumPy's inverse takes nearly three times as long, and SciPy's by Cholesky holds the GIL.
    """
    if len(matrix) <= 64:
        matrix[:] = np.linalg.inv(matrix)
        return
    half = len(matrix) // 2
    first = matrix[:half, :half]
    across = matrix[:half, half:]
    second = matrix[half:, half:]
    _invert(first)
    solved = first @ across
    second -= across.T @ solved
    _invert(second)
    across[:] = solved @ -second
    first -= across @ solved.T
    matrix[half:, :half] = across.T


def _norms(alignment: Array, mixing: Singles) -> list[Singles]:
    """Each block's Frobenius norm without the gap state: plain, and with rare residues scaled up."""
    length = alignment.shape[1]
    columns = np.ascontiguousarray(alignment.T)
    mixed = _times_one_hot(mixing, columns)
    states = alignment + _STATES * np.arange(length)
    diagonal = np.bincount(states.ravel(), np.take_along_axis(mixed, states, axis=1).ravel(), mixed.shape[1])
    scales = np.stack([np.ones_like(diagonal), 1 / (np.maximum(diagonal, 0) + diagonal.mean() + 1e-12)]).astype(
        np.float32
    )
    scales[:, GAP::_STATES] = 0
    out = np.zeros((2, length, length), np.float32)
    _squared_norms(columns, mixed, scales, out)
    return list(np.sqrt(out + out.transpose(0, 2, 1)))


@kernel
def _times_one_hot(mixing: Singles, columns: Array) -> Singles:
    """MX for a symmetric M: a state's column is the sum of the rows of M that have that state."""
    rows = len(mixing)
    out = np.empty((rows, len(columns) * _STATES), np.float32)
    sums = np.empty((_STATES, rows), np.float32)
    for i in range(len(columns)):
        sums[:] = 0
        for row in range(rows):
            state_sum = sums[columns[i, row]]
            for other in range(rows):
                state_sum[other] += mixing[row, other]
        for row in range(rows):
            block = out[row, i * _STATES :]
            for state in range(_STATES):
                block[state] = sums[state, row]
    return out


@summing_kernel
def _squared_norms(columns: Array, mixed: Singles, scales: Singles, out: Singles) -> None:
    """Fill the lower triangles of `out` from the blocks of Xᵀ·`mixed`, one row of blocks at a time."""
    coupling = np.empty(mixed.shape[1], np.float32)
    plain, scaled = np.empty_like(coupling), np.empty_like(coupling)
    for i in range(len(columns)):
        width = i * _STATES
        plain[:width] = scaled[:width] = 0
        for residue in range(GAP):
            coupling[:width] = 0
            for row in range(len(mixed)):
                if columns[i, row] == residue:
                    for state in range(width):
                        coupling[state] += mixed[row, state]
            scale = scales[1, width + residue]
            for state in range(width):
                plain[state] += coupling[state] ** 2
                scaled[state] += coupling[state] ** 2 * scale
        for state in range(width):
            out[0, i, state // _STATES] += plain[state] * scales[0, state]
            out[1, i, state // _STATES] += scaled[state] * scales[1, state]


def _corrected(norms: Array) -> Array:
    """With the average product correction, and without the diagonal."""
    norms = norms * ~np.eye(len(norms), dtype=bool)
    means = norms.mean(axis=0)
    return np.asarray(norms - np.outer(means, means) / (means.mean() + 1e-12))


def _standardised(scores: Array) -> Singles:
    """Over their root mean square among pairs at least 3 apart. The floor keeps rounding error from counting."""
    distant = scores[np.triu_indices(len(scores), 3)]
    return np.asarray(scores / (np.sqrt(np.square(distant).mean(axis=0)) + 1e-5), np.float32)
