"""The roles that the user gives to columns and rows, by options or in an earlier reading's record."""

import re
from collections.abc import Container, Iterable
from fnmatch import fnmatchcase
from typing import Any

from consensa.datasets import Reading, Role, RoleGroup, Upload
from consensa.wording import listing
from consensa_analysis.readers.cells import Cells, folded
from consensa_analysis.readers.record import Record
from consensa_analysis.readers.source import ambiguous, unreadable

LONG_ROLES: tuple[Role, ...] = ("sample", "analyte", "value", "unit", "qualifier", "limit")
_OPTIONS: dict[str, Role] = {
    "use_columns": "feature",
    "ignore_columns": "unused",
    "annotation_columns": "annotation",
    "feature_columns": "feature",
    "id_column": "id",
    "smiles_column": "structure",
    **{f"{role}_column": role for role in LONG_ROLES},
}
"""Of two that name one column, the later holds."""
BY_RECORD = "given in `reading`"


def with_options_of_reading(options: Upload) -> Upload:
    """With those that its `reading` holds filled in. Only the roles are left in `reading`."""
    if not options.reading:
        return options
    reading = Reading.model_validate_json(options.reading)
    earlier = Upload.model_validate(reading.detected | reading.options).model_dump(exclude_none=True)
    roles = Reading(columns=[*_as_groups(earlier), *reading.columns], rows=reading.rows)
    earlier = {name: value for name, value in earlier.items() if name not in _OPTIONS}
    return Upload.model_validate(earlier | options.model_dump(exclude_none=True) | {"reading": roles})


def _as_groups(options: dict[str, Any]) -> list[RoleGroup]:
    given = {option: options[option] for option in _OPTIONS if options.get(option)}
    return [
        RoleGroup(
            role=_OPTIONS[option], names=[names] if isinstance(names, str) else names, reason=f"named in `{option}`"
        )
        for option, names in given.items()
    ]


def columns_named(titles: list[str], names: Iterable[str]) -> list[int]:
    """The columns for these names. One that is no column's may be a list with commas, or a pattern with `*` and `?`."""
    places, columns = {title: column for column, title in enumerate(titles)}, list[int]()
    for name in names:
        if name in places:
            columns.append(places[name])
            continue
        parts, pattern = [part.strip() for part in name.split(",")], name.casefold().replace("[", "[[]")
        matches = [column for column, title in enumerate(titles) if folded(title) == folded(name)]
        if len(matches) > 1:
            raise ambiguous(f"Columns {matches[0] + 1} and {matches[1] + 1} are both named {name!r}. Rename one.")
        if not matches and len(parts) > 1 and all(parts):
            matches = columns_named(titles, parts)
        if not matches and re.fullmatch(r"V[1-9]\d{0,8}", name) and int(name[1:]) <= len(titles):
            matches = [int(name[1:]) - 1]  # As a file without a header has them.
        matches = matches or [column for column, title in enumerate(titles) if fnmatchcase(title.casefold(), pattern)]
        if not matches:
            raise unreadable(f"The header has no column {name!r}. Its columns are {listing(titles, 10)}.")
        columns += matches
    return columns


def measurements_named(record: Record, names: Iterable[str]) -> list[int]:
    """A pattern passes over what the format or the export made an annotation, unless it matches nothing else."""
    descriptions, titles = set(record.having("annotation")), set(record.titles)
    literal, columns = list[str](), list[int]()
    for name in names:
        if name in titles or "," in name or not re.search("[*?]", name):
            literal.append(name)
        else:
            matches = columns_named(record.titles, [name])
            columns += [column for column in matches if column not in descriptions] or matches
    return columns + columns_named(record.titles, literal)


def choose_columns(record: Record, options: Upload) -> None:
    """Assign the roles that the user gave, over any that the format or the export did."""
    for group in [*_reading(options).columns, *_as_groups(vars(options))]:
        is_used = group.role == "feature" and group.reason == "named in `use_columns`"
        columns = measurements_named(record, group.names) if is_used else columns_named(record.titles, group.names)
        if group.role in ("id", "sample", "analyte", "value") and columns:
            if len(columns) > 1:
                raise ambiguous(f"Only one column can hold the {group.role}, and {record.listed(columns)} are named.")
            record.roles = {column: entry for column, entry in record.roles.items() if entry[0] != group.role}
        if group.role == "feature" and group.names == options.use_columns:
            record.assign(record.having("feature"), "unused", "not named in `use_columns`")
        record.assign(columns, "feature" if group.role == "item" else group.role, group.reason or BY_RECORD)


def wanted_rows(options: Upload) -> dict[str, Role]:
    return {name: group.role for group in _reading(options).rows for name in group.names}


def check_rows_exist(options: Upload, known: Container[str]) -> None:
    """A group with a reason is an earlier reading's, whose rows may be gone already or lie above the table."""
    named = (name for group in _reading(options).rows if not group.reason for name in group.names)
    if unknown := [name for name in named if name not in known]:
        raise unreadable(f"`reading` names the rows {listing(unknown)}, and no single row is called so.")


def choose_rows(cells: Cells, naming_column: int, options: Upload) -> None:
    """Drop the rows that the user wants unused, and refuse a name that is no row's."""
    (names,) = cells.text([naming_column])
    rows = {title: row for row, title in enumerate(cells.row_titles(names, range(len(names))))}
    rows |= {f"line {line}": row for row, line in enumerate(cells.lines)}
    check_rows_exist(options, {*rows, *(name for group in cells.record.rows.values() for name in group)})
    unused = [rows[name] for name, role in cells.wanted_rows.items() if role == "unused" and name in rows]
    cells.leave_out(names, {BY_RECORD: unused})


def _reading(options: Upload) -> Reading:
    return Reading.model_validate_json(options.reading or "{}")
