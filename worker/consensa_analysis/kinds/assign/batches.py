"""The batches of new items, for a model whose own were corrected."""

from dataclasses import replace

import numpy as np

from consensa.kinds.assign import Assign
from consensa.wording import counted, listing
from consensa_analysis.annotations.columns import as_classes
from consensa_analysis.annotations.join import Cells, join
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.context import Context
from consensa_analysis.preparation.batches import read_batches
from consensa_analysis.preparation.mixed import cells_of
from consensa_engine.preprocess.combat import ComBat, fit_combat
from consensa_engine.preprocess.transform import Transform


def in_their_batches(
    spec: Assign, context: Context, transform: Transform, column: str | None, old: Table, new: Table
) -> Transform:
    """The transform for the `new` items, whose values are in the features of the `old`.

    An item of one of the model's batches takes that batch's frozen correction. Any other is left as it is: a new
    batch's effect cannot be told from what its items are, and an item's answer must not depend on the others.
    """
    combat = transform.combat
    if combat is None or column is None:
        return transform
    cells = _batch_cells(spec, context, column, new.ids)
    batches = [
        named or known for named, known in zip(_as_spelled(combat, cells), _of_copies(combat, old, new), strict=True)
    ]
    if others := [id for id, batch in zip(new.ids, batches, strict=True) if batch not in combat.names]:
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
    context.used_columns.add(column)
    return join(context, ids, {column: _own_cells(spec, context, column, ids)}, spec.annotations).columns[column]


def _own_cells(spec: Assign, context: Context, column: str, ids: list[str]) -> Cells:
    """The column in the new dataset or, where that gives an item no value, in another of the new views."""
    known: dict[str, str] = {}
    for dataset in [spec.dataset, *(spec.views or {}).values()]:
        table = context.data(dataset, Table)
        known = {id: cell for id, cell in zip(table.ids, cells_of(table, column), strict=True) if cell} | known
    return [known.get(id) for id in ids]


def _as_spelled(combat: ComBat, cells: Cells) -> Cells:
    """With `1.0` as the model's `1`."""
    codes = as_classes([*combat.names, *cells]).codes.tolist()
    names = dict(zip(codes, combat.names, strict=False))
    return [names.get(code, cell) for code, cell in zip(codes[len(combat.names) :], cells, strict=True)]


def _of_copies(combat: ComBat, old: Table, new: Table) -> Cells:
    """The batch of each new item that is a training item: it has the same id, and the same values."""
    rows = {id: row for row, id in enumerate(old.ids)}
    return [
        combat.names[combat.batches[rows[id]]]
        if id in rows and np.array_equal(values, old.values[rows[id]], equal_nan=True)
        else None
        for id, values in zip(new.ids, new.values, strict=True)
    ]
