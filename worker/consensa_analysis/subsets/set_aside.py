"""Columns of numbers that were read as features, and that a job shows to describe the items instead.

Those are its batches, such as 1, 2 and 3, and under Gower's distance the times and events of survival.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from consensa.datasets import Dataset
from consensa.named_versions import is_job_id
from consensa.schemas.subsets import batch_columns, item_datasets
from consensa_analysis.annotations.roles import survival_columns
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.storage import Storage
from consensa_analysis.preparation.stored_items import as_annotations
from consensa_analysis.subsets.overlay import Overlay, redescribed

T = TypeVar("T")


@dataclass
class SetAside(Overlay):
    """In the `datasets`, such features are annotations."""

    datasets: Collection[str]
    batches: set[str]
    with_survival: bool
    _tables: dict[str, tuple[Dataset, Table]] = field(default_factory=dict)

    def dataset(self, id: str) -> Dataset:
        return self._table(id)[0] if id in self.datasets else self.storage.dataset(id)

    def data(self, dataset: str, cls: type[T]) -> T:
        return cast(T, self._table(dataset)[1]) if dataset in self.datasets else self.storage.data(dataset, cls)

    def _table(self, id: str) -> tuple[Dataset, Table]:
        if id not in self._tables:
            about, table = self.storage.dataset(id), self.storage.data(id, Table)
            survival = survival_columns([*table.features, *table.annotations]) if self.with_survival else []
            if names := self.batches.union(survival).intersection(table.features):
                table = as_annotations(table, names)
                columns = {"annotations": list(table.annotations), "first_features": table.features[:10]}
                about = redescribed(about, table).model_copy(update=columns)
            self._tables[id] = about, table
        return self._tables[id]


def set_aside(storage: Storage, fields: dict[str, Any]) -> Storage:
    """The storage as the job with these parameters reads it. An assign job reads its items as its model did."""
    clustering = fields
    if fields["kind"] == "assign":
        model = fields["model"]
        clustering = storage.job(model if is_job_id(model) else storage.model(model).job).spec
    batches, is_mixed = batch_columns(clustering), clustering.get("metric") == "gower"
    if not (batches or is_mixed):
        return storage

    def may_hold_any(dataset: Dataset) -> bool:
        is_dense_table = dataset.type == "table" and not dataset.is_sparse
        return is_dense_table and (is_mixed or not batches.issubset(dataset.annotations))

    tables = [id for id in item_datasets(fields) if may_hold_any(storage.dataset(id))]
    return SetAside(storage, tables, batches, is_mixed)
