"""What an ensemble job starts from: its items in each setting, and the members that were uploaded."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds.ensemble import Ensemble
from consensa.preprocess import Preprocessed
from consensa.schemas.ensembles import Setting
from consensa.schemas.sparse import is_large_sparse
from consensa.wording import listing
from consensa_analysis.annotations.join import rows_of
from consensa_analysis.data.partitions import Partitions
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.context import Context
from consensa_analysis.preparation.items import Items, prepare
from consensa_engine.preprocess.transform import Transform
from consensa_engine.space import Space


@dataclass(frozen=True)
class Sources:
    spec: Ensemble
    context: Context

    @cached_property
    def main(self) -> Setting:
        return Setting(fingerprint=self.spec.fingerprint, metric=self.spec.metric)

    @cached_property
    def has_features(self) -> bool:
        return self.context.dataset(self.spec.dataset).type != "partitions"

    @property
    def may_be_partitions(self) -> bool:
        """Whether the dataset is a table of small whole numbers, which nothing tells from numbered clusters."""
        dataset, spec = self.context.dataset(self.spec.dataset), self.spec
        is_dense_table = dataset.type == "table" and not is_large_sparse(dataset)
        if not is_dense_table or spec.partitions or spec.metric in ("jaccard", "hamming"):
            return False
        values = self.context.data(spec.dataset, Table).values
        small = dataset.facts.minimum in (-1, 0, 1) and 2 * (dataset.facts.maximum or 0) <= dataset.n_items
        return small and np.array_equal(values, np.rint(values), equal_nan=True)

    @cached_property
    def items(self) -> Items:
        """In the main setting. Where the dataset is partitions, the space is never used."""
        if self.has_features:
            return prepare(self.context, self.spec)
        dataset, stored = self.context.dataset(self.spec.dataset), self.context.data(self.spec.dataset, Partitions)
        ids, space = stored.ids, Space(None, "partitions")
        record, description = Preprocessed(n_features=0, scale="none"), f"{len(ids):,} items from {dataset.filename}"
        return Items(
            space,
            Transform(),
            record,
            ids=ids,
            annotations=stored.descriptions,
            description=description,
            warnings=list(dataset.warnings),
        )

    @cached_property
    def _by_fingerprint(self) -> dict[str | None, Space]:
        return {self.spec.fingerprint: self.items.space}

    def space(self, setting: Setting) -> Space:
        """Of several settings each gets a new space, so that its n × n matrix goes when the caller is done with it."""
        if len(self.spec.settings) == 1:
            return self.items.space
        spec = self.spec.model_copy(update=setting.model_dump())
        if self.context.dataset(spec.dataset).type == "table":
            return prepare(self.context, spec).space
        if setting.fingerprint not in self._by_fingerprint:
            self._by_fingerprint[setting.fingerprint] = prepare(self.context, spec).space
        return Space(self._by_fingerprint[setting.fingerprint].points, str(setting.metric))

    @cached_property
    def uploaded(self) -> Partitions:
        """In the items' order. One whose name a built member has is marked `(uploaded)`."""
        if not self.has_features:
            return self.context.data(self.spec.dataset, Partitions)
        ids = self.items.ids
        if self.spec.partitions is None:
            return Partitions(ids, [], np.empty((0, len(ids)), np.int8), [])
        stored = self.context.data(self.spec.partitions, Partitions)
        rows = rows_of(ids, stored.ids, "partitions")
        self.context.warnings += [*self.context.dataset(self.spec.partitions).warnings, *rows.warnings]
        labels = np.pad(stored.labels, ((0, 0), (0, 1)), constant_values=-1)[:, rows.positions]
        if empty := [name for name, row in zip(stored.names, labels, strict=True) if row.max() < 0]:
            raise InvalidInput("no_shared_ids", f"Partitions {listing(empty)} label none of the items.")
        names = [f"{name} (uploaded)" if name in (self.spec.members or []) else name for name in stored.names]
        return Partitions(ids, names, labels, stored.levels)
