"""A pair of axes on a `Drawing`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from consensa_analysis.report.figures.drawing import FONT, SMALL_FONT, Drawing
from consensa_analysis.report.figures.labels import text_width
from consensa_analysis.report.figures.style import MUTED
from consensa_engine.arrays import Floats

Span = tuple[float, float]
_TICK = 3


@dataclass(frozen=True)
class Axes:
    """A box that shows the values from `xs[0]` to `xs[1]` rightwards, and from `ys[0]` to `ys[1]` upwards."""

    width: float
    height: float
    xs: Span
    ys: Span
    left: float = 0
    top: float = 0

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def x(self, values: ArrayLike) -> Floats:
        low, high = self.xs
        return self.left + self.width * (np.asarray(values, np.float64) - low) / (high - low)

    def y(self, values: ArrayLike) -> Floats:
        low, high = self.ys
        return self.bottom - self.height * (np.asarray(values, np.float64) - low) / (high - low)

    def draw_x(self, drawing: Drawing, title: str, ticks: Sequence[tuple[float, str]] | None = None) -> None:
        """The lower edge, with round values unless `ticks` gives values and their labels."""
        drawing.line([self.left, self.left + self.width], self.bottom, MUTED)
        for value, label in round_ticks(self.xs) if ticks is None else ticks:
            x = float(self.x(value))
            drawing.line(x, [self.bottom, self.bottom + _TICK], MUTED)
            drawing.text(x, self.bottom + 10, label, SMALL_FONT, "middle")
        if title:
            drawing.text(self.left + self.width / 2, self.bottom + 24, title, FONT, "middle")

    def draw_y(self, drawing: Drawing, title: str, ticks: Sequence[tuple[float, str]] | None = None) -> None:
        """The left edge, likewise."""
        drawing.line(self.left, [self.top, self.bottom], MUTED)
        ticks = round_ticks(self.ys) if ticks is None else ticks
        for value, label in ticks:
            y = float(self.y(value))
            drawing.line([self.left - _TICK, self.left], y, MUTED)
            drawing.text(self.left - 5, y, label, SMALL_FONT, "end")
        if title:
            widest = max((text_width(label, SMALL_FONT) for _, label in ticks), default=0)
            drawing.text(self.left - 14 - widest, self.top + self.height / 2, title, FONT, "middle", turned=True)


def padded(values: ArrayLike, share: float = 0.05) -> Span:
    """The values' range, widened by this share on each side. It is never empty."""
    low, high = float(np.min(values)), float(np.max(values))
    margin = share * (high - low) if high - low > 1e-9 * max(abs(low), abs(high)) else abs(high) or 1
    return low - margin, high + margin


def round_ticks(span: Span, most: int = 5) -> list[tuple[float, str]]:
    """Round values within the span, with their labels."""
    from matplotlib.ticker import MaxNLocator

    low, high = span
    slack = 1e-9 * (high - low)
    values = np.asarray(MaxNLocator(most, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high)).tolist()
    return [(value, number_label(value, 6)) for value in values if low - slack <= value <= high + slack]


def number_label(value: float, digits: int = 3) -> str:
    """To so many significant digits, with a proper minus sign, and in full up to a million."""
    rounded = float(f"{value:.{digits}g}") + 0.0
    return f"{rounded:,g}".replace("-", "−")


def axis_name(axis: int, explained: Sequence[float] | Floats, stem: str = "PC") -> str:
    """Such as `PC1 (42%)`; empty for a component that does not exist."""
    return f"{stem}{axis + 1} ({explained[axis]:.0%})" if axis < len(explained) else ""
