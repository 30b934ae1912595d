"""A `Grid` as the page holds it: its first rows as text, and all its rows as data for the script."""

import math
from dataclasses import dataclass
from typing import Any

from consensa_analysis.report.nouns import Noun, Verbatim
from consensa_analysis.report.page import Grid

_MOST_CELLS, _MOST_ROWS = 1_000_000, 20_000
"""What the page holds of one table. The job's files have the rest."""
_PRINTED_LETTERS, _LONG_WORD = 100, 16
"""About what a line of a printed table holds, and the length beyond which a word may be broken there."""
_ACRONYMS = {"pac", "ari", "nmi", "anmi", "qpi", "fdr", "sd", "au", "bp", "mcc", "rcsi", "bic", "se", "auc"}
_HEADINGS = {
    "calinski_harabasz": "Calinski-Harabasz",
    "davies_bouldin": "Davies-Bouldin",
    "cramers_v": "Cramér's V",
    "dunn": "Dunn",
    "jaccard": "Jaccard",
    "least_jaccard": "least Jaccard",
    "p_value": "p-value",
    "n_items": "items",
    "n_classes": "classes",
    "n_shared": "shared items",
    "n_moved": "moved",
    "mean_jaccard": "mean Jaccard",
}


@dataclass(frozen=True)
class LaidOutTable:
    name: str
    headings: list[str]
    styles: list[str]
    """Each column's class."""
    rows: list[tuple[bool, list[str]]]
    """The first rows: whether each is marked, and its cells."""
    n_rows: int
    n_held: int
    on_paper: str
    """How it is made to fit: `turned` headings, `folded` rows, or "" if it fits as it is."""
    data: dict[str, Any]


def lay_out(grid: Grid, name: str, noun: Noun) -> LaidOutTable | None:
    """None for a table without rows."""
    n_rows = len(next(iter(grid.columns.values()), []))
    if not n_rows:
        return None
    n_held = min(n_rows, _MOST_ROWS, max(grid.most, _MOST_CELLS // len(grid.columns)))
    names = list(grid.columns)
    columns = [values[:n_held] for values in grid.columns.values()]
    headings = [noun.reword(_heading(name)) for name in names]
    texts = [[cell_text(value) for value in values[: grid.most]] for values in columns]
    marked = [False] * len(texts[0])
    if grid.mark:
        marked = [value == grid.mark[1] for value in grid.columns[grid.mark[0]][: grid.most]]
    rows = [(flag, list(cells)) for flag, *cells in zip(marked, *texts, strict=True)]
    data = {
        "name": name,
        "names": names,
        "columns": [_packed(values) for values in columns],
        "byK": {
            k: [(names.index(name), _packed(values[:n_held])) for name, values in changed.items()]
            for k, changed in grid.by_k.items()
        },
        "mark": grid.mark and (names.index(grid.mark[0]), grid.mark[1]),
        "filterBy": names.index(grid.filter_by) if grid.filter_by else None,
        "step": grid.most,
        "total": n_rows,
    }
    words = [_longest_word([heading, *cells]) for heading, cells in zip(headings, texts, strict=True)]
    styles = [_style(values, word) for values, word in zip(columns, words, strict=True)]
    on_paper = ""
    if not _fits_paper(words, styles):
        on_paper = "turned" if _fits_paper([max(_longest_word(cells), 2) for cells in texts], styles) else "folded"
    return LaidOutTable(name, headings, styles, rows, n_rows, n_held, on_paper, data)


def cell_text(value: Any) -> str:
    """As the script's `cellText`, which writes the rows that the reader asks for later."""
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.3f}" if value == 0 or 0.001 <= abs(value) < 1e6 else f"{value:.1e}"
    return str(value)


def _heading(name: str) -> str:
    if isinstance(name, Verbatim):
        return name
    return _HEADINGS.get(name) or " ".join(word.upper() if word in _ACRONYMS else word for word in name.split("_"))


def _packed(values: list[Any]) -> dict[str, Any]:
    """Text that repeats is given once, with a code for each row."""
    distinct = dict.fromkeys(values)
    if 2 * len(distinct) < len(values) and any(isinstance(value, str) for value in distinct):
        codes = {value: code for code, value in enumerate(distinct)}
        return {"levels": list(distinct), "values": [codes[value] for value in values]}
    return {"values": values, "decimals": any(isinstance(value, float) for value in distinct)}


def _style(values: list[Any], longest_word: int) -> str:
    if not any(isinstance(value, str) for value in values):
        return "number"
    return "breaks" if longest_word > _LONG_WORD else ""


def _fits_paper(longest_words: list[int], styles: list[str]) -> bool:
    widths = (_LONG_WORD if style == "breaks" else word for word, style in zip(longest_words, styles, strict=True))
    return sum(2 + width for width in widths) <= _PRINTED_LETTERS


def _longest_word(texts: list[str]) -> int:
    return max((len(word) for text in texts for word in text.split()), default=0)
