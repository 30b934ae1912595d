"""The picks laid out on microplates, row by row in their order."""

from string import ascii_uppercase

from consensa.kinds.pick import PLATE_COLUMNS, Pick
from consensa_analysis.report.sheets import Columns

_ROW_NAMES = [*ascii_uppercase, *(f"A{letter}" for letter in ascii_uppercase)]


def plate_map(spec: Pick, picks: Columns) -> Columns:
    """A row for each pick, with its plate and well."""
    rows, columns = _rows_and_columns(spec)
    wells = [(row, column) for row in rows for column in columns if column not in spec.empty_columns]
    places = [(place // len(wells) + 1, *wells[place % len(wells)]) for place in range(len(picks["id"]))]
    return {
        "plate": [plate for plate, _, _ in places],
        "well": [f"{row}{column:02}" for _, row, column in places],
        "row": [row for _, row, _ in places],
        "column": [column for _, _, column in places],
        **{name: picks[name] for name in ("id", "rank", "smiles", "cluster") if name in picks},
    }


def plate_layout(spec: Pick, picks: Columns, shown: str = "id") -> Columns:
    """The plates as they look, one below another, with the column `shown` in each well."""
    rows, columns = _rows_and_columns(spec)
    listed = plate_map(spec, picks)
    contents = dict(zip(zip(listed["plate"], listed["row"], listed["column"], strict=True), listed[shown], strict=True))
    lines = [(plate, row) for plate in range(1, listed["plate"][-1] + 1) for row in rows]
    return {
        "plate": [plate for plate, _ in lines],
        "row": [row for _, row in lines],
        **{str(column): [contents.get((*line, column)) for line in lines] for column in columns},
    }


def _rows_and_columns(spec: Pick) -> tuple[list[str], range]:
    width = PLATE_COLUMNS[spec.plate_wells]
    return _ROW_NAMES[: spec.plate_wells // width], range(1, width + 1)
