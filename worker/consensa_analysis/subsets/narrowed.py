"""A storage in which some datasets lack some items, so that a kind's code works on a subset as on any dataset."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, cast

import numpy as np

from consensa.datasets import Dataset
from consensa.jobs import Job
from consensa.schemas.subsets import item_datasets, takes_some_items
from consensa_analysis.annotations.join import rows_of
from consensa_analysis.data.sparse_table import SparseTable
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.context import Context
from consensa_analysis.jobs.storage import Storage
from consensa_analysis.preparation.stored_items import ItemData, items_in, some_items
from consensa_analysis.subsets.overlay import Overlay, redescribed
from consensa_analysis.subsets.set_aside import set_aside
from consensa_engine.arrays import Ints

T = TypeVar("T")


@dataclass
class Narrowed(Overlay):
    """The `datasets` lack the items that are not `kept`. All else is as in `storage`."""

    datasets: Collection[str]
    """Those that hold the items, and those that describe them."""
    describing: Collection[str]
    """The latter alone."""
    ids: list[str]
    """Of all the items, in their order."""
    kept: Collection[str]
    _parts: dict[str, ItemData] = field(default_factory=dict)
    _described: dict[str, Dataset] = field(default_factory=dict)

    def dataset(self, id: str) -> Dataset:
        if id not in self.datasets:
            return self.storage.dataset(id)
        if id not in self._described:
            self._described[id] = redescribed(self.storage.dataset(id), self._part(id))
        return self._described[id]

    def data(self, dataset: str, cls: type[T]) -> T:
        if dataset not in self.datasets:
            return self.storage.data(dataset, cls)
        part = self._part(dataset)
        return cast(T, part.as_table() if cls is Table and isinstance(part, SparseTable) else part)

    def _part(self, dataset: str) -> ItemData:
        if dataset not in self._parts:
            about = self.storage.dataset(dataset)
            whole: Any = self.storage.data(dataset, SparseTable) if about.is_sparse else items_in(self.storage, dataset)
            ids = self.ids if about.facts.counts.get("by_position") else whole.ids
            if dataset in self.describing:
                rows_of(self.ids, ids, "annotations")  # Refuses bad ids, which a part may hide.
            rows = self._kept_rows(ids)
            self._parts[dataset] = _among(whole, rows) if about.type == "distances" else some_items(whole, rows)
        return self._parts[dataset]

    def _kept_rows(self, ids: list[str]) -> Ints:
        """A row that names no item stays, to be reported, unless none of the kept items has a row."""
        if set(self.kept).isdisjoint(ids):
            return np.empty(0, np.int64)
        left_out = set(self.ids).difference(self.kept)
        return np.flatnonzero([id not in left_out for id in ids])


def all_ids(storage: Storage, fields: dict[str, Any]) -> list[str]:
    """The items of the job with these parameters, before any subset is taken."""
    return list(dict.fromkeys(id for dataset in item_datasets(fields) for id in items_in(storage, dataset).ids))


def narrow(storage: Storage, fields: dict[str, Any], kept: Collection[str], annotations: str | None = None) -> Storage:
    """The storage with only these items in the inputs of the job with these parameters, and in `annotations`."""
    describing = {id for id in (fields.get("annotations"), fields.get("assay"), annotations) if id}
    return Narrowed(storage, {*item_datasets(fields), *describing}, describing, all_ids(storage, fields), kept)


def as_seen_by(storage: Storage, job: Job, annotations: str | None = None) -> Storage:
    """The storage as a finished job saw it: with its subset alone, if it took one, whatever subset the caller has."""
    while isinstance(storage, Context | Overlay):
        storage = storage.storage
    storage = set_aside(storage, job.spec)
    if not takes_some_items(job.spec):
        return storage
    return narrow(storage, job.spec, cast(Any, storage.result(job.id)).ids, annotations)


def _among(distances: Table, rows: Ints) -> Table:
    """The distances among these items."""
    without_values = some_items(replace(distances, values=distances.values[:, :0]), rows)
    return replace(without_values, features=without_values.ids, values=distances.values[np.ix_(rows, rows)])
