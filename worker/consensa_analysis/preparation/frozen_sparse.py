"""A fitted transform on a table that may be large and sparse, for the jobs and files that build on a clustering."""

from dataclasses import replace

import numpy as np

from consensa_analysis.data.sparse_table import sparse_form
from consensa_analysis.data.table import Table
from consensa_engine.arrays import Floats, Ints
from consensa_engine.numeric.medians import medians
from consensa_engine.numeric.moments import moments
from consensa_engine.preprocess.transform import Transform
from consensa_engine.sparse.features import Features
from consensa_engine.sparse.normalised import BLOCK_CELLS, keeps_zeros_alike, normalised
from consensa_engine.sparse.parts import dense_part
from consensa_engine.sparse.rows import SparseRows


def sparse_rows(table: Table, transform: Transform) -> SparseRows | None:
    """None if the table is dense or small, or if the transform needs it dense."""
    sparse = sparse_form(table)
    return sparse.rows if sparse and keeps_zeros_alike(sparse.rows, transform) else None


def before_pca(table: Table, transform: Transform) -> Floats | Features:
    """The table that the transform was fitted to, after every step but the components."""
    rows = sparse_rows(table, transform)
    if rows is None:
        return transform.before_pca.apply(table.values)
    return Features(normalised(rows, transform), transform)


def values_of(table: Table, items: Ints) -> Floats:
    """Some items of a table that may be large and sparse."""
    sparse = sparse_form(table)
    return dense_part(sparse.rows, items) if sparse else table.values[items]


def as_array(points: Floats | Features) -> Floats:
    return points.points() if isinstance(points, Features) else points


def with_stand_ins(transform: Transform, table: Table, features: Ints, impute: str, neighbours: int) -> Transform:
    """`Transform.with_stand_ins` from the fitted table. Of a sparse one, only these features get theirs."""
    rows = sparse_rows(table, transform)
    if rows is None or impute == "knn":
        return transform.with_stand_ins(table.values, impute, neighbours)
    fitted, fill = normalised(rows, transform), np.zeros(rows.width)
    for some in np.array_split(features, min(len(features), 1 + len(features) * len(rows) // (16 * BLOCK_CELLS))):
        values = fitted.part(np.arange(len(rows)), some)
        fill[some] = moments(values)[0] if impute == "mean" else medians(values)
    return replace(transform, fill=fill)
