"""Recognising and checking a square matrix of distances or similarities."""

from dataclasses import replace

import numpy as np

from consensa.datasets import Contents
from consensa.errors import InvalidInput
from consensa_analysis.data.table import Table
from consensa_analysis.readers.cells import Cells, unnamed_columns
from consensa_analysis.readers.facts import describe
from consensa_engine.arrays import Flags, Floats

_ROUNDING = 1e-6
"""Of the largest value: what single precision or printing can have changed."""


def symmetric(table: Table) -> Floats | None:
    """The values, with the columns in the rows' order and both triangles filled, if they are then symmetric."""
    if len(table.ids) != len(table.features) or len(table.ids) < 3:
        return None
    values = _mirrored(_aligned(table).values)
    if np.isnan(values).mean() > 0.5 or _asymmetry(values, 1e-3).any() or np.nanmin(values) == np.nanmax(values):
        return None
    by_chance = len(values) == 3 and set(table.ids) != set(table.features) and np.ptp(values.diagonal())
    return None if by_chance else np.where(np.isnan(values), 0, values)


def as_distances(table: Table, cells: Cells, holds: str) -> tuple[Contents, Table]:
    """`holds` is "distances" or "similarities"."""
    notes, id_column = cells.record.notes, next((cells.header[column] for column in cells.record.having("id")), None)
    if len(table.ids) != len(table.features):
        raise _fault(
            f"A matrix of {holds} must be square, but has {len(table.ids)} rows and {len(table.features)} columns."
        )
    table = _aligned(table)
    ids, values = _ids(table, has_id_column=id_column is not None), _mirrored(table.values)
    if values is not table.values:
        notes.append("Filled the empty triangle or diagonal of the matrix from the rest.")
    if np.isnan(values.diagonal()).all():
        np.fill_diagonal(values, 0 if holds == "distances" else np.nanmax(values, initial=1))
    _check(values, ids, holds)
    if holds == "similarities":
        top = values.diagonal().max()
        values = top - values
        notes.append(f"Each similarity s became the distance {top:g} − s.")
    values = np.maximum(values, values.T)
    values[values < 0] = 0
    np.fill_diagonal(values, 0)
    square = Table(ids, ids, values, table.annotations)
    return describe(square, "distances", "rows", cells.record.counts, id_column), square


def _ids(table: Table, has_id_column: bool) -> list[str]:
    """The rows' names, or else the header's. Where both are there, they may not name one item in two places."""
    if not has_id_column:
        return table.ids if table.features == unnamed_columns(len(table.ids)) else table.features
    if table.features != [str(number) for number in range(len(table.ids))]:  # pandas's header of an unnamed matrix.
        places = {id: place for place, id in enumerate(table.ids)}
        for place, name in enumerate(table.features):
            if places.get(name, place) != place:
                row = f"row {place + 1} is {table.ids[place]!r}"
                raise _fault(f"The rows and columns name different items: {row}, column {name!r}.")
    return table.ids


def _check(values: Floats, ids: list[str], holds: str) -> None:
    def refuse(cells: Flags, fault: str) -> None:
        """`fault` has a place for the first such cell's value, and may have one for its mirror image."""
        if cells.any():
            row, column = np.unravel_index(cells.argmax(), cells.shape)
            cell = f"Row {ids[row]!r}, column {ids[column]!r}"
            raise _fault(f"{cell} {fault.format(values[row, column], values[column, row])}")

    refuse(np.isnan(values), f"is missing. A matrix of {holds} needs every pair.")
    refuse(_asymmetry(values, _ROUNDING), "is {:g} and its mirror image is {:g}, so the matrix is not symmetric.")
    diagonal, slack = values.diagonal(), _ROUNDING * max(values.max(), -values.min())
    if holds == "similarities":
        top, advice = diagonal.max(), "For distances, give `matrix=distances`."
        uneven = np.diag(diagonal < top - slack)
        refuse(uneven, f"is {{:g}}, but the diagonal of similarities must be {top:g} throughout.")
        refuse(values > top + slack, f"is {{:g}}, above the diagonal's {top:g}. {advice}")
    else:
        advice = "If these are similarities, give `matrix=similarities`."
        refuse(np.diag(np.abs(diagonal) > slack), f"is {{:g}}, but the diagonal of distances must be 0. {advice}")
        refuse(values < -slack, "is {:g}, but a distance cannot be negative.")


def _fault(detail: str) -> InvalidInput:
    return InvalidInput("invalid_distances", detail)


def _aligned(table: Table) -> Table:
    if table.ids == table.features or set(table.ids) != set(table.features):
        return table
    places = {name: place for place, name in enumerate(table.features)}
    return replace(table, features=table.ids, values=table.values.take([places[id] for id in table.ids], axis=1))


def _mirrored(values: Floats) -> Floats:
    """With a triangle that is wholly empty filled from the other; otherwise the same array."""
    missing = np.isnan(values)
    if not missing.any():
        return values
    upper = np.triu(np.ones_like(missing), 1)
    return np.where(missing, values.T, values) if missing[upper].all() or missing.T[upper].all() else values


def _asymmetry(values: Floats, tolerance: float) -> Flags:
    difference = values - values.T
    slack = tolerance * max(np.fmax.reduce(values, axis=None), -np.fmin.reduce(values, axis=None))
    return np.asarray(np.abs(difference, out=difference) > slack)
