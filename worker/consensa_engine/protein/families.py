"""Which chains are related, and folds that keep relatives together."""

from collections.abc import Sequence

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints
from consensa_engine.protein.chain import Chain
from consensa_engine.protein.profile import profile_of
from consensa_engine.protein.residues import encode
from consensa_engine.runtime.jit import kernel
from consensa_engine.runtime.threads import parallel_map

_OPEN, _EXTEND = 12, 1
_LAMBDA, _K, _UNGAPPED_LAMBDA = 0.267, 0.041, 0.3176
"""BLAST's gap costs for scores in half bits, and their Karlin-Altschul constants."""
_RELATED = 0.001
"""The E-value below which two chains count as related."""


def expectations(chain: Chain, sequences: Sequence[str]) -> Floats:
    """The E-value of the best local alignment of the chain's profile with each sequence, in a search of all.

    Lambda shrinks where a sequence's composition suits the profile (Schäffer et al. 2001), or two proteins rich
    in cysteine would pass for relatives.
    """
    scores = np.pad(np.rint(profile_of(chain)), ((0, 0), (0, 1)), constant_values=-1).T.astype(np.int32, order="C")
    codes = [encode(sequence) for sequence in sequences]
    factors = np.linspace(0.02, 1, 50)
    compositions = np.array(
        [np.bincount(sequence_codes, minlength=len(scores)) / len(sequence_codes) for sequence_codes in codes]
    )
    moments = np.exp(np.multiply.outer(scores, _UNGAPPED_LAMBDA * factors)).mean(axis=1)
    lambdas = _LAMBDA * np.where(compositions @ moments <= 1, factors, 0).max(axis=1)
    best = np.array([local_score(scores, sequence_codes) for sequence_codes in codes])
    return np.asarray(_K * len(chain) * sum(map(len, sequences)) * np.exp(-lambdas * best))


def relatives(chain: Chain, sequences: Sequence[str]) -> Ints:
    """The places in `sequences` of the chain's relatives, the closest first."""
    e_values = np.where([sequence == chain.sequence for sequence in sequences], 0, expectations(chain, sequences))
    return np.argsort(e_values, kind="stable")[: np.count_nonzero(e_values < _RELATED)]


@kernel
def local_score(scores: Array, sequence: Array) -> int:
    """Smith-Waterman with affine gaps; `scores` is (21, profile length)."""
    length = scores.shape[1]
    above = np.zeros(length, np.int32)
    gapped = np.zeros(length, np.int32)
    best = 0
    for residue in sequence:
        diagonal = left = across = 0
        for position in range(length):
            down = max(gapped[position] - _EXTEND, above[position] - _OPEN)
            # A gap opens from a cell that no such gap reached, which keeps the chain of dependence short.
            across = max(across - _EXTEND, left - _OPEN)
            left = max(diagonal + scores[residue, position], down, 0)
            diagonal = above[position]
            above[position] = max(left, across)
            gapped[position] = down
            best = max(best, left)
    return best


def families(chains: Sequence[Chain]) -> Ints:
    """Group related chains.

    A chain joins its stated family and all its relatives, and so on through theirs. Stated families can thus
    merge, but never split.

    Parameters
    ----------
    chains
        With their profiles.

    Returns
    -------
    Ints
        Each chain's family, numbered from 0 in order of appearance.
    """
    labels = np.arange(len(chains))
    sequences = [chain.sequence for chain in chains]
    first_of_family = dict[str, int]()
    related = parallel_map(lambda chain: relatives(chain, sequences), chains)
    for place, (chain, others) in enumerate(zip(chains, related, strict=True)):
        stated = first_of_family.setdefault(chain.family, place) if chain.family else place
        joined = labels[[place, *others, stated]]
        labels[np.isin(labels, joined)] = joined.min()
    return np.unique(labels, return_inverse=True)[1]


def family_folds(family: Ints, count: int, seed: int) -> Ints:
    """Each chain's fold, of at most `count`. The largest family goes first, each to the fold with fewest chains."""
    _, family, sizes = np.unique(family, return_inverse=True, return_counts=True)
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    fold_of = np.empty(len(sizes), np.int64)
    filled = np.zeros(count)
    for chosen in shuffled[np.argsort(-sizes[shuffled], kind="stable")]:
        fold_of[chosen] = filled.argmin()
        filled[fold_of[chosen]] += sizes[chosen]
    return fold_of[family]
