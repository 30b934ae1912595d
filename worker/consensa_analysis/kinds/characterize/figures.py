"""Figures of how clusters differ: markers, classes, numbers and survival."""

from typing import TYPE_CHECKING

import numpy as np

from consensa.kinds.characterize import Curve
from consensa_analysis.report.figures.style import INK, colours, evenly, short
from consensa_engine.arrays import Array, Ints

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_CLASSES, _MOST_TICKS, _Z_LIMIT = 11, 300, 2.5


def marker_heatmap(figure: "Figure", scores: Array, features: list[str], clusters: Ints) -> None:
    """`scores` is (features, items), with the items in the order of their `clusters`."""
    band, body, key = (
        figure.add_axes(box, xticks=[], yticks=[], frame_on=False)
        for box in ((0.02, 0.91, 0.76, 0.03), (0.02, 0.08, 0.76, 0.82), (0.3, 0.025, 0.2, 0.02))
    )
    band.imshow(colours(clusters)[np.newaxis], aspect="auto", interpolation="none")
    numbers, starts, sizes = np.unique(clusters, return_index=True, return_counts=True)
    for number, start, size in zip(numbers, starts, sizes, strict=True):
        if size > len(clusters) / 50 or len(numbers) <= 10:
            band.text(start + size / 2 - 0.5, -0.7, str(number), ha="center", va="bottom")
    if features:
        body.imshow(scores, cmap="RdBu_r", vmin=-_Z_LIMIT, vmax=_Z_LIMIT, aspect="auto", interpolation="none")
    for start in starts[1:]:
        body.axvline(start - 0.5, color="white", linewidth=1.5)
    for row, name in enumerate(features):
        body.text(
            1.007 * len(clusters) - 0.5, row, short(name, 30), va="center", fontsize=7 if len(features) > 20 else 9
        )
    key.imshow(np.linspace(0, 1, 64)[np.newaxis], cmap="RdBu_r", aspect="auto", interpolation="none")
    figure.text(0.29, 0.025, f"−{_Z_LIMIT} SD", ha="right", fontsize=8)
    figure.text(0.51, 0.025, f"+{_Z_LIMIT} SD", fontsize=8)


def classes(figure: "Figure", clusters: list[int], names: list[str], counts: Ints, title: str) -> None:
    """Each cluster's shares of the classes. `counts` is (clusters, classes); the rarest classes are pooled."""
    axes = _by_cluster(figure, clusters, title, "Share of the cluster")
    kept = np.sort(np.argsort(-counts.sum(axis=0), kind="stable")[:_MOST_CLASSES])
    shares = counts[:, kept] / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    layers = [*zip(shares.T, [short(names[c]) for c in kept], colours(12 - np.arange(len(kept))), strict=True)]
    if len(kept) < len(names):
        layers.append((counts.any(axis=1) - shares.sum(axis=1), "others", colours(np.zeros(1, np.int64))[0]))
    bottom, bars = np.zeros(len(clusters)), []
    for heights, _, colour in layers:
        bars.append(axes.bar(np.arange(len(clusters)), heights, bottom=bottom, color=colour, edgecolor="white"))
        bottom = bottom + heights
    figure.subplots_adjust(right=0.74)
    axes.legend(bars[::-1], [name for _, name, _ in layers][::-1], loc="upper left", bbox_to_anchor=(1, 1))


def boxes(figure: "Figure", clusters: list[int], quartiles: list[list[float] | None], title: str) -> None:
    """Whiskers reach the least and the greatest value."""
    axes = _by_cluster(figure, clusters, title, "")
    for position, (values, colour) in enumerate(zip(quartiles, colours(np.array(clusters)), strict=True)):
        if values:
            least, low, median, high, greatest = values
            axes.vlines(position, least, greatest, color=INK, linewidth=1, zorder=0)
            axes.bar(position, high - low, 0.6, low, color=colour)
            axes.hlines(median, position - 0.3, position + 0.3, color=INK)
    axes.use_sticky_edges = False


def survival(figure: "Figure", curves: list[Curve], title: str) -> None:
    """Ticks are censored items."""
    axes = figure.add_subplot(xlabel=short(title, 45), ylabel="Survival", ylim=(0, 1.03))
    for curve, colour in zip(curves, colours(np.array([curve.cluster for curve in curves])), strict=True):
        label = f"{curve.cluster} (n = {curve.n_items:,})"
        axes.step([0, *curve.times], [1, *curve.survival], where="post", color=colour, label=label)
        ticks = np.flatnonzero(curve.censored)
        ticks = ticks[evenly(len(ticks), _MOST_TICKS)]
        axes.plot(np.take(curve.times, ticks), np.take(curve.survival, ticks), "|", color=colour, markersize=6)
    axes.set_xlim(left=0)
    if len(curves) <= 12:
        axes.legend(title="Cluster", loc="best", ncols=1 + len(curves) // 7)


def _by_cluster(figure: "Figure", clusters: list[int], title: str, measure: str) -> "Axes":
    axes, ticks = (
        figure.add_subplot(title=short(title, 45), xlabel="Cluster", ylabel=measure),
        evenly(len(clusters), 12),
    )
    axes.set_xticks(ticks, [str(clusters[tick]) for tick in ticks])
    return axes
