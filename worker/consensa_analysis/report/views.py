"""A job's files: declared by its runner, listed in its result, and rendered on request."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, cast

from consensa.results import File
from consensa.spec import ResultT, Spec
from consensa_analysis.jobs.storage import Storage
from consensa_analysis.report.figures.drawing import Drawing
from consensa_analysis.report.nouns import Noun, noun_of
from consensa_analysis.report.sheets import (
    Columns,
    MatrixRows,
    NamedColumns,
    matrix_columns,
    matrix_csv,
    sheet_csv,
    sheet_json,
    streamed_json,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from consensa_analysis.report.canvas import Drawn

T = TypeVar("T")
SpecT = TypeVar("SpecT")
Render = Callable[[], Iterable[bytes]]

_LONGEST_STEM = 40


@dataclass(frozen=True)
class Finished(Generic[SpecT, ResultT]):
    """A job that has succeeded, as its kind's `views` and `page` are given it."""

    id: str
    spec: SpecT
    result: ResultT
    storage: Storage
    _made: dict[object, Any] = field(default_factory=dict, compare=False, repr=False)

    @cached_property
    def noun(self) -> Noun:
        """What the reader calls the job's items."""
        return noun_of(cast(Spec[Any], self.spec), self.result, self.storage)

    def once(self, make: Callable[[Self], T]) -> T:
        """`make(self)`, kept for the job's other files."""
        if make not in self._made:
            self._made[make] = make(self)
        return cast(T, self._made[make])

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
    """A matplotlib figure, as `NAME.svg` and `NAME.png`. The description is its caption."""

    name: str
    description: str
    draw: Callable[["Figure"], None]
    size: tuple[float, float] = (5, 4)
    """In inches; the report is 10 wide."""
    on_request: bool = False
    formerly: str | None = None
    """The name under which the results of earlier releases list it."""


@dataclass(frozen=True, eq=False)
class Chart:
    """As `Plot`, for a figure that is a `Drawing`."""

    name: str
    description: str
    draw: Callable[[], Drawing]
    on_request: bool = False
    formerly: str | None = None


@dataclass(frozen=True)
class Document:
    """Any other file. Its name has its extension."""

    name: str
    description: str
    render: Render
    on_request: bool = False


View = Sheet | LargeSheet | Plot | Chart | Document


class Gallery:
    """Draws one job's figures. Each SVG is kept, since both its file and the report need it."""

    def __init__(self, noun: Noun) -> None:
        self._noun = noun
        self._svgs: dict[Plot | Chart, bytes] = {}
        self._drawn = lru_cache(1)(self._draw)  # A figure's two forms are mostly fetched one after the other.

    def svg(self, figure: Plot | Chart) -> bytes:
        if figure not in self._svgs:
            self._svgs[figure] = figure.draw().svg() if isinstance(figure, Chart) else self._drawn(figure).saved("svg")
        return self._svgs[figure]

    def png(self, figure: Plot | Chart) -> bytes:
        return self._drawn(figure).saved("png")

    def _draw(self, figure: Plot | Chart) -> "Drawn":
        from consensa_analysis.report.canvas import drawn, painted

        if isinstance(figure, Chart):
            return painted(figure.draw())
        return drawn(figure.draw, figure.size, self._noun.reword)


def matrix_sheet(
    name: str, description: str, matrix: Callable[[], tuple[list[str], MatrixRows]], on_request: bool
) -> LargeSheet:
    """A symmetric matrix of the items. `matrix` loads its ids and its rows."""
    return LargeSheet(name, description, lambda: matrix_csv(*matrix()), lambda: matrix_columns(*matrix()), on_request)


def listed_files(views: list[View], noun: Noun) -> list[File]:
    """What a result lists: each form of each view."""
    return [
        File(name=document.name, description=noun.reword(document.description), on_request=document.on_request)
        for document in _documents(views, Gallery(noun))
    ]


def renderers(views: list[View], gallery: Gallery) -> dict[str, Render]:
    """By the name of each file that a result lists, or that one of an earlier release does, what makes it."""
    renamed: list[View] = [
        replace(view, name=view.formerly) for view in views if isinstance(view, Plot | Chart) and view.formerly
    ]
    return {document.name: document.render for document in _documents([*renamed, *views], gallery)}


def _documents(views: list[View], gallery: Gallery) -> Iterable[Document]:
    for view in views:
        if isinstance(view, Sheet):
            yield Document(f"{view.name}.csv", view.description, partial(_sheet, view, sheet_csv), view.on_request)
            yield Document(f"{view.name}.json", view.description, partial(_sheet, view, sheet_json), True)
        elif isinstance(view, LargeSheet):
            yield Document(f"{view.name}.csv", view.description, view.csv, view.on_request)
            yield Document(f"{view.name}.json", view.description, partial(streamed_json, view.columns), True)
        elif isinstance(view, Plot | Chart):
            for form, write in (("svg", gallery.svg), ("png", gallery.png)):
                yield Document(f"{view.name}.{form}", view.description, partial(_figure, view, write), view.on_request)
        else:
            yield view
    if sheets := [view for view in views if isinstance(view, Sheet)]:
        yield Document("tables.xlsx", "All the tables as one Excel workbook.", partial(_workbook, sheets), True)


def _workbook(sheets: list[Sheet]) -> list[bytes]:
    from consensa_analysis.report.workbook import workbook

    return [workbook((sheet.name, sheet.columns()) for sheet in sheets)]


def _sheet(sheet: Sheet, write: Callable[[Columns], bytes]) -> list[bytes]:
    return [write(sheet.columns())]


def _figure(figure: Plot | Chart, write: Callable[[Plot | Chart], bytes]) -> list[bytes]:
    return [write(figure)]


def file_stem(text: str, most: int = _LONGEST_STEM) -> str:
    """Any text as a part of a file's name: at most so many small letters, digits and underscores.

    Examples
    --------
    >>> file_stem("Größe (cm)/2")
    'groe_cm_2'
    """
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return "_".join(re.findall(r"[a-z0-9]+", plain))[:most].rstrip("_")


def distinct_stems(names: list[str], most: int = _LONGEST_STEM) -> list[str]:
    """Each name's `file_stem`, or its number if that is empty. A stem that is taken gets the number too."""
    stems = list[str]()
    for number, name in enumerate(names, 1):
        stem = file_stem(name, most) or str(number)
        while stem in stems:
            stem += f"_{number}"
        stems.append(stem)
    return stems
