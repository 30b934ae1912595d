"""A job's files: declared by its runner, listed in its result, and rendered on request."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Generic, TypeVar

from consensa.results import File
from consensa.spec import ResultT
from consensa_analysis.jobs.storage import Storage
from consensa_analysis.report.sheets import Columns, NamedColumns, sheet_csv, sheet_json, streamed_json

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T")
SpecT = TypeVar("SpecT")
Render = Callable[[], Iterable[bytes]]


@dataclass(frozen=True)
class Finished(Generic[SpecT, ResultT]):
    """A job that has succeeded, as its kind's `views` and `page` are given it."""

    id: str
    spec: SpecT
    result: ResultT
    storage: Storage

    def artifact(self, name: str, cls: type[T]) -> T:
        return self.storage.artifact(self.id, name, cls)


@dataclass(frozen=True)
class Sheet:
    """A table, as `NAME.csv` for spreadsheets and `NAME.json` for programs."""

    name: str
    description: str
    columns: Callable[[], Columns]
    on_request: bool = False


@dataclass(frozen=True)
class LargeSheet:
    """A table that may not fit in memory as lists. Both its forms are written in pieces, and the workbook omits it."""

    name: str
    description: str
    csv: Render
    columns: Callable[[], NamedColumns]
    on_request: bool = False


@dataclass(frozen=True, eq=False)
class Plot:
    """A figure, as `NAME.svg` and `NAME.png`. The description is its caption."""

    name: str
    description: str
    draw: Callable[["Figure"], None]
    size: tuple[float, float] = (5, 4)
    """In inches; the report is 10 wide."""
    on_request: bool = False


@dataclass(frozen=True)
class Document:
    """Any other file. Its name has its extension."""

    name: str
    description: str
    render: Render
    on_request: bool = False


View = Sheet | LargeSheet | Plot | Document


def listed_files(views: list[View]) -> list[File]:
    """What a result lists: each form of each view."""
    return [File(name=d.name, description=d.description, on_request=d.on_request) for d in _documents(views)]


def renderers(views: list[View]) -> dict[str, Render]:
    """By the name of each listed file, the function that makes it."""
    return {document.name: document.render for document in _documents(views)}


def _documents(views: list[View]) -> Iterable[Document]:
    figure_of = lru_cache(1)(_drawn)  # A figure's two forms are mostly fetched one after the other.
    for view in views:
        if isinstance(view, Sheet):
            yield Document(f"{view.name}.csv", view.description, partial(_sheet, view, sheet_csv), view.on_request)
            yield Document(f"{view.name}.json", view.description, partial(_sheet, view, sheet_json), True)
        elif isinstance(view, LargeSheet):
            yield Document(f"{view.name}.csv", view.description, view.csv, view.on_request)
            yield Document(f"{view.name}.json", view.description, partial(streamed_json, view.columns), True)
        elif isinstance(view, Plot):
            for form in ("svg", "png"):
                render = partial(_plot, partial(figure_of, view), form)
                yield Document(f"{view.name}.{form}", view.description, render, view.on_request)
        else:
            yield view
    if sheets := [view for view in views if isinstance(view, Sheet)]:
        yield Document("tables.xlsx", "All the tables as one Excel workbook.", partial(_workbook, sheets), True)


def _workbook(sheets: list[Sheet]) -> list[bytes]:
    from consensa_analysis.report.workbook import workbook

    return [workbook((sheet.name, sheet.columns()) for sheet in sheets)]


def _sheet(sheet: Sheet, write: Callable[[Columns], bytes]) -> list[bytes]:
    return [write(sheet.columns())]


def _drawn(plot: Plot) -> "Figure":
    from consensa_analysis.report.canvas import drawn

    return drawn(plot.draw, plot.size)


def _plot(figure: Callable[[], "Figure"], form: str) -> list[bytes]:
    from consensa_analysis.report.canvas import saved

    return [saved(figure(), form)]
