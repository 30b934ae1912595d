"""Evidence accumulation (Fred and Jain 2005): average linkage on 1 − co-association."""

import numpy as np

from consensa_engine.arrays import Ints
from consensa_engine.cluster.hierarchical import build_tree, cut_tree
from consensa_engine.consensus.votes import Votes
from consensa_engine.distances.matrix import Distances
from consensa_engine.ensemble.members import Members, signatures


def eac(members: Members, k: int) -> Ints:
    """Exactly k clusters, of any sizes. A pair that no member labels both of is 1 apart.

    Items with the same labels throughout would merge first, so they enter the matrix as one row with a weight.
    """
    patterns = signatures(members.cells)
    lacking = k - patterns.max() - 1
    if lacking > 0:  # With fewer patterns than clusters, some repeats must stand alone.
        repeats = np.setdiff1d(np.arange(len(patterns)), np.unique(patterns, return_index=True)[1])
        patterns[repeats[:lacking]] = np.arange(k - lacking, k)
    _, first, copies = np.unique(patterns, return_index=True, return_counts=True)
    labels = np.array([members.labels(member)[first] + 1 for member in range(len(members))])
    most = int(labels.max())
    matrix = np.empty((len(first), len(first)), np.float32)
    Votes.of(labels.astype(np.uint16 if most < 2**16 else np.uint32), most).disagreement(matrix)
    clusters: Ints = cut_tree(build_tree(Distances(matrix), "average", copies), [k])[0][patterns]
    return clusters
