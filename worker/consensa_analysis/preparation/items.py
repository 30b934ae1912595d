"""From a dataset and a spec to items ready for clustering. Every kind that clusters items starts here."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from consensa.datasets import Dataset
from consensa.errors import InvalidInput
from consensa.preprocess import Preprocessed
from consensa.schemas.clustering import ItemsSpec, may_be_transposed
from consensa.schemas.study import StudySpec
from consensa.value_warnings import is_about_values
from consensa.wording import counted, listing
from consensa_analysis.annotations.join import join
from consensa_analysis.annotations.roles import survival_columns
from consensa_analysis.data.model import Coding
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.data.sparse_table import SparseTable
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.storage import Storage
from consensa_analysis.preparation.batches import batch_warnings
from consensa_analysis.preparation.factors import compared_as_usual
from consensa_analysis.preparation.genes import items_are_genes
from consensa_analysis.preparation.mixed import codings_of, prepare_mixed
from consensa_analysis.preparation.molecules import prepare_molecules
from consensa_analysis.preparation.sparse import prepare_sparse
from consensa_analysis.preparation.tables import Prepared, prepare_table
from consensa_analysis.preparation.views import Fused, fuse, joint_points, view_warnings
from consensa_analysis.report.phrases import table_phrase
from consensa_analysis.subsets.features import listed_features
from consensa_engine.arrays import Floats, Ints
from consensa_engine.distances.blocks import check_range
from consensa_engine.distances.matrix import Distances
from consensa_engine.errors import DataError
from consensa_engine.preprocess.transform import Transform
from consensa_engine.space import Space
from consensa_engine.sparse.parts import dense_part

_ROWS_TAKEN = "The items are the rows. If the table is genes × samples, upload it with `items=columns` for the samples."


@dataclass(frozen=True, kw_only=True)
class Items(Prepared):
    """Prepared items, with what the dataset says of them."""

    ids: list[str]
    annotations: dict[str, list[str | None]]
    description: str
    """Such as `178 items (rows) × 13 features from wine`."""
    warnings: list[str]
    fused: Fused | None = None
    """The views that the items come from, if there are several."""
    codings: list[Coding] = field(default_factory=list)
    """The columns of a mixed table."""
    continuum: Floats | None = None
    """A mixed table with its levels as stretches of one gradient. Distinct clusters need a gap here too."""
    table: Table | None = None
    sparse: SparseTable | None = None
    """In place of `table`, if that is too large to be made dense for no gain."""

    def values_of(self, items: Ints, features: Ints) -> Floats:
        """A part of the table as it was uploaded, whether that is dense or sparse."""
        if self.sparse:
            return dense_part(self.sparse.rows, items, features)
        assert self.table
        return self.table.values[np.ix_(items, features)]

    @property
    def preparation(self) -> list[str]:
        """For a summary: the sentence on what was recognised and done, if there is one."""
        return [self.record.summary] if self.record.summary else []


def prepare(storage: Storage, spec: ItemsSpec[Any]) -> Items:
    """The spec's dataset, under its preprocessing and its metric."""
    if isinstance(spec, StudySpec) and spec.views:
        return _views(storage, spec)
    if isinstance(spec, StudySpec) and spec.metric == "gower":
        return _mixed(storage, spec)
    dataset = storage.dataset(spec.dataset)
    if dataset.type == "molecules":
        return _molecules(storage.data(spec.dataset, Molecules), dataset, spec)
    if dataset.type == "distances":
        return _distances(storage.data(spec.dataset, Table), dataset)
    return _table(storage, dataset, spec)


def _distances(table: Table, dataset: Dataset) -> Items:
    return Items(
        Space.precomputed(Distances.of(table.values)),
        Transform(),
        Preprocessed(n_features=0, scale="none"),
        ids=table.ids,
        annotations=table.annotations,
        description=f"{len(table.ids):,} items by the distances in {dataset.filename}",
        warnings=list(dataset.warnings),
    )


