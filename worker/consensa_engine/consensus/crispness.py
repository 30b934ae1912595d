"""How near a consensus matrix is to one of zeros and ones, by the two measures that go with NMF."""

import numpy as np

from consensa_engine.cluster.hierarchical import build_tree
from consensa_engine.consensus.votes import Votes
from consensa_engine.distances.matrix import Distances
from consensa_engine.validity.cophenetic import cophenetic_correlation


def crispness(votes: Votes) -> tuple[float, float]:
    """The cophenetic correlation and the dispersion of a consensus. Both are 1 if all the runs agree.

    Returns
    -------
    cophenetic : float
        Between 1 − consensus and the heights of its average-linkage tree (Brunet et al. 2004).
    dispersion : float
        The mean of 4 (consensus − ½)² over the whole matrix (Kim and Park 2007).
    """
    disagreement = np.empty((len(votes), len(votes)), np.float32)
    votes.disagreement(disagreement)
    cophenetic = cophenetic_correlation(disagreement, build_tree(Distances(disagreement), "average"))
    disagreement -= 0.5
    return cophenetic, 4 * float(np.vecdot(disagreement, disagreement).sum(dtype=np.float64)) / disagreement.size
