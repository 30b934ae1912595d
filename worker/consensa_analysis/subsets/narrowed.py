"""A storage in which some datasets lack some items, so that a kind's code works on a subset as on any dataset."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, cast

import numpy as np

from consensa.datasets import Dataset
from consensa.jobs import Job
from consensa.schemas.subsets import item_datasets
from consensa_analysis.annotations.join import Cells
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.data.sparse_table import SparseTable
from consensa_analysis.data.table import Limit, Table
from consensa_analysis.jobs.context import Context
from consensa_analysis.jobs.storage import Storage
from consensa_analysis.subsets.overlay import ItemData, Overlay, redescribed
from consensa_analysis.subsets.set_aside import set_aside
from consensa_engine.arrays import Ints
from consensa_engine.sparse.parts import sparse_part

T = TypeVar("T")


@dataclass
class Narrowed(Overlay):
    """The `datasets` lack the items that are not `kept`. All else is as in `storage`."""

    datasets: Collection[str]
    """Those that hold the items, and those that describe them."""
    ids: list[str]
    """Of all the items, in their order."""
    kept: Collection[str]
    _data: dict[str, Any] = field(default_factory=dict)
    _described: dict[str, Dataset] = field(default_factory=dict)

    def dataset(self, id: str) -> Dataset:
        if id not in self.datasets:
            return self.storage.dataset(id)
        if id not in self._described:
            self._described[id] = redescribed(self.storage.dataset(id), items_in(self, id, self.storage))
        return self._described[id]

    def data(self, dataset: str, cls: type[T]) -> T:
        if dataset not in self.datasets:
            return self.storage.data(dataset, cls)
        if dataset not in self._data:
            about, data = self.storage.dataset(dataset), items_in(self.storage, dataset)
            ids = self.ids if about.facts.counts.get("by_position") else data.ids
            left_out = set(self.ids).difference(self.kept)  # A row that names no item stays, to be reported.
            rows = np.flatnonzero([id not in left_out for id in ids])
            self._data[dataset] = _rows_of(data, rows, square=about.type == "distances")
        part = self._data[dataset]
        return cast(T, part.as_table() if cls is Table and isinstance(part, SparseTable) else part)


def items_in(storage: Storage, dataset: str, catalogue: Storage | None = None) -> ItemData:
    """A dataset in its stored form. Its type is looked up in the `catalogue`, by default the same storage."""
    about = (catalogue or storage).dataset(dataset)
    if about.is_sparse:
        return storage.data(dataset, SparseTable)
    return storage.data(dataset, Molecules) if about.type == "molecules" else storage.data(dataset, Table)


def all_ids(storage: Storage, fields: dict[str, Any]) -> list[str]:
    """The items of the job with these parameters, before any subset is taken."""
    return list(dict.fromkeys(id for dataset in item_datasets(fields) for id in items_in(storage, dataset).ids))


def narrow(storage: Storage, fields: dict[str, Any], kept: Collection[str], annotations: str | None = None) -> Storage:
    """The storage with only these items in the inputs of the job with these parameters, and in `annotations`."""
    describing = filter(None, [fields.get("annotations"), fields.get("assay"), annotations])
    return Narrowed(storage, {*item_datasets(fields), *describing}, all_ids(storage, fields), kept)


def as_seen_by(storage: Storage, job: Job, annotations: str | None = None) -> Storage:
    """The storage as a finished job saw it: with its subset alone, if it took one, whatever subset the caller has."""
    while isinstance(storage, Context | Overlay):
        storage = storage.storage
    storage = set_aside(storage, job.spec)
    if not (job.spec.get("within") or job.spec.get("where")):
        return storage
    return narrow(storage, job.spec, cast(Any, storage.result(job.id)).ids, annotations)


def _rows_of(data: ItemData, rows: Ints, square: bool) -> ItemData:
    ids = [data.ids[row] for row in rows.tolist()]
    annotations = {name: _cells_at(cells, rows) for name, cells in data.annotations.items()}
    if isinstance(data, Molecules):
        smiles = data.smiles and [data.smiles[row] for row in rows.tolist()]
        words, duplicate_of = data.words[rows], _duplicates_among(data.duplicate_of, rows)
        return replace(data, ids=ids, smiles=smiles, words=words, duplicate_of=duplicate_of, annotations=annotations)
    if isinstance(data, SparseTable):
        return replace(data, ids=ids, rows=sparse_part(data.rows, rows), annotations=annotations)
    if square:
        return Table(ids, ids, data.values[np.ix_(rows, rows)], annotations)
    limits = [_limit_among(limit, rows) for limit in data.limits]
    return replace(data, ids=ids, values=data.values[rows], annotations=annotations, limits=limits)


def _cells_at(cells: Cells, rows: Ints) -> Cells:
    return [cells[row] for row in rows.tolist()]


def _duplicates_among(duplicate_of: Ints, rows: Ints) -> Ints:
    """The first record of a structure may have been left out, and then the next one is the first."""
    structures = np.where(duplicate_of[rows] < 0, rows, duplicate_of[rows])
    _, firsts, positions = np.unique(structures, return_index=True, return_inverse=True)
    return np.where(firsts[positions] == np.arange(len(rows)), -1, firsts[positions])


def _limit_among(limit: Limit, rows: Ints) -> Limit:
    stays = np.isin(limit.items, rows)
    return replace(limit, items=np.searchsorted(rows, limit.items[stays]), weights=limit.weights[stays])
