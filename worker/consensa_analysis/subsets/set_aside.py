"""Columns of numbers that were read as features, and that a job shows to describe the items instead.

Those are its batches, such as 1, 2 and 3, and under Gower's distance the times and events of survival.
"""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, cast

from consensa.datasets import Dataset
from consensa.schemas.subsets import item_datasets
from consensa.versions import is_job_id
from consensa_analysis.annotations.roles import survival_columns
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.storage import Storage
from consensa_analysis.subsets.overlay import Overlay, redescribed

T = TypeVar("T")


@dataclass
class SetAside(Overlay):
    """In the `datasets`, such features are annotations."""

    datasets: Collection[str]
    batch_columns: set[str]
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
            if names := self.batch_columns.union(survival).intersection(table.features):
                table = _as_annotations(table, names)
                columns = {"annotations": list(table.annotations), "first_features": table.features[:10]}
                about = redescribed(about, table).model_copy(update=columns)
            self._tables[id] = about, table
        return self._tables[id]


def set_aside(storage: Storage, fields: dict[str, Any]) -> Storage:
    """The storage as the job with these parameters reads it. An assign job reads its items as its model did."""
    made = fields
    if fields["kind"] == "assign":
        made = storage.job(fields["model"] if is_job_id(fields["model"]) else storage.model(fields["model"]).job).spec
    all_steps = [made.get("preprocess") or {}, *(made.get("view_preprocess") or {}).values()]
    batch_columns = {column for steps in all_steps if (column := dict(steps).get("batch"))}
    is_mixed = made.get("metric") == "gower"
    if not (batch_columns or is_mixed):
        return storage
    tables = [
        id
        for id in item_datasets(fields)
        if (about := storage.dataset(id)).type == "table"
        and not about.is_sparse
        and (is_mixed or not batch_columns.issubset(about.annotations))
    ]
    return SetAside(storage, tables, batch_columns, is_mixed)


def _as_annotations(table: Table, names: set[str]) -> Table:
    def part(is_named: bool) -> Table:
        columns = [column for column, name in enumerate(table.features) if (name in names) == is_named]
        features = [table.features[column] for column in columns]
        return replace(table, features=features, values=table.values.take(columns, axis=1))

    limits = [limit for limit in table.limits if limit.feature not in names]
    return replace(part(False), annotations=table.annotations | part(True).features_as_text(), limits=limits)
