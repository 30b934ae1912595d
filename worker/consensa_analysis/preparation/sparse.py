"""Preprocessing a large sparse table, which stays sparse until its features are chosen."""

from dataclasses import replace

import numpy as np

from consensa.preprocess import Preprocess
from consensa.schemas.sparse import check_fits_dense
from consensa_analysis.annotations.join import Cells
from consensa_analysis.data.sparse_table import SparseTable, sparse_form
from consensa_analysis.data.table import Table
from consensa_analysis.preparation.batches import correction_of, read_batches
from consensa_analysis.preparation.plans import named_steps
from consensa_analysis.preparation.tables import Prepared, prepare_table, prepared_from
from consensa_engine.arrays import Floats, Ints
from consensa_engine.lazy_space import LazySpace
from consensa_engine.preprocess.fitting import Steps, fit_transform
from consensa_engine.preprocess.transform import Transform
from consensa_engine.sparse.preparation import dense_step, fit_sparse, plan_for, sampled_items


def prepare_sparse(
    table: SparseTable,
    preprocess: Preprocess,
    metric: str,
    items_are_genes: bool | None,
    annotations: dict[str, Cells],
    listed: Ints | None = None,
) -> Prepared:
    """As `prepare_table` does with the same values. Its `before_pca` makes only the items that are asked for."""
    plan = plan_for(table.rows, *named_steps(preprocess, metric, listed), items_are_genes)
    if step := dense_step(plan.steps, float(table.rows.values.min())):
        check_fits_dense(*table.rows.shape, f"For these values, {step}")
        return prepare_table(table.as_table(), preprocess, metric, items_are_genes, annotations, listed=listed)
    batches = read_batches(preprocess.batch, table.ids, annotations) if preprocess.batch else None
    fitted, features = fit_sparse(table.rows, replace(plan.steps, batches=batches))
    # The record reads the values only to tell of missing and floored ones, and here there are none.
    names = Table(table.ids, table.features, np.zeros((1, 1)))
    prepared = prepared_from(names, preprocess, metric, plan, fitted)
    if preprocess.batch:
        prepared.record.batch = correction_of(
            preprocess.batch, table.as_table(), fitted.transform, features, annotations
        )
    if prepared.before_pca is None:
        return prepared
    return replace(prepared, before_pca=LazySpace(features.shape, features.__getitem__))


def recognisable(table: Table) -> Floats:
    """All the values or, of a large sparse table, those of the items that `recognise` looks at."""
    sparse = sparse_form(table)
    return sampled_items(sparse.rows) if sparse else table.values


def fit_normalisation(table: Table, steps: Steps) -> Transform:
    """The `normalisation` that the steps fit to a table, which may be large and sparse."""
    sparse = sparse_form(table)
    if sparse is None or dense_step(steps, float(sparse.rows.values.min())):
        return fit_transform(table.values, steps).transform.normalisation
    one_feature = replace(steps, top_features=1, by_variance=True)  # The points are not needed.
    return fit_sparse(sparse.rows, one_feature)[0].transform.normalisation
