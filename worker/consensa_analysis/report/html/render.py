"""Filling the template with a job's `Page`."""

import json
import re
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

import pydantic_core

from consensa_analysis.report.answer import answer_of
from consensa_analysis.report.figures.scatter import scatter
from consensa_analysis.report.html.images import Image, image, row_classes, scatter_data
from consensa_analysis.report.html.policy import assets
from consensa_analysis.report.html.tables import LaidOutTable, cell_text, lay_out
from consensa_analysis.report.nouns import Verbatim
from consensa_analysis.report.page import Figures, Grid, Page, Scatter
from consensa_analysis.report.sheets import FORMULA
from consensa_analysis.report.views import Chart, Finished, Gallery, Plot, View, file_stem

if TYPE_CHECKING:
    import jinja2

_PARAMETER = re.compile(r"`([a-z_][\w.=]*)`")
"""A parameter's name, as messages quote it."""


def render_page(job: Finished[Any, Any], page: Page, views: list[View], gallery: Gallery) -> str:
    """The whole report. It refers to nothing outside itself."""
    figures = {view.name: view for view in views if isinstance(view, Plot | Chart)}
    inputs = job.result.provenance.inputs
    return _template().render(
        page=page,
        result=job.result,
        summary=answer_of(job, page).details,
        files=[file for file in job.result.files if not file.name.endswith(".json")],
        parts=_Parts(job, page, figures, gallery),
        say=job.noun.reword,
        assets=assets(),
        settings={
            "k": page.k,
            "stem": file_stem(inputs[0].filename.partition(".")[0]) if inputs else "",
            "formula": FORMULA.pattern.replace(r"\A", "^").replace(r"\Z", "$"),
        },
    )


@dataclass
class _Parts:
    """What the template calls to lay out a table or a figure."""

    job: Finished[Any, Any]
    page: Page
    figures: dict[str, Plot | Chart]
    gallery: Gallery
    _table_names: list[str] = field(default_factory=list)

    row_classes = staticmethod(row_classes)
    scatter_data = staticmethod(scatter_data)
    file_stem = staticmethod(file_stem)

    def table(self, grid: Grid, section: str, k: int | None) -> LaidOutTable | None:
        """It is named after its section, unless it has a name; a name that is taken gets a number."""
        name = grid.name or file_stem(self.job.noun.reword(section)).removeprefix("the_") or "table"
        name += "" if k is None else f"_k{k}"
        self._table_names.append(name)
        uses = self._table_names.count(name)
        return lay_out(grid, name if uses == 1 else f"{name}_{uses}", self.job.noun)

    def images(self, block: Figures) -> list[Image]:
        figures = [self.figures[figure] if isinstance(figure, str) else figure for figure in block.figures]
        return [image(figure.name, figure.description, self.gallery.svg(figure)) for figure in figures]

    def scatter_image(self, block: Scatter) -> Image:
        assert self.page.k is not None
        return image(block.name, block.description, scatter(block.plane, block.by_k[self.page.k]).svg())


def _around_names(text: str) -> list[str]:
    """Prose and parameters' names by turns. In the user's own words a backtick is only a backtick."""
    return [text] if isinstance(text, Verbatim) else _PARAMETER.split(text)


def _script_data(data: Any) -> str:
    """JSON without a `<`, so that no text in it can end its element."""
    return pydantic_core.to_json(data, inf_nan_mode="null").decode().replace("<", "\\u003c")


@cache
def _template() -> "jinja2.Template":
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(cell=cell_text, json=json.dumps, script_data=_script_data, around_names=_around_names)
    templates.globals.update(zip=zip, kind=lambda block: type(block).__name__)
    return templates.get_template("page.html")
