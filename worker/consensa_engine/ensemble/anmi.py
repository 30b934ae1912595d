"""Average normalised mutual information (Strehl and Ghosh 2002): how well a partition sums up an ensemble."""

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.ensemble.members import Members
from consensa_engine.ensemble.rows import Rows


def anmi(members: Members, labels: Ints) -> float:
    """The mean NMI of `labels` to the members, each normalised by the geometric mean of the two entropies.

    A member is compared on the items that both label, and weighs as much as it has labels. Two partitions
    of one cluster each have an NMI of 1; such a partition and any other have 0.
    """
    return _mean_nmi(members, members.overlaps(labels))


def member_anmi(members: Members) -> Floats:
    """Each member's ANMI to the whole ensemble, itself included, so that it compares with a consensus's."""
    return np.array([_mean_nmi(members, tables) for tables in members.shared()])


def _mean_nmi(members: Members, tables: Rows) -> float:
    n_members = len(members)
    owners = members.owners[tables.columns]
    totals = np.bincount(owners, tables.values, n_members)

    def entropy(counts: Floats, owners: Ints) -> Floats:
        """For each member, that of the counts which it owns."""
        owners = owners[counts > 0]
        shares = counts[counts > 0] / totals[owners]
        return np.asarray(np.bincount(owners, -shares * np.log(shares), n_members), np.float64)

    row_sums = np.bincount(tables.rows * n_members + owners, tables.values, len(tables) * n_members).astype(np.float64)
    label_entropy = entropy(row_sums, np.arange(len(row_sums)) % n_members)
    column_sums = np.bincount(tables.columns, tables.values, members.n_clusters).astype(np.float64)
    member_entropy = entropy(column_sums, members.owners)
    mutual = label_entropy + member_entropy - entropy(tables.values, owners)
    scale = np.sqrt(label_entropy * member_entropy)
    both_one_cluster = (label_entropy == member_entropy) & (totals > 0)
    nmi = np.divide(mutual, scale, out=both_one_cluster.astype(np.float64), where=scale > 0)
    return float(np.average(np.clip(nmi, 0, 1), weights=np.bincount(members.owners, members.sizes, n_members)))
