"""Sequence profiles, on the scale of a PSI-BLAST PSSM."""

import numpy as np

from consensa_engine.arrays import Array, Floats, Singles
from consensa_engine.protein.chain import Chain
from consensa_engine.protein.residues import BACKGROUND, BLOSUM62, GAP, encode

_PSEUDOCOUNTS = 5.0


def probabilities(profile: Array) -> Floats:
    """Log-odds in half bits, (length, 20), as rows that sum to 1."""
    odds = BACKGROUND * np.exp2(profile / 2)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def log_odds(counts: Array) -> Singles:
    """Residue counts, (length, 20), as a profile, with BLOSUM62 pseudocounts (Altschul et al. 1997).

    A position without counts scores 0 throughout.
    """
    counts = counts + 1e-6 * BACKGROUND
    total = counts.sum(axis=1, keepdims=True)
    expected = counts / total @ probabilities(BLOSUM62)
    frequencies = (counts + _PSEUDOCOUNTS * expected) / (total + _PSEUDOCOUNTS)
    return np.asarray(2 * np.log2(frequencies / BACKGROUND), np.float32)


def column_counts(alignment: Array, weights: Array) -> Floats:
    """(length, 21): the weight of each residue, and of gaps, in each column."""
    return np.stack([np.bincount(column, weights, GAP + 1) for column in alignment.T]).astype(np.float64)


def alignment_profile(alignment: Array) -> Singles:
    """The profile of an alignment, with position-based sequence weights (Henikoff and Henikoff 1994).

    As in PSI-BLAST, the evidence in a column is the mean number of different residues, however many rows there are.
    """
    counts = column_counts(alignment, np.ones(len(alignment)))
    n_states = (counts > 0).sum(axis=1)
    weights = (1 / (n_states * counts[np.arange(len(counts)), alignment])).sum(axis=1)
    weighted = column_counts(alignment, weights)[:, :GAP]
    evidence = np.minimum(3 * n_states.mean(), counts[:, :GAP].sum(axis=1)) / np.maximum(weighted.sum(axis=1), 1e-12)
    return log_odds(weighted * evidence[:, np.newaxis])


def profile_of(chain: Chain) -> Singles:
    """The chain's own profile; failing that, its alignment's; failing that, its sequence's."""
    if chain.profile is not None:
        return chain.profile
    return alignment_profile(encode(chain.sequence)[np.newaxis] if chain.alignment is None else chain.alignment)
