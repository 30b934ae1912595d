"""A dataset's items as they are stored, and some of them."""

from dataclasses import replace
from typing import Any, TypeVar, cast

import numpy as np

from consensa_analysis.data.molecules import Molecules
from consensa_analysis.data.sparse_table import SparseTable
from consensa_analysis.data.table import Limit, Table
from consensa_analysis.jobs.storage import Storage
from consensa_engine.arrays import Ints
from consensa_engine.sparse.parts import sparse_part

ItemData = Table | SparseTable | Molecules
ItemsT = TypeVar("ItemsT", bound=ItemData)


def items_in(storage: Storage, dataset: str) -> Table | Molecules:
    """A table, distances, annotations or molecules. A sparse table is made dense only if its `values` are read."""
    is_molecules = storage.dataset(dataset).type == "molecules"
    return storage.data(dataset, Molecules) if is_molecules else storage.data(dataset, Table)


def some_items(data: ItemsT, rows: Ints) -> ItemsT:
    """These rows, which ascend, with all that the dataset knows of them."""
    positions = rows.tolist()
    part: dict[str, Any] = {
        "ids": [data.ids[row] for row in positions],
        "annotations": {name: [cells[row] for row in positions] for name, cells in data.annotations.items()},
    }
    if isinstance(data, Molecules):
        part["smiles"] = data.smiles and [data.smiles[row] for row in positions]
        part["words"] = data.words[rows]
        part["duplicate_of"] = _duplicates_among(data.duplicate_of, rows)
    elif isinstance(data, SparseTable):
        part["rows"] = sparse_part(data.rows, rows)
    else:
        part["values"] = data.values[rows]
        part["limits"] = [_limit_among(limit, rows) for limit in data.limits]
    return cast(ItemsT, replace(cast(Any, data), **part))


def as_annotations(table: Table, names: set[str]) -> Table:
    """The table with these features among its annotations instead."""

    def part(is_named: bool) -> Table:
        columns = [column for column, name in enumerate(table.features) if (name in names) == is_named]
        features = [table.features[column] for column in columns]
        return replace(table, features=features, values=table.values.take(columns, axis=1))

    limits = [limit for limit in table.limits if limit.feature not in names]
    return replace(part(False), annotations=table.annotations | part(True).features_as_text(), limits=limits)


def _duplicates_among(duplicate_of: Ints, rows: Ints) -> Ints:
    """The first record of a structure may have been left out, and then the next one is the first."""
    structures = np.where(duplicate_of[rows] < 0, rows, duplicate_of[rows])
    _, firsts, positions = np.unique(structures, return_index=True, return_inverse=True)
    return np.where(firsts[positions] == np.arange(len(rows)), -1, firsts[positions])


def _limit_among(limit: Limit, rows: Ints) -> Limit:
    stays = np.isin(limit.items, rows)
    return replace(limit, items=np.searchsorted(rows, limit.items[stays]), weights=limit.weights[stays])
