"""The one place that makes and saves a matplotlib figure."""

import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from consensa_analysis.report.figures.drawing import BASELINE, Area, Cells, Dots, Drawing, Line, Mark, Text
from consensa_analysis.report.figures.style import MUTED

_STYLE = {
    "axes.edgecolor": MUTED,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    # Fixed places: automatic layout draws a figure twice.
    "axes.titley": 1.0,
    "figure.subplot.bottom": 0.14,
    "figure.subplot.left": 0.13,
    "figure.subplot.right": 0.97,
    "figure.subplot.top": 0.93,
    "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
    "font.size": 9.5,
    "legend.fontsize": 9,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "consensa",
    "text.parse_math": False,
}

DPI = 300
"""What journals ask of a figure in colour."""

# No date, so that a figure is the same whenever it is drawn; and light compression, which takes half the time.
_OPTIONS: dict[str, dict[str, Any]] = {
    "svg": {"metadata": {"Date": None}},
    "png": {"pil_kwargs": {"compress_level": 2}},
}
_ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}


@dataclass(frozen=True)
class Drawn:
    """A figure that is ready to save."""

    figure: Figure
    box: Bbox | None = None
    """The inches to save, where labels reach beyond the figure's own."""

    def saved(self, form: str) -> bytes:
        """As `svg` or `png`."""
        out = io.BytesIO()
        with _styled():
            self.figure.savefig(out, format=form, dpi=DPI, bbox_inches=self.box, **_OPTIONS[form])
        return out.getvalue()


def drawn(draw: Callable[[Figure], None], size: tuple[float, float], reword: Callable[[str], str] = str) -> Drawn:
    """A new figure of `size` inches, on which `draw` has drawn. It grows to hold every label whole."""
    with _styled():
        figure = Figure(size)
        draw(figure)
        for axes in figure.axes:
            for title in (axes.xaxis.label, axes.yaxis.label):
                title.set_text(reword(title.get_text()))
        whole = Bbox.union([figure.bbox_inches, figure.get_tightbbox().padded(0.02)])
    return Drawn(figure, None if whole.bounds == figure.bbox_inches.bounds else whole)


def painted(drawing: Drawing) -> Drawn:
    """The drawing's marks on a figure, which can then be saved as a PNG."""
    left, top, width, height = drawing.bounds()
    with _styled():
        figure = Figure((width / 72, height / 72))
        axes = figure.add_axes((0, 0, 1, 1))
        axes.set_axis_off()
        for layer, mark in enumerate(drawing.marks):
            _paint(axes, mark).set_zorder(layer)
        axes.set(xlim=(left, left + width), ylim=(top + height, top))
    return Drawn(figure)


def _paint(axes: Axes, mark: Mark) -> Artist:
    match mark:
        case Text():
            shift = BASELINE * mark.size
            x, y = (mark.x + shift, mark.y) if mark.turned else (mark.x, mark.y + shift)
            style = {"size": mark.size, "color": mark.colour, "weight": "bold" if mark.bold else "normal"}
            turn = {"rotation": 90 * mark.turned, "rotation_mode": "anchor"}
            return axes.text(x, y, mark.text, style | turn, ha=_ALIGNMENTS[mark.anchor], va="baseline")
        case Line():
            dashes = ":" if mark.dotted else "-"
            return axes.plot(*mark.points.T, dashes, color=mark.colour, linewidth=mark.width)[0]
        case Area():
            return axes.fill(*mark.points.T, color=mark.colour, alpha=mark.opacity, linewidth=0)[0]
        case Dots():
            return axes.plot(*mark.points.T, "o", color=mark.colour, markersize=mark.diameter, markeredgewidth=0)[0]
        case Cells():
            pixels = (255 * to_rgba_array(list(mark.palette))).round().astype(np.uint8)[mark.codes]
            extent = (mark.left, mark.left + mark.width, mark.top + mark.height, mark.top)
            return axes.imshow(pixels, aspect="auto", interpolation="nearest", extent=extent)
    raise ValueError(f"Only an SVG can hold {mark!r}.")


@contextmanager
def _styled() -> Iterator[None]:
    """A library's caller has a style too. Neither may change the other."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield
