"""The record of a reading, as it grows: each column's role, the rows left out, and what the user is to be told."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from consensa.datasets import Contents, DatasetType, Facts, Reading, Role, RoleGroup, Upload
from consensa.wording import counted, listing

_MOST_NAMED = 1000


@dataclass
class Record:
    """The format, a known export, the user and the readers' rules give roles in turn, and look up those given."""

    format: str = ""
    detected: dict[str, Any] = field(default_factory=dict)
    titles: list[str] = field(default_factory=list)
    """A distinct name for each column."""
    roles: dict[int, tuple[Role, str]] = field(default_factory=dict)
    """By column, its role and the reason. Every column of measurements is a `feature` here."""
    columns_are_items: bool = False
    rows: dict[tuple[Role, str], list[str]] = field(default_factory=dict)
    skipped_lines: dict[int, str] = field(default_factory=dict)
    """The start of each line among or below the rows that is itself no row."""
    units: dict[int, str] = field(default_factory=dict)
    """By column, its cell in a row of units."""
    notes: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)

    def assign(self, columns: Iterable[int], role: Role, reason: str) -> None:
        self.roles |= dict.fromkeys(columns, (role, reason))

    def having(self, *roles: Role) -> list[int]:
        return sorted(column for column, (role, _) in self.roles.items() if role in roles)

    def undecided(self) -> list[int]:
        return [column for column in range(len(self.titles)) if column not in self.roles]

    def listed(self, columns: Sequence[int], most: int = 5) -> str:
        """Columns for a message."""
        return listing([self.titles[column] for column in columns], most)

    def add_rows(self, names: list[str], reason: str, role: Role = "unused") -> None:
        if names:
            self.rows.setdefault((role, reason), []).extend(names)

    def all_notes(self) -> list[str]:
        if not self.skipped_lines:
            return self.notes
        lines, first = counted(len(self.skipped_lines), "line"), self.skipped_lines[min(self.skipped_lines)]
        return [*self.notes, f"Skipped {lines} of comments or notes, starting with {first!r}."]

    def reading(self, given: Upload) -> Reading:
        columns: dict[tuple[Role, str], list[str]] = {}
        for column, (role, reason) in sorted(self.roles.items()):
            shown: Role = "item" if role == "feature" and self.columns_are_items else role
            columns.setdefault((shown, reason), []).append(self.titles[column])
        self.add_rows([f"line {line}" for line in self.skipped_lines], "a comment or note beside the table")
        options = given.model_dump(exclude_none=True, exclude={"filename"})
        reading = Reading(format=self.format, options=options)
        reading.detected = {name: value for name, value in self.detected.items() if name not in options}
        for (role, reason), names in columns.items():
            too_many = role in ("item", "feature") and len(names) > _MOST_NAMED
            reading.columns.append(
                RoleGroup(role=role, reason=reason, count=len(names), names=[] if too_many else names)
            )
        for (role, reason), names in self.rows.items():
            reading.rows.append(RoleGroup(role=role, reason=reason, count=len(names), names=names[:_MOST_NAMED]))
        return reading


def contents_of(type: DatasetType, ids: list[str], annotations: Iterable[str], facts: Facts, **more: Any) -> Contents:
    """What every dataset shows, with any other fields of `Contents`."""
    shape = {"n_items": len(ids), "n_features": 0, "first_ids": ids[:10], "annotations": list(annotations)}
    return Contents(type=type, facts=facts, **shape | more)
