"""Joining a table of annotations to the items by id."""

import re
from dataclasses import dataclass, field

from consensa.errors import InvalidInput
from consensa.schemas.annotations import Mismatches, by_position
from consensa.wording import listing
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.storage import Storage

Cells = list[str | None]

_PUNCTUATION, _PADDING = re.compile(r"[\W_]+"), re.compile(r"^x?0*(?=\d)")


@dataclass(frozen=True)
class Joined:
    """All the columns that describe the items, and what the join could not pair."""

    columns: dict[str, Cells]
    """In the order of the items."""
    mismatches: Mismatches = field(default_factory=Mismatches)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Pairing:
    """Which row of another table belongs to each item."""

    positions: list[int]
    """Each item's row in the other table; -1 if it has none."""
    mismatches: Mismatches
    warnings: list[str]


def rows_of(ids: list[str], listed: list[str], what: str) -> Pairing:
    """Pair the items with the `listed` ids of another table, which messages call `what`. Ids must match exactly.

    A table that names none of the items is refused, unless a subset has left it without rows.
    """
    rows = {id: row for row, id in enumerate(listed)}
    known = set(ids)
    without_rows = [id for id in ids if id not in rows]
    without_items = [id for id in listed if id not in known]
    hint = near_miss(without_rows, without_items)
    if listed and len(without_rows) == len(ids):
        raise InvalidInput(
            "no_shared_ids",
            f"No id of the {what} ({listing(without_items, 3)}) names an item ({listing(ids, 3)}). "
            + (hint or "Upload the file with `id_column` naming the column that holds the items' ids."),
        )
    if _counts_from_one(ids, listed) or _counts_from_one(listed, ids):
        raise InvalidInput(
            "ambiguous_file",
            f"The items ({listing(ids, 3)}) and the {what} ({listing(listed, 3)}) seem to go by row numbers, one from "
            "1 and the other from 0, so each item would get its neighbour's row. Give both a column `id`.",
        )
    warnings = []
    if without_rows:
        warnings.append(f"The {what} lack {len(without_rows):,} of the items: {listing(without_rows)}. {hint}".strip())
    if without_items:
        warnings.append(f"No item matches {len(without_items):,} of the ids in the {what}: {listing(without_items)}.")
    mismatches = Mismatches(without_annotations=without_rows, without_items=without_items)
    return Pairing([rows.get(id, -1) for id in ids], mismatches, warnings)


def are_row_numbers(ids: list[str], start: int = 1) -> bool:
    """Whether the ids only count the rows, and so need not mean the same items in two files."""
    return all(id == str(number) for number, id in enumerate(ids, start))


def _counts_from_one(ids: list[str], others: list[str]) -> bool:
    """Whether `ids` are 1 to n, as rows without ids get, and `others` are among 0 to n − 1, as pandas numbers them."""
    if "0" not in others or not are_row_numbers(ids):
        return False
    return {"0", *ids[:-1]}.issuperset(others)


def join(storage: Storage, ids: list[str], item_columns: dict[str, Cells], dataset: str | None) -> Joined:
    """The items' own columns, then those of the dataset.

    Where both have a column of one name, the dataset's keeps the name, and the items' own is marked `(dataset)`.
    """
    if dataset is None:
        return Joined(item_columns)
    table = storage.data(dataset, Table)
    rows = rows_of(ids, ids if by_position(storage.dataset(dataset), len(ids)) else table.ids, "annotations")
    added = {
        name: [None if row < 0 else cells[row] for row in rows.positions]
        for name, cells in {**table.annotations, **table.features_as_text()}.items()
    }
    kept = {
        f"{name} (dataset)" if name in added else name: cells
        for name, cells in item_columns.items()
        if cells != added.get(name)
    }
    return Joined({**kept, **added}, rows.mismatches, rows.warnings)


def bare(id: str) -> str:
    """Without case or punctuation, unless nothing else is left."""
    return _PUNCTUATION.sub("", id).casefold() or id


def near_miss(without_rows: list[str], without_items: list[str]) -> str:
    """Name a pair of ids that a spreadsheet or R's `make.names` may have told apart."""
    if not without_rows or not without_items:
        return ""
    others = {_PADDING.sub("", bare(id)): id for id in without_items}
    for id in without_rows:
        if other := others.get(_PADDING.sub("", bare(id))):
            return f"{id!r} and {other!r} differ only in case, punctuation, leading zeros or R's X."
    return ""
