"""Figures of clustered genes: their values as a heatmap, and each cluster's profile."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from consensa.wording import counted
from consensa_analysis.report.figures.axes import Axes, number_label, padded, round_ticks
from consensa_analysis.report.figures.colouring import Colouring, by_value
from consensa_analysis.report.figures.drawing import SMALL_FONT, Drawing
from consensa_analysis.report.figures.heatmap import MOST_CELLS, Side, heatmap, spaced
from consensa_analysis.report.figures.labels import distinct_labels, text_width
from consensa_analysis.report.figures.style import CLUSTER_COLOURS, MUTED
from consensa_analysis.report.sampling import evenly
from consensa_engine.arrays import Floats

MOST_PROFILES = 12
_MOST_NAMED = 30
_PANEL_WIDTH, _PANEL_HEIGHT = 135, 75


def value_heatmap(values: Floats, features: Sequence[str], rows: Side) -> Drawing:
    """`values` is (rows, features), and the features keep their order."""
    shown = evenly(len(features), MOST_CELLS)
    columns = Side(spaced([features[feature] for feature in shown], _MOST_NAMED))
    return heatmap(_coloured(values[:, shown]), rows, columns)


def profiles(groups: Sequence[Floats], features: Sequence[str], noun: str) -> Drawing:
    """A panel for each of the first clusters: the median of its rows, within bands of their spread."""
    groups, drawing = groups[:MOST_PROFILES], Drawing()
    across = 2 if len(groups) <= 6 else 3
    along, named = evenly(len(features), 200), evenly(len(features), 12)
    names = distinct_labels([features[feature] for feature in named])
    bands = [np.quantile(rows[:, along], [0.05, 0.25, 0.5, 0.75, 0.95], axis=0) for rows in groups]
    spans = [padded(band) for band in bands]
    gap = 18 + max(text_width(label, SMALL_FONT) for span in spans for _, label in round_ticks(span, 4))
    for place, (rows, band, span) in enumerate(zip(groups, bands, spans, strict=True)):
        row, column = divmod(place, across)
        left, top = column * (_PANEL_WIDTH + gap), row * (_PANEL_HEIGHT + 26)
        axes = Axes(_PANEL_WIDTH, _PANEL_HEIGHT, (-0.5, len(features) - 0.5), span, left, top)
        lowest, low, median, high, highest = axes.y(band)
        x = axes.x(along)
        drawing.band(x, lowest, highest, CLUSTER_COLOURS[place], 0.18)
        drawing.band(x, low, high, CLUSTER_COLOURS[place], 0.45)
        drawing.line(x, median)
        axes.draw_x(drawing, "", ())
        axes.draw_y(drawing, "", round_ticks(span, 4))
        title = f"Cluster {place + 1}: {counted(len(rows), noun)}"
        drawing.text(left + _PANEL_WIDTH / 2, top - 8, title, SMALL_FONT, "middle", bold=True)
        if place >= len(groups) - across:  # No panel lies below it.
            for tick, name in zip(axes.x(named).tolist(), names, strict=True):
                drawing.line(tick, [axes.bottom, axes.bottom + 3], MUTED)
                drawing.text(tick, axes.bottom + 5, name, SMALL_FONT, "end", turned=True)
    return drawing


def _coloured(values: Floats) -> Colouring:
    """Colours span the middle 96% of the values, and diverge from 0 if those lie on both sides of it.

    Raw intensities, of which a few are far above the rest, get a scale that turns logarithmic.
    """
    low, high = np.quantile(values, [0.02, 0.98]).tolist()
    diverging = low < 0 < high < -5 * low
    if diverging:
        low, high = -max(-low, high), max(-low, high)
    colour_map, typical = "RdBu_r" if diverging else "viridis", float(np.median(np.abs(values)))
    if not high > 10 * typical > 0:
        return by_value("Value", values, (low, high), colour_map)
    span = np.arcsinh(low / typical), np.arcsinh(high / typical)
    cells = by_value("Value (asinh scale)", np.arcsinh(values / typical), span, colour_map)
    return replace(cells, ends=(number_label(low), number_label(high)))
