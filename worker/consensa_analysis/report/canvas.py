"""The one place that makes and saves a matplotlib figure."""

import io
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from consensa_analysis.report.figures.style import MUTED

warnings.filterwarnings("ignore", "Glyph .* missing")
matplotlib.rcParams.update(
    {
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
)


# No date, so that a figure is the same whenever it is drawn; and light compression, which takes half the time.
_OPTIONS: dict[str, dict[str, Any]] = {
    "svg": {"metadata": {"Date": None}},
    "png": {"pil_kwargs": {"compress_level": 2}},
}


def drawn(draw: Callable[[Figure], None], size: tuple[float, float]) -> Figure:
    figure = Figure(size)
    draw(figure)
    return figure


def saved(figure: Figure, form: str) -> bytes:
    out = io.BytesIO()
    figure.savefig(out, format=form, dpi=160, **_OPTIONS[form])
    return out.getvalue()
