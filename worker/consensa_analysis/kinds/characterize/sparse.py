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

    A table that is mostly zeros is neither centred nor corrected for batches. That would rank a gene's zeros by their
    cells' means and batches, and so make markers of genes that no cell shows. A log-ratio, whose reference is 0, was
    asked for and stays.
    """
    sparse, transform = sparse_form(table), transform.normalisation
    parts_zeros = transform.combat is not None if transform.offset is None else transform.offset.reference.any()
    if parts_zeros:
        n_nonzero = len(sparse.rows.values) if sparse else int(np.count_nonzero(table.values))
        if is_mostly_zeros(n_nonzero, len(table.ids) * len(table.features)):
            transform = replace(transform, offset=None, combat=None)
    rows = sparse_rows(table, transform)
    return transform.apply(table.values) if rows is None else normalised(rows, transform)
