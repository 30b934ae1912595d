"""The values on which a table's markers are tested, where most of them are 0."""

from dataclasses import replace

import numpy as np

from consensa_analysis.data.sparse_table import sparse_form
from consensa_analysis.data.table import Table
from consensa_analysis.preparation.frozen_sparse import sparse_rows
from consensa_engine.arrays import Floats
from consensa_engine.preprocess.transform import Transform
from consensa_engine.sparse.normalised import Normalised, normalised
from consensa_engine.sparse.rows import is_mostly_zeros


def tested_values(table: Table, transform: Transform) -> Floats | Normalised:
    """The table, corrected and logged as in the job. A large sparse one stays sparse.

    The items of a table that is mostly zeros are not centred. That would rank a gene's zeros by their cells' means,
    and so make markers of genes that no cell shows. A log-ratio, whose reference is 0, was asked for and stays.
    """
    sparse, transform = sparse_form(table), transform.normalisation
    if transform.offset is not None and transform.offset.reference.any() and transform.combat is None:
        n_nonzero = len(sparse.rows.values) if sparse else int(np.count_nonzero(table.values))
        if is_mostly_zeros(n_nonzero, len(table.ids) * len(table.features)):
            transform = replace(transform, offset=None)
    rows = sparse_rows(table, transform)
    return transform.apply(table.values) if rows is None else normalised(rows, transform)
