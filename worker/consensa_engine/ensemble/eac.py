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
    rows = signatures(members.cells)
    if (lacking := k - rows.max() - 1) > 0:
        repeats = np.setdiff1d(np.arange(len(rows)), np.unique(rows, return_index=True)[1])
        rows[repeats[:lacking]] = np.arange(k - lacking, k)
    _, first, copies = np.unique(rows, return_index=True, return_counts=True)
    labels = np.array([members.labels(member)[first] + 1 for member in range(len(members))])
    most, matrix = int(labels.max()), np.empty((len(first), len(first)), np.float32)
    Votes.of(labels.astype(np.uint16 if most < 2**16 else np.uint32), most).disagreement(matrix)
    found: Ints = cut_tree(build_tree(Distances(matrix), "average", copies), [k])[0][rows]
    return found
