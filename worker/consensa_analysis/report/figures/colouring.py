"""Colours for a value of each item, with their legend: for the tracks of a heatmap and the points of a scatter."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from consensa_analysis.report.figures.axes import number_label
from consensa_analysis.report.figures.drawing import SMALL_FONT, Cells, Drawing
from consensa_analysis.report.figures.labels import distinct_labels, short, text_width
from consensa_analysis.report.figures.style import (
    CLASS_COLOURS,
    CLUSTER_COLOURS,
    CLUSTER_PALETTE,
    NO_COLOUR,
    colour_codes,
)
from consensa_engine.arrays import Array, Flags, Ints

_SHADES = 33
_LINE, _SWATCH, _RAMP = 13, 8, 70


@dataclass(frozen=True)
class Colouring:
    """`codes` are places in `palette`, whose first colour is for none or unknown."""

    title: str
    codes: Array
    palette: Sequence[str]
    keys: Sequence[tuple[int, str]] = ()
    """The legend: codes with their labels."""
    ends: tuple[str, str] | None = None
    """For a ramp of colours, the labels of its two ends."""
    clusters: Ints | None = None
    """For clusters, their numbers. They are written on the colours, so that none is known by its colour alone."""
    hollow: Flags | None = None
    """The items in doubt."""


def by_cluster(labels: Ints, doubtful: Flags | None = None) -> Colouring:
    """Labels are from 1, and -1 is noise. Where colours repeat, no legend names them."""
    present = np.unique(labels)
    keys = [(cluster, str(cluster)) for cluster in present.tolist() if cluster > 0]
    if present.max(initial=0) > len(CLUSTER_COLOURS):
        keys = []
    keys += [(0, "none")] if present.min(initial=1) < 1 else []
    return Colouring("Cluster", colour_codes(labels), CLUSTER_PALETTE, keys, clusters=labels, hollow=doubtful)


def by_class(title: str, levels: Sequence[str], codes: Ints, counts: Ints | None = None, offset: int = 0) -> Colouring:
    """`codes` are places in `levels`, or -1. If the classes outnumber the colours, those of least `counts` get none.

    The colours start `offset` places into the palette.
    """
    if counts is None:
        counts = np.bincount(codes[codes >= 0], minlength=len(levels))
    kept = np.sort(np.argsort(-counts, kind="stable")[: len(CLASS_COLOURS)])
    colour_of = np.zeros(len(levels) + 1, np.int64)
    colour_of[kept] = np.arange(1, len(kept) + 1)
    keys = list(enumerate(distinct_labels([levels[level] for level in kept], 28), 1))
    if (colour_of[codes] == 0).any():
        keys.append((0, "unknown" if len(kept) == len(levels) else "other or unknown"))
    return Colouring(title, colour_of[codes], (NO_COLOUR, *CLASS_COLOURS[offset:], *CLASS_COLOURS[:offset]), keys)


def colour_offsets(class_counts: Sequence[int]) -> list[int]:
    """For annotations with so many classes each, an `offset` that gives each its own colours while they last."""
    return [sum(class_counts[:place]) % len(CLASS_COLOURS) for place in range(len(class_counts))]


def by_value(
    title: str, values: Array, span: tuple[float, float] | None = None, colour_map: str = "viridis"
) -> Colouring:
    """Values of any shape on a ramp over `span`, by default their range. NaN is unknown."""
    known = np.isfinite(values)
    if span is None:
        span = (float(values[known].min()), float(values[known].max())) if known.any() else (0, 1)
    low, high = span
    shares = np.clip((np.where(known, values, low) - low) / ((high - low) or 1), 0, 1)
    codes = np.where(known, 1.5 + shares * (_SHADES - 1), 0).astype(np.uint8)
    keys = [] if known.all() else [(0, "unknown")]
    return Colouring(title, codes, _ramp(colour_map), keys, (number_label(low), number_label(high)))


def draw_legends(drawing: Drawing, colourings: Sequence[Colouring], left: float, width: float) -> None:
    """Below all else, each legend on a line of its own, or on more if it is wider than `width`."""
    y = drawing.bottom() + 6
    titles = distinct_labels([colouring.title for colouring in colourings], 30)
    for colouring, title in zip(colourings, titles, strict=True):
        if not colouring.keys and not colouring.ends:
            continue
        drawing.text(left, y, title, SMALL_FONT, bold=True)
        x = left + 1.15 * text_width(title, SMALL_FONT) + 8
        if colouring.ends:
            x = _draw_ramp(drawing, colouring.palette[1:], colouring.ends, x, y)
        for code, label in colouring.keys:
            length = _SWATCH + 3 + text_width(label, SMALL_FONT)
            if x + length > left + width:
                x, y = left + 10, y + _LINE
            drawing.box(x, y - _SWATCH / 2, _SWATCH, _SWATCH, colouring.palette[code])
            drawing.text(x + _SWATCH + 3, y, label, SMALL_FONT)
            x += length + 9
        y += _LINE + 1


def _draw_ramp(drawing: Drawing, palette: Sequence[str], ends: tuple[str, str], x: float, y: float) -> float:
    """Returns where the next key may start."""
    low, high = (short(end, 20) for end in ends)
    drawing.text(x, y, low, SMALL_FONT)
    x += text_width(low, SMALL_FONT) + 4
    drawing.add(Cells(x, y - _SWATCH / 2, _RAMP, _SWATCH, np.arange(len(palette))[np.newaxis], palette))
    drawing.text(x + _RAMP + 4, y, high, SMALL_FONT)
    return x + _RAMP + text_width(high, SMALL_FONT) + 14


@cache
def _ramp(colour_map: str) -> tuple[str, ...]:
    from matplotlib import colormaps
    from matplotlib.colors import to_hex

    return (NO_COLOUR, *map(to_hex, colormaps[colour_map](np.linspace(0, 1, _SHADES))))
