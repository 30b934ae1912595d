"""A table as it was read."""

from dataclasses import dataclass

from consensa.datasets import Contents, DatasetType, Orientation
from consensa_analysis.data.table import Table
from consensa_analysis.readers.facts import describe


@dataclass
class Reading:
    table: Table
    id_column: str | None
    notes: list[str]
    """What was skipped or assumed."""
    counts: dict[str, int]

    def dataset(self, type: DatasetType, items: Orientation | None) -> tuple[Contents, Table]:
        return describe(self.table, type, items, self.notes, self.counts, self.id_column), self.table
