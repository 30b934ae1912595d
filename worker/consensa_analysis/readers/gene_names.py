"""Finding the genes' names among the columns that describe a table's features."""

import re
from collections.abc import Mapping, Sequence

from consensa_analysis.readers.cells import MISSING_LABELS, Cells

_HEADINGS = (
    r"(.*[\s_.-])?(gene|hgnc|mgi|hugo)?[\s_.-]*symbols?|hugo|hgnc",
    r"(.*[\s_.-])?gene[\s_.-]*names?(\s*\(primary\))?|(.*[\s_.-])?genes?|gn|feature[\s_.-]*name",
    r"name|description|gene[\s_.-]*title",
)
"""Of the columns that hold them, the surest first. GCT files keep them under Description."""
_NO_NAME = {*MISSING_LABELS, "", "na", "---", "-", "-666"}


def gene_names_of(cells: Cells, features: list[str]) -> dict[str, str]:
    """By feature, for a table with a row for each. Its columns that are neither ids nor samples are searched."""
    titles = cells.record.titles
    columns = [column for column in cells.record.having("annotation", "unused") if _rank(titles[column]) is not None]
    texts = cells.text(columns) if columns else []
    return gene_names_among(features, {titles[c]: text.to_list() for c, text in zip(columns, texts, strict=True)})


def gene_names_among(features: list[str], columns: Mapping[str, Sequence[str | None]]) -> dict[str, str]:
    """From the surest column that holds any. A cell that only repeats the feature's id is no name."""
    ranks = {title: rank for title in columns if (rank := _rank(title)) is not None}
    for title in sorted(ranks, key=ranks.__getitem__):
        pairs = zip(features, columns[title], strict=True)
        if names := {feature: name for feature, name in pairs if name and name != feature and name not in _NO_NAME}:
            return names
    return {}


def _rank(title: str) -> int | None:
    return next((rank for rank, heading in enumerate(_HEADINGS) if re.fullmatch(heading, title, re.IGNORECASE)), None)
