"""Joining several tables on the same items by id."""

from dataclasses import dataclass, replace

import numpy as np

from consensa.errors import InvalidInput
from consensa.wording import counted, listing
from consensa_analysis.annotations.join import Cells, are_row_numbers, near_miss
from consensa_analysis.data.table import Table
from consensa_engine.arrays import Ints


@dataclass(frozen=True)
class ViewJoin:
    """Every item of any view, in the order in which the views first name them."""

    ids: list[str]
    rows: dict[str, Ints]
    """By view, the rows of its table that hold any value."""
    items: dict[str, Ints]
    """By view, the positions of those rows in `ids`."""
    annotations: dict[str, Cells]
    """The views' own. Where two have a column of one name, the first to give an item a value counts."""

    def lacking(self, view: str) -> list[str]:
        return [self.ids[item] for item in np.setdiff1d(np.arange(len(self.ids)), self.items[view])]

    def only_in(self, view: str) -> list[str]:
        counts = np.bincount(np.concatenate(list(self.items.values())))
        return [self.ids[item] for item in self.items[view] if counts[item] == 1]


def join_views(tables: dict[str, Table]) -> ViewJoin:
    """Match the items that have values in any of the views."""
    positions, rows, items = dict[str, int](), {}, {}
    for name, table in tables.items():
        rows[name] = rows_with_values(table)
        items[name] = np.array([positions.setdefault(table.ids[row], len(positions)) for row in rows[name]], np.int64)
    ids = list(positions)
    annotations = merged_columns(ids, [(table.ids, table.annotations) for table in tables.values()])
    return ViewJoin(ids, rows, items, annotations)


def merged_columns(ids: list[str], sources: list[tuple[list[str], dict[str, Cells]]]) -> dict[str, Cells]:
    """The columns of several tables, each given with its own ids, for these items. The first value given counts."""
    positions = {id: position for position, id in enumerate(ids)}
    merged: dict[str, Cells] = {}
    for source_ids, columns in sources:
        for name, cells in columns.items():
            column = merged.setdefault(name, [None] * len(ids))
            for id, cell in zip(source_ids, cells, strict=True):
                if id in positions and column[positions[id]] is None:
                    column[positions[id]] = cell
    return merged


def rows_with_values(table: Table) -> Ints:
    """Any other row stands for an item that lacks the view."""
    return np.flatnonzero(~np.isnan(table.values).all(axis=1))


def with_values(table: Table, rows: Ints) -> Table:
    """Those rows of the table, without annotations."""
    if len(rows) < len(table.ids):
        table = replace(table, ids=[table.ids[row] for row in rows], values=table.values[rows], limits=[])
    return replace(table, annotations={})


def check_ids(tables: dict[str, Table]) -> None:
    """Refuse views that go by row numbers, unless they all have the same ones."""
    numbered = [name for name, table in tables.items() if are_row_numbers(table.ids)]
    from_zero = any(are_row_numbers(table.ids, start=0) for table in tables.values())
    if numbered and from_zero:
        raise InvalidInput(
            "ambiguous_file",
            f"The view {numbered[0]!r} numbers its rows from 1, and another from 0, so each item would be joined to "
            "its neighbour. Give each a column `id`.",
        )
    if len({len(tables[name].ids) for name in numbered}) > 1:
        sizes = ", ".join(f"{name!r} {len(table.ids):,}" for name, table in tables.items())
        raise InvalidInput(
            "ambiguous_file",
            f"The views go by row numbers, and differ in length ({sizes}), so it is not known which rows belong "
            "together. Give each a column `id`.",
        )


def check_linked(joined: ViewJoin) -> None:
    """Refuse views that no chain of shared items links to the first."""
    ids = {name: [joined.ids[item] for item in items] for name, items in joined.items.items()}
    first, *waiting = ids
    reached = set(ids[first])
    while linked := [name for name in waiting if not reached.isdisjoint(ids[name])]:
        reached.update(*(ids[name] for name in linked))
        waiting = [name for name in waiting if name not in linked]
    if waiting:
        name = waiting[0]
        hint = near_miss(ids[first], ids[name]) or "Check `items` and `id_column` of each upload."
        raise InvalidInput(
            "no_shared_ids",
            f"No id of the view {name!r} ({listing(ids[name], 3)}) is in the view {first!r} "
            f"({listing(ids[first], 3)}). {hint}",
        )


def mismatch_warnings(joined: ViewJoin) -> list[str]:
    warnings = []
    for name in joined.items:
        if lacking := joined.lacking(name):
            warnings.append(
                f"The view {name!r} lacks {counted(len(lacking), 'item')}, which went by the other views: "
                f"{listing(lacking)}. {near_miss(lacking, joined.only_in(name))}".strip()
            )
    return warnings
