"""Preprocessing a large sparse table, which stays sparse until its features are chosen."""

from dataclasses import replace

import numpy as np

from consensa.preprocess import Preprocess
from consensa.schemas.sparse import check_fits_dense
from consensa_analysis.data.sparse_table import SparseTable
from consensa_analysis.data.table import Table
from consensa_analysis.preparation.tables import Prepared, named_steps, prepare_table, prepared_from
from consensa_engine.arrays import Ints
from consensa_engine.lazy_space import LazySpace
from consensa_engine.sparse.preparation import dense_step, fit_sparse, plan_for


def prepare_sparse(
    table: SparseTable, preprocess: Preprocess, metric: str, items_are_genes: bool | None, listed: Ints | None = None
) -> Prepared:
    """As `prepare_table` does with the same values. Its `before_pca` makes only the items that are asked for."""
    plan = plan_for(table.rows, *named_steps(preprocess, metric, listed), items_are_genes)
    if step := dense_step(plan.steps, float(table.rows.values.min())):
        check_fits_dense(*table.rows.shape, f"For these values, {step}")
        return prepare_table(table.as_table(), preprocess, metric, items_are_genes, listed=listed)
    fitted, features = fit_sparse(table.rows, plan.steps)
    # The record reads the values only to tell of missing and floored ones, and here there are none.
    names = Table(table.ids, table.features, np.zeros((1, 1)))
    prepared = prepared_from(names, preprocess, metric, plan, fitted)
    if prepared.before_pca is None:
        return prepared
    return replace(prepared, before_pca=LazySpace(features.shape, features.of))
