"""A figure as a list of plain marks, which is written as SVG in a few milliseconds.

A report has a heatmap, a tree and a scatter for every k, and matplotlib takes ten times as long over each. Lengths are
in points, and y runs down. The figure is as large as its marks need, so nothing is ever clipped.
"""

import base64
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from consensa_analysis.report.figures.labels import printable, text_width
from consensa_analysis.report.figures.style import INK
from consensa_engine.arrays import Array, Floats

FONT, SMALL_FONT = 9.0, 8.0
BASELINE = 0.35
"""How far a text's baseline lies below its middle, as a share of its size."""
DOTS_SLOT = "<g></g>"
"""Stands in an SVG for the dots that it was written without."""
_MARGIN = 4

Anchor = Literal["start", "middle", "end"]


@dataclass(frozen=True)
class Text:
    """One line, centred on y. If `turned` it reads upwards, and is centred on x."""

    x: float
    y: float
    text: str
    size: float = FONT
    anchor: Anchor = "start"
    colour: str = INK
    bold: bool = False
    turned: bool = False

    def corners(self) -> Floats:
        length = text_width(self.text, self.size) * (1.15 if self.bold else 1)
        along = np.array([0, length]) - length * ("start", "middle", "end").index(self.anchor) / 2
        across = np.array([-0.6, 0.6]) * self.size
        return np.column_stack([self.x + across, self.y - along] if self.turned else [self.x + along, self.y + across])

    def svg(self) -> str:
        shift = BASELINE * self.size
        place = f'x="{self.x:.1f}" y="{self.y + shift:.1f}"'
        if self.turned:
            place = f'transform="translate({self.x + shift:.1f} {self.y:.1f}) rotate(-90)"'
        style = f'font-size="{self.size:g}" text-anchor="{self.anchor}" fill="{self.colour}"'
        weight = ' font-weight="bold"' if self.bold else ""
        return f"<text {place} {style}{weight}>{escape(self.text, quote=False)}</text>"


@dataclass(frozen=True)
class Line:
    """Through (n, 2) points. A row of NaN lifts the pen."""

    points: Floats
    colour: str = INK
    width: float = 0.8
    dotted: bool = False

    def corners(self) -> Floats:
        return self.points

    def svg(self) -> str:
        dashes = ' stroke-dasharray="1.5 2"' if self.dotted else ""
        return (
            f'<path d="{_path(self.points)}" fill="none" stroke="{self.colour}" stroke-width="{self.width}"{dashes}/>'
        )


@dataclass(frozen=True)
class Area:
    """A filled polygon of (n, 2) points."""

    points: Floats
    colour: str
    opacity: float = 1

    def corners(self) -> Floats:
        return self.points

    def svg(self) -> str:
        return f'<path d="{_path(self.points)}z" fill="{self.colour}" fill-opacity="{self.opacity}"/>'


@dataclass(frozen=True)
class Dots:
    """Round dots of one colour and diameter, at (n, 2) points."""

    points: Floats
    colour: str
    diameter: float

    def corners(self) -> Floats:
        return np.vstack([self.points - self.diameter / 2, self.points + self.diameter / 2])

    def svg(self) -> str:
        path = "".join(f"M{x:.1f} {y:.1f}h.01" for x, y in self.points.tolist())
        return f'<path d="{path}" stroke="{self.colour}" stroke-width="{self.diameter:.1f}" stroke-linecap="round"/>'


@dataclass(frozen=True)
class Cells:
    """A grid of colours that fills a box. `codes` are places in `palette`, of which there are at most 256."""

    left: float
    top: float
    width: float
    height: float
    codes: Array
    palette: Sequence[str]

    def corners(self) -> Floats:
        return np.array([[self.left, self.top], [self.left + self.width, self.top + self.height]])

    def svg(self) -> str:
        from PIL import Image

        image, png = Image.fromarray(self.codes.astype(np.uint8)), io.BytesIO()
        image.putpalette(bytes.fromhex("".join(self.palette).replace("#", "")))
        image.save(png, "png", compress_level=3)
        box = f'x="{self.left:.1f}" y="{self.top:.1f}" width="{self.width:.1f}" height="{self.height:.1f}"'
        crisp = 'preserveAspectRatio="none" image-rendering="optimizeSpeed" style="image-rendering:pixelated"'
        return f'<image {box} {crisp} xlink:href="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"/>'


Mark = Text | Line | Area | Dots | Cells | str
"""Plain text goes into the SVG as it is."""


@dataclass
class Drawing:
    """Marks, of which later ones cover earlier ones."""

    marks: list[Mark] = field(default_factory=list)

    def add(self, *marks: Mark) -> None:
        self.marks += marks

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float = FONT,
        anchor: Anchor = "start",
        *,
        colour: str = INK,
        bold: bool = False,
        turned: bool = False,
    ) -> None:
        self.add(Text(x, y, printable(text), size, anchor, colour, bold, turned))

    def line(self, x: ArrayLike, y: ArrayLike, colour: str = INK, width: float = 0.8, dotted: bool = False) -> None:
        self.add(Line(_points(x, y), colour, width, dotted))

    def area(self, x: ArrayLike, y: ArrayLike, colour: str, opacity: float = 1) -> None:
        self.add(Area(_points(x, y), colour, opacity))

    def band(self, x: Floats, lower: Floats, upper: Floats, colour: str, opacity: float) -> None:
        """The area between two lines."""
        self.area([*x, *x[::-1]], [*lower, *upper[::-1]], colour, opacity)

    def box(self, left: float, top: float, width: float, height: float, colour: str, opacity: float = 1) -> None:
        right, bottom = left + width, top + height
        self.area([left, right, right, left], [top, top, bottom, bottom], colour, opacity)

    def bounds(self) -> tuple[int, int, int, int]:
        """The left, top, width and height of all the marks, with a margin."""
        corners = np.vstack([mark.corners() for mark in self.marks if not isinstance(mark, str)])
        left, top = np.floor(np.nanmin(corners, axis=0)).astype(int).tolist()
        right, bottom = np.ceil(np.nanmax(corners, axis=0)).astype(int).tolist()
        return left - _MARGIN, top - _MARGIN, right - left + 2 * _MARGIN, bottom - top + 2 * _MARGIN

    def bottom(self) -> float:
        """Where the next thing below may start."""
        _, top, _, height = self.bounds()
        return top + height

    def svg(self) -> bytes:
        left, top, width, height = self.bounds()
        start = (
            '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
            f'width="{width}pt" height="{height}pt" viewBox="{left} {top} {width} {height}" '
            'font-family="DejaVu Sans, Arial, Helvetica, sans-serif">'
            f'<rect x="{left}" y="{top}" width="{width}" height="{height}" fill="#ffffff"/>'
        )
        marks = (mark if isinstance(mark, str) else mark.svg() for mark in self.marks)
        return "\n".join([start, *marks, "</svg>\n"]).encode()


def _points(x: ArrayLike, y: ArrayLike) -> Floats:
    return np.column_stack(np.broadcast_arrays(x, y)).astype(np.float64)


def _path(points: Floats) -> str:
    steps, command = [], "M"
    for x, y in points.tolist():
        lifted = math.isnan(x) or math.isnan(y)
        if not lifted:
            steps.append(f"{command}{x:.1f} {y:.1f}")
        command = "M" if lifted else "L"
    return "".join(steps)
