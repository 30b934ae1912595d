"""The tables that the two contact kinds share."""

from collections.abc import Sequence
from functools import partial

from consensa.datasets import LeftOut
from consensa.schemas.proteins import TopPrecision
from consensa_analysis.report.page import Grid, Section
from consensa_analysis.report.sheets import Columns, columns_of
from consensa_analysis.report.views import Sheet
from consensa_engine.protein.chain import RANGES


def range_columns(rows: Sequence[TopPrecision | None], prefix: str = "top_L/5") -> Columns:
    """A column of precisions for each range."""
    return {f"{prefix}_{name}": [row and getattr(row, name) for row in rows] for name in RANGES}


def left_out_sheets(left_out: list[LeftOut]) -> list[Sheet]:
    """One, or none if all was used."""
    columns = partial(columns_of, left_out, "id", "reason")
    return [Sheet("left_out", "What could not be used, and why.", columns)] if left_out else []


def left_out_sections(left_out: list[LeftOut]) -> list[Section]:
    return [Section("Left out", Grid(sheet.columns())) for sheet in left_out_sheets(left_out)]
