"""The cumulative voting-based aggregation algorithm (Ayad and Kamel 2008; Saeed et al. 2012).

Member i is relabelled by W = (UᵀU)⁻¹UᵀU₀, which is its contingency table against the reference U₀ with the
rows scaled to 1. The consensus is the mean of the UW. Only the W are held, never an items × k matrix.
"""

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.cluster.hierarchical import build_tree, cut_tree
from consensa_engine.distances.matrix import Distances
from consensa_engine.ensemble.ballots import cumulative, elect
from consensa_engine.ensemble.members import Members
from consensa_engine.ensemble.rows import Rows


def cvaa(members: Members, k: int, reference: int, update: bool = False) -> tuple[Ints, Floats]:
    """Labels, and each one's share of the item's votes. A tie goes to the reference.

    With `update`, U₀ is the running mean over the members in their order, so the first one's votes replace the
    reference. There are never more clusters than the reference has. If it has more than k, they are first
    merged down to k.
    """
    labels = members.labels(reference)
    if labels.max() >= k:
        labels = _merged(members, labels, k)
    return elect(members, _updated(members, labels) if update else cumulative(members, labels), labels)


def _merged(members: Members, labels: Ints, k: int) -> Ints:
    """Average linkage on the mean co-association between the clusters of `labels`."""
    from scipy.sparse import csr_array

    tables = members.overlaps(labels)
    sizes = np.bincount(labels[labels >= 0])
    shares = csr_array((tables.values / sizes[tables.rows], tables.columns, tables.starts))
    distances = ((shares @ shares.T) / -len(members)).astype(np.float32).toarray()
    distances = np.maximum(1 + np.minimum(distances, distances.T), 0)
    np.fill_diagonal(distances, 0)
    groups = cut_tree(build_tree(Distances(distances), "average"), [k])[0]
    merged: Ints = np.append(groups, -1)[labels]  # A label of -1 stays.
    return merged


def _updated(members: Members, labels: Ints) -> Rows:
    """U₀ is the mean of the earlier members' UW, so UᵀU₀ follows from the tables against those members."""
    from scipy.sparse import csr_array, diags_array, vstack

    start = cumulative(members, labels)
    k = int(labels.max()) + 1
    fixed = csr_array((start.values, start.columns, start.starts), (members.n_clusters, k))
    blocks = [csr_array((count, k)) for count in np.diff(members.first)]
    voters = np.zeros(members.n_items)
    for member in range(len(members)):
        member_labels = members.labels(member)
        votes = fixed[members.first[member] : members.first[member + 1]]
        if voters.any():
            tables = members.overlaps(member_labels, np.minimum(voters, 1) / np.maximum(voters, 1))
            overlaps = csr_array((tables.values, tables.columns, tables.starts), (len(tables), members.n_clusters))
            votes = overlaps @ vstack(blocks, format="csr")
        totals = votes.sum(axis=1)
        blocks[member] = diags_array(1 / np.where(totals > 0, totals, 1)) @ votes
        voters += np.append(totals > 0, False)[member_labels]
    ballots = vstack(blocks, format="csr")
    return Rows(ballots.indptr.astype(np.int64), ballots.indices.astype(np.int64), ballots.data)
