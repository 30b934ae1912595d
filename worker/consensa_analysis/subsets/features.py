"""Finding the features of a list in a table."""

from typing import Any

import numpy as np

from consensa.errors import InvalidInput
from consensa.schemas.subsets import Subset, item_datasets
from consensa.spec import Spec
from consensa.wording import listing
from consensa_analysis.data.gene_sets import GeneSets, gene_key, keys_of
from consensa_analysis.data.sparse_table import SparseTable
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.storage import Storage
from consensa_engine.arrays import Ints


def listed_names(storage: Storage, spec: Subset) -> list[str]:
    """Those of `features`, then those of `feature_list`, each once."""
    from_file = storage.data(spec.feature_list, GeneSets).genes if spec.feature_list else []
    return list(dict.fromkeys([*spec.features, *from_file]))


def listed_features(storage: Storage, spec: Spec[Any], table: Table | SparseTable) -> Ints | None:
    """The positions of the table's features that the spec lists. None without a list, and for a view that has none."""
    if not (isinstance(spec, Subset) and spec.takes_some_features):
        return None
    names = listed_names(storage, spec)
    positions = np.array(sorted(set().union(*_positions(names, table))), np.int64)
    if len(positions) and isinstance(table, Table):
        gaps = np.isnan(table.values[:, positions])
        drops = dict(spec)["preprocess"].impute == "drop"
        if (gaps.any(axis=0) if drops else gaps.all(axis=0)).all():
            raise InvalidInput("missing_values", f"Missing values leave none of the listed features: {listing(names)}.")
    return positions if len(positions) else None


def absent_names(storage: Storage, spec: Subset) -> list[str]:
    """The listed names that no feature of the job's tables has. Raises `InvalidInput` if that is all of them."""
    names = listed_names(storage, spec)
    tables = [storage.data(dataset, Table) for dataset in item_datasets(dict(spec))]
    by_table = [_positions(names, table) for table in tables]
    absent = [name for name, *positions in zip(names, *by_table, strict=True) if not any(positions)]
    if len(absent) == len(names):
        raise InvalidInput(
            "unknown_features",
            f"The table has none of the listed features: {listing(names)}. Its own are {listing(tables[0].features)}.",
            features=names[:100],
        )
    return absent


def _positions(names: list[str], table: Table | SparseTable) -> list[list[int]]:
    """For each name, the feature with just that id; or else all that have it as id or gene name, in any case."""
    exact = {feature: [position] for position, feature in enumerate(table.features)}
    by_key: dict[str, list[int]] = {}
    for position, feature in enumerate(table.features):
        for key in keys_of(feature, table.gene_names.get(feature)):
            by_key.setdefault(key, []).append(position)
    return [exact.get(name) or by_key.get(gene_key(name), []) for name in names]
