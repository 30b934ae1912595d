"""The batches of new items, for a model whose own were corrected."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from consensa.kinds.assign import Assign
from consensa.wording import counted, listing
from consensa_analysis.annotations.columns import as_classes
from consensa_analysis.annotations.join import Cells, join
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.context import Context
from consensa_analysis.preparation.batches import read_batches
from consensa_analysis.preparation.frozen_sparse import values_of
from consensa_analysis.preparation.mixed import cells_of
from consensa_analysis.preparation.view_join import merged_columns
from consensa_engine.arrays import Floats, Ints
from consensa_engine.preprocess.combat import ComBat, fit_combat
from consensa_engine.preprocess.transform import Transform

_COMPARED = 256
"""The items that are compared with their originals at a time."""


def in_their_batches(
    spec: Assign,
    context: Context,
    transform: Transform,
    column: str | None,
    old: Table,
    ids: list[str],
    new_values: Callable[[Ints], Floats],
) -> Transform:
    """The transform for the new items, some of which `new_values` gives in the features of the `old`.

    An item of one of the model's batches takes that batch's frozen correction. Any other is left as it is: a new
    batch's effect cannot be told from what its items are, and an item's answer must not depend on the others.
    """
    combat = transform.combat
    if combat is None or column is None:
        return transform
    cells = _batch_cells(spec, context, column, ids)
    batches = _with_copies(combat, _as_spelled(combat, cells), old, ids, new_values)
    if others := [id for id, batch in zip(ids, batches, strict=True) if batch not in combat.names]:
        unknown = list(dict.fromkeys(batch for batch in batches if batch and batch not in combat.names))
        why = f"The model has no batch {listing(unknown)}." if unknown else f"They have no value of {column!r}."
        context.warn(
            f"{counted(len(others), 'item was', 'items were')} placed without a batch correction: {listing(others)}. "
            f"{why} The model's are {listing(combat.names)}."
        )
    return replace(transform, combat=combat.for_items(batches))


def without_own_batches(spec: Assign, context: Context, column: str, cohort: Table) -> Table:
    """A normalised cohort with the effect of its own batches removed. One that names none is taken for one batch."""
    cells = _batch_cells(spec, context, column, cohort.ids)
    if not any(cells):
        return cohort
    combat = fit_combat(cohort.values, read_batches(column, cohort.ids, {column: cells}))
    return replace(cohort, values=combat.apply(cohort.values))


def _batch_cells(spec: Assign, context: Context, column: str, ids: list[str]) -> Cells:
    """From `annotations`; or else from the new dataset or, where that gives an item none, from another new view."""
    context.used_columns.add(column)
    tables = [context.data(dataset, Table) for dataset in (spec.dataset, *(spec.views or {}).values())]
    in_tables = merged_columns(ids, [(table.ids, {column: cells_of(table, column)}) for table in tables])
    return join(context, ids, in_tables, spec.annotations).columns[column]


def _as_spelled(combat: ComBat, cells: Cells) -> Cells:
    """With `1.0` as the model's `1`."""
    codes = as_classes([*combat.names, *cells]).codes.tolist()
    names = dict(zip(codes, combat.names, strict=False))
    return [names.get(code, cell) for code, cell in zip(codes[len(combat.names) :], cells, strict=True)]


def _with_copies(
    combat: ComBat, named: Cells, old: Table, ids: list[str], new_values: Callable[[Ints], Floats]
) -> Cells:
    """A new item that names no batch takes that of the training item with the same id and the same values."""
    rows, batches = {id: row for row, id in enumerate(old.ids)}, list(named)
    pairs = np.array([(item, rows[id]) for item, id in enumerate(ids) if id in rows and not named[item]], np.int64)
    for start in range(0, len(pairs), _COMPARED):
        items, originals = pairs[start : start + _COMPARED].T.copy()
        for item, row, values, original in zip(
            items, originals, new_values(items), values_of(old, originals), strict=True
        ):
            if np.array_equal(values, original, equal_nan=True):
                batches[item] = combat.names[combat.batches[row]]
    return batches
