"""What a grid reads and keeps. Every cut and figure is derived from these."""

from dataclasses import dataclass

import numpy as np

from consensa.schemas.genes import turned_by_format
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.storage import Storage
from consensa_engine.arrays import Floats, Ints
from consensa_engine.cluster.hierarchical import cut_tree

STORED = "trees"
"""The artifact's name."""


@dataclass(frozen=True)
class Stored:
    trees: dict[str, Floats]
    """SciPy linkage matrices, by `tree_name`."""


def gene_table(storage: Storage, dataset: str) -> Table:
    """The dataset with its genes as items, also where its format had made the samples the items."""
    table = storage.data(dataset, Table)
    if turned_by_format(storage.dataset(dataset)):
        return Table(table.features, table.ids, np.ascontiguousarray(table.values.T))
    return table


def tree_name(metric: str, linkage: str) -> str:
    return f"{metric}_{linkage}"


def clusters_at(tree: Floats, k: int) -> Ints:
    """The tree's k clusters, numbered `by_size`."""
    return by_size(cut_tree(tree, [k])[0])


def by_size(labels: Ints) -> Ints:
    """Numbered from 1 by falling size, then by first item."""
    _, first, inverse, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    return np.argsort(np.lexsort((first, -sizes)))[inverse] + 1
