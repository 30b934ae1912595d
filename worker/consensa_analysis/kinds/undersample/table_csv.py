"""A stored table, or molecules, as a CSV file that can be uploaded again."""

from collections.abc import Iterator

from consensa_analysis.data.molecules import Molecules
from consensa_analysis.data.table import Table
from consensa_analysis.kinds.undersample.molecules import molecule_columns
from consensa_analysis.report.sheets import NamedColumns, csv_column, csv_line, csv_lines, marked


def table_columns(table: Table | Molecules) -> NamedColumns:
    """The columns of `table_csv`."""
    if isinstance(table, Molecules):
        yield from molecule_columns(table)
        return
    yield "id", table.ids
    for name, values in zip(table.features, table.values.T, strict=True):
        yield name, values.tolist()
    yield from table.annotations.items()


def table_csv(table: Table | Molecules) -> Iterator[bytes]:
    """The ids, the features and the annotations, a block of rows at a time. Missing values are left empty."""
    if isinstance(table, Molecules):
        names, columns = zip(*molecule_columns(table), strict=True)
        rows = csv_lines(list(map(csv_column, columns)))
        yield from (marked(csv_line(names), rows), rows)
        return
    texts = [csv_column(table.ids), *map(csv_column, table.annotations.values())]
    yield marked(csv_line(["id", *table.features, *table.annotations]), csv_lines(texts))
    step = max(256, 2**21 // len(table.features))
    for start in range(0, len(table.ids), step):
        ids, *annotations = (column.slice(start, step) for column in texts)
        yield csv_lines([ids, *map(csv_column, table.values[start : start + step].T), *annotations])
