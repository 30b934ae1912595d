"""The one place that makes and saves a matplotlib figure."""

import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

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
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": 9,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "consensa",
    "text.parse_math": False,
}


# No date, so that a figure is the same whenever it is drawn; and light compression, which takes half the time.
_OPTIONS: dict[str, dict[str, Any]] = {
    "svg": {"metadata": {"Date": None}},
    "png": {"pil_kwargs": {"compress_level": 2}},
}


def drawn(draw: Callable[[Figure], None], size: tuple[float, float]) -> Figure:
    """A new figure of `size` inches, on which `draw` has drawn."""
    with _styled():
        figure = Figure(size)
        draw(figure)
    return figure


def saved(figure: Figure, form: str) -> bytes:
    """The figure as `svg` or `png`."""
    out = io.BytesIO()
    with _styled():
        figure.savefig(out, format=form, dpi=160, **_OPTIONS[form])
    return out.getvalue()


@contextmanager
def _styled() -> Iterator[None]:
    """A library's caller has a style too. Neither may change the other."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield
