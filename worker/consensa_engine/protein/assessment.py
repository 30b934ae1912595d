"""CASP's measure of a contact prediction, and the reliability of its probabilities."""

import numpy as np

from consensa_engine.arrays import Array, Floats
from consensa_engine.protein.chain import RANGES, Chain, range_of

_EDGES = np.array([0.01, 0.03, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9])


def top_precision(chain: Chain, scores: Array) -> Floats:
    """For each range, the share of contacts among the best floor(L/5) pairs. Only solved residues count, for L too.

    Parameters
    ----------
    chain
        With its structure.
    scores
        One for each of `chain.pairs()`. The earlier pair wins a tie.

    Returns
    -------
    Floats
        For each of `RANGES`; NaN for a range without pairs.
    """
    return _mean_of_best(chain, scores, chain.contacts(), chain.solved)


def expected_precision(chain: Chain, probabilities: Array) -> Floats:
    """What `top_precision` will be on average, if the probabilities are right and every residue is solved."""
    return _mean_of_best(chain, probabilities, probabilities, len(chain))


def _mean_of_best(chain: Chain, scores: Array, values: Array, length: int) -> Floats:
    """Pairs whose value is negative do not count."""
    first, second = chain.pairs()
    means = np.full(len(RANGES), np.nan)
    ranges = range_of(second - first)
    count = max(1, length // 5)
    for place in range(len(RANGES)):
        candidates = np.flatnonzero((ranges == place) & (values >= 0))
        if len(candidates):
            threshold = np.sort(scores[candidates])[-min(count, len(candidates))]
            candidates = candidates[scores[candidates] >= threshold]
            best = candidates[np.argsort(-scores[candidates], kind="stable")[:count]]
            means[place] = values[best].mean()
    return means


def reliability(probabilities: Array, contacts: Array) -> list[tuple[int, float, float]]:
    """For each band of probability that has pairs: their number, mean probability and share of contacts."""
    probabilities, contacts = probabilities[contacts >= 0], contacts[contacts >= 0]
    bands = np.digitize(probabilities, _EDGES)
    sums = zip(np.bincount(bands), np.bincount(bands, probabilities), np.bincount(bands, contacts), strict=True)
    return [
        (int(count), float(predicted / count), float(observed / count)) for count, predicted, observed in sums if count
    ]
