"""What a report is made of. A kind's `page` lists these parts, and the package `html` lays them out.

Every table can be sorted, searched and saved, every figure can be saved, and "item" in any text becomes the reader's
word. A kind need do nothing for that.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from consensa_analysis.report.figures.colouring import Colouring
from consensa_analysis.report.figures.scatter import Plane
from consensa_analysis.report.sheets import Columns
from consensa_analysis.report.views import Chart, Plot
from consensa_engine.arrays import Ints


class Figures:
    """Figures side by side: the job's own by name, or others that only the report has."""

    def __init__(self, *figures: str | Plot | Chart, across: int | None = None) -> None:
        self.figures = figures
        self.across = across or min(len(figures), 2)


@dataclass(frozen=True)
class Grid:
    """A table. Rows past `most` are shown when the reader asks for them."""

    columns: Columns
    mark: tuple[str, Any] | None = None
    """Highlight the rows in which this column has this value. A mark on `k` follows the reader's choice of k."""
    most: int = 100
    name: str | None = None
    """What its file is called; by default, after its section."""
    by_k: Mapping[int, Columns] = field(default_factory=dict)
    """The columns that change with k, as they are at each."""
    filter_by: str | None = None
    """A column whose values are offered as a choice."""


@dataclass(frozen=True)
class Pictures:
    """Small SVG drawings, each with its caption. They go into the page as they are, so must hold no user's text."""

    drawings: list[tuple[bytes, str]]


@dataclass(frozen=True)
class Scatter:
    """The items as points, which the reader colours by the clusters at the k on show, or by an annotation."""

    name: str
    description: str
    plane: Plane
    by_k: Mapping[int, Colouring]
    annotations: Sequence[Colouring]


@dataclass(frozen=True)
class AtK:
    """Blocks for each k of the page. Those of the k that the reader chose are shown."""

    blocks: Mapping[int, Sequence["Block"]]


@dataclass(frozen=True)
class Beside:
    """Two narrow blocks, side by side where there is room."""

    left: "Block"
    right: "Block"


Block = str | Figures | Grid | Pictures | Scatter | AtK | Beside


class Section:
    """A heading, then paragraphs of plain text, figures and tables."""

    def __init__(self, title: str, *blocks: Block) -> None:
        self.title = title
        self.blocks = blocks


@dataclass(frozen=True)
class Page:
    """The answer comes first, with the result's summary and warnings; citations and provenance come last."""

    title: str
    answer: str
    sections: list[Section]
    methods: str
    findings: Mapping[str, str | AtK] = field(default_factory=dict)
    """The answer in plain sentences, each under a label such as "How sure"."""
    labels: Mapping[int, Ints] = field(default_factory=dict)
    """Each item's cluster at every k that the reader can switch to."""
    k: int | None = None
    """The k of the answer, at which the page opens."""
