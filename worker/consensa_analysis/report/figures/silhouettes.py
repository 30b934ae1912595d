"""The silhouettes of a clustering's items."""

import numpy as np

from consensa_analysis.report.figures.axes import Axes
from consensa_analysis.report.figures.drawing import FONT, Drawing
from consensa_analysis.report.figures.style import INK, cluster_colour
from consensa_analysis.report.sampling import evenly
from consensa_engine.arrays import Array, Ints

_WIDTH, _MOST_BARS = 315, 315


def silhouettes(widths: Array, labels: Ints) -> Drawing:
    """Falling widths, cluster by cluster. Labels are from 1, and an item whose width is NaN is left out."""
    known = np.flatnonzero(np.isfinite(widths))
    order = known[np.lexsort((-widths[known], labels[known]))][evenly(len(known), _MOST_BARS)]
    low, high = float(widths[order].min(initial=0)), float(widths[order].max(initial=0.1))
    drawing, axes = Drawing(), Axes(_WIDTH, 190, (0, max(len(order), 1)), (low - 0.02, high + 0.02))
    clusters, starts, sizes = np.unique(labels[order], return_index=True, return_counts=True)
    ticks: list[tuple[float, str]] = []
    for cluster, start, size in zip(clusters, starts, sizes, strict=True):
        edges = np.repeat(start + np.arange(size + 1), 2)
        tops = np.pad(np.repeat(widths[order[start : start + size]], 2), 1)
        drawing.area(axes.x(edges), axes.y(tops), cluster_colour(cluster))
        middle = start + size / 2
        if not ticks or axes.x(middle) - axes.x(ticks[-1][0]) > 3 + 6 * len(str(cluster)):
            ticks.append((middle, str(cluster)))
    axes.draw_x(drawing, "Cluster", ticks)
    axes.draw_y(drawing, "Silhouette")
    title = "Undefined"
    if len(known):
        mean = float(widths[known].mean())
        drawing.line([0, _WIDTH], axes.y(mean), INK, 1, dotted=True)
        title = f"Mean {mean:.2f}".replace("-", "−")
    drawing.text(_WIDTH / 2, -10, title, FONT + 1, "middle", bold=True)
    return drawing
