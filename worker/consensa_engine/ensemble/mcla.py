"""The meta-clustering algorithm (Strehl and Ghosh 2002)."""

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.ensemble.ballots import elect
from consensa_engine.ensemble.members import FEW_CLUSTERS, Members
from consensa_engine.ensemble.metis import partition_loosely
from consensa_engine.ensemble.rows import Rows


def mcla(members: Members, k: int, seed: int) -> tuple[Ints, Floats]:
    """Labels, and each item's association with its group as a share of that with all groups.

    METIS divides the members' clusters into k groups by their Jaccard similarity, and an item goes to the group
    with the largest share of clusters that hold it. A group that wins no item is dropped.
    """
    groups = cluster_groups(members, k, seed)
    return elect(members, Rows(np.arange(len(groups) + 1), groups, 1 / np.bincount(groups)[groups]))


def cluster_groups(members: Members, k: int, seed: int) -> Ints:
    """Among many clusters, links with a Jaccard similarity under 0.02 are left out, so the graph stays sparse."""
    least = 0 if members.n_clusters <= FEW_CLUSTERS else 0.02
    links = []
    for first, shared in zip(members.first[:-1], members.shared(), strict=True):
        a = first + shared.rows
        b = shared.columns
        jaccard = shared.values / (members.sizes[a] + members.sizes[b] - shared.values)
        kept = (a != b) & (jaccard >= least)
        links.append(Rows.of(a[kept] - first, b[kept], np.ceil(10_000 * jaccard[kept]), len(shared)))
    return partition_loosely(Rows.stack(links), k, seed)
