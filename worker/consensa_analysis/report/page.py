"""The report: a runner says what is on it, and this lays it out as one self-contained page."""

import base64
import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from consensa_analysis.report.sheets import Columns
from consensa_analysis.report.views import Finished, Plot, View

_NAME = re.compile(r"`([a-z_][\w.=]*)`")
"""A parameter's name, as messages quote it."""


class Figures:
    """The job's plots of these names, side by side."""

    def __init__(self, *names: str, across: int | None = None) -> None:
        self.names = names
        self.across = across or min(len(names), 2)


@dataclass(frozen=True)
class Grid:
    """A table. Rows past `most` are counted, not shown."""

    columns: Columns
    mark: tuple[str, Any] | None = None
    """Highlight the rows in which this column has this value."""
    most: int = 100


@dataclass(frozen=True)
class Pictures:
    """Small SVG drawings, each with its caption. They go into the page as they are, so must hold no user's text."""

    drawings: list[tuple[bytes, str]]


class Section:
    """A heading, then paragraphs of plain text, figures and tables."""

    def __init__(self, title: str, *blocks: str | Figures | Grid | Pictures) -> None:
        self.title = title
        self.blocks = blocks


@dataclass(frozen=True)
class Page:
    """The answer comes first, with the result's summary and warnings; citations and provenance come last."""

    title: str
    answer: str
    sections: list[Section]
    methods: str


def render_page(job: Finished[Any, Any], page: Page, views: list[View], file: Callable[[str], bytes]) -> str:
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."), autoescape=True, undefined=jinja2.StrictUndefined
    )
    templates.filters.update(cell=_cell, heading=_heading, embed=_embed, json=json.dumps, around_names=_NAME.split)
    captions = {view.name: view.description for view in views if isinstance(view, Plot)}
    return templates.get_template("page.html").render(
        page=page,
        result=job.result,
        captions=captions,
        file=file,
        zip=zip,
        kind=lambda block: type(block).__name__,
    )


def _embed(svg: bytes) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"


def _heading(name: str) -> str:
    acronyms = {"pac", "ari", "nmi", "anmi", "qpi", "fdr", "sd", "au", "bp", "mcc", "rcsi", "bic", "se", "auc"}
    names = {"calinski_harabasz": "Calinski-Harabasz", "davies_bouldin": "Davies-Bouldin", "cramers_v": "Cramér's V"}
    names |= {"dunn": "Dunn", "jaccard": "Jaccard", "least_jaccard": "least Jaccard", "p_value": "p-value"}
    return names.get(name) or " ".join(word.upper() if word in acronyms else word for word in name.split("_"))


def _cell(value: Any) -> str:
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.3f}" if value == 0 or 0.001 <= abs(value) < 1e6 else f"{value:.1e}"
    return str(value)