def _table(storage: Storage, dataset: Dataset, spec: ItemsSpec[Any]) -> Items:
    assert spec.metric
    table = storage.data(dataset.id, SparseTable) if spec.stays_sparse(dataset) else storage.data(dataset.id, Table)
    with_batches = getattr(spec, "annotations", None) if spec.preprocess.batch else None
    columns = join(storage, table.ids, table.annotations, with_batches).columns
    genes, listed = items_are_genes(dataset, table), listed_features(storage, spec, table)
    if isinstance(table, SparseTable):
        prepared = prepare_sparse(table, spec.preprocess, spec.metric, genes, columns, listed)
        in_memory = prepared.space
    else:
        by_steps = partial(
            prepare_table, table, metric=spec.metric, items_are_genes=genes, annotations=columns, listed=listed
        )
        if isinstance(spec, StudySpec) and spec.traits.factorises:
            prepared = compared_as_usual(by_steps(spec.preprocess, purpose="factors"), spec.preprocess, by_steps)
        else:
            prepared = by_steps(spec.preprocess)
        in_memory = prepared.before_pca or prepared.space
    with naming(table.ids):
        check_range(in_memory)
    orientation = [_ROWS_TAKEN] if may_be_transposed(dataset) else []
    return Items(
        **vars(prepared),
        ids=table.ids,
        annotations=table.annotations,
        description=table_phrase(dataset),
        warnings=[*orientation, *dataset.warnings, *prepared.record.repairs, *batch_warnings(prepared.record.batch)],
        table=table if isinstance(table, Table) else None,
        sparse=table if isinstance(table, SparseTable) else None,
    )


def _views(storage: Storage, spec: StudySpec[Any]) -> Items:
    fused = fuse(storage, spec)
    ids = fused.joined.ids
    views = ", ".join(f"{view.name} ({len(view.table.ids):,} × {len(view.table.features):,})" for view in fused.views)
    return Items(
        **vars(joint_points(fused)),
        ids=ids,
        annotations=fused.joined.annotations,
        description=f"{len(ids):,} items in {len(fused.views)} views: {views}",
        warnings=view_warnings(fused),
        fused=fused,
    )


def _mixed(storage: Storage, spec: StudySpec[Any]) -> Items:
    """The upload's warnings about its numbers are left out, since items alike in those may differ in the rest."""
    dataset, table = storage.dataset(spec.dataset), storage.data(spec.dataset, Table)
    codings = codings_of(spec, dataset, table)
    with naming(table.ids):
        prepared, coded, continuum = prepare_mixed(spec, table, codings)
    warnings = [warning for warning in dataset.warnings if not is_about_values(warning)]
    if outcomes := survival_columns(list(coded.annotations)):
        warnings.append(f"Left {listing(outcomes)} out of the distances, so that survival can test the clusters.")
    return Items(
        **vars(prepared),
        ids=table.ids,
        annotations=coded.annotations,
        description=f"{len(table.ids):,} items × {counted(len(codings), 'column')} from {dataset.filename}",
        warnings=[*warnings, *prepared.record.repairs],
        codings=codings,
        continuum=continuum,
    )


def _molecules(molecules: Molecules, dataset: Dataset, spec: ItemsSpec[Any]) -> Items:
    assert spec.metric
    prepared = prepare_molecules(molecules, spec.fingerprint, spec.fingerprint_bits, spec.preprocess, spec.metric)
    return Items(
        **vars(prepared),
        ids=molecules.ids,
        annotations=molecules.annotations,
        description=f"{len(molecules.ids):,} molecules from {dataset.filename}",
        warnings=list(dataset.warnings),
    )


@contextmanager
def naming(ids: Sequence[str]) -> Iterator[None]:
    """Give the engine's errors the ids of the items at fault."""
    try:
        yield
    except DataError as error:
        if not error.items:
            raise
        at_fault = [ids[item] for item in error.items]
        raise InvalidInput(error.code, f"{error}: {listing(at_fault)}.", ids=at_fault) from error
