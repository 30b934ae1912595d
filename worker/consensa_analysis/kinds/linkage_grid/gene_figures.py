"""Figures of clustered genes: their tree, their values, and each cluster's profile."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from consensa.wording import counted
from consensa_analysis.report.figures.dendrogram import cut_tree_figure, dendrogram
from consensa_analysis.report.figures.style import INK, MOST_LABELS, MUTED, colours, evenly, first_colours, short
from consensa_engine.arrays import Floats, Ints
from consensa_engine.cluster.leaves import leaf_spans

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_PROFILES = 12
_PIXELS = 800


@dataclass(frozen=True)
class Expression:
    """The values that were clustered, (items, features), with each item's cluster."""

    ids: list[str]
    features: list[str]
    values: Floats
    labels: Ints
    """From 1, by falling size."""

    def clusters(self) -> list[Floats]:
        """Each cluster's rows."""
        return np.split(self.values[np.argsort(self.labels, kind="stable")], np.bincount(self.labels).cumsum()[1:-1])


def cut_dendrogram(figure: "Figure", tree: Floats, labels: Ints, ids: list[str]) -> None:
    """With the wide clusters numbered. Where a few merges dwarf the rest, heights go by their square roots."""
    cut_tree_figure(figure, tree, labels, ids)
    axes, band = figure.axes
    if tree[:, 2].max() > 20 * np.quantile(tree[:, 2], 0.9) > 0:
        axes.set_yscale("function", functions=(lambda height: np.sqrt(np.abs(height)), np.square))
        axes.set_ylabel("Height (square-root scale)")
    axes.yaxis.set_major_formatter(lambda height, _: f"{height:.4g}".replace("e+0", "e"))
    clusters, starts, sizes = np.unique(labels[leaf_spans(tree).order], return_index=True, return_counts=True)
    for cluster, start, size in zip(clusters, starts, sizes, strict=True):
        if size > len(ids) / 45:
            middle = (start + size / 2) / len(ids)
            band.text(middle, 0.45, cluster, transform=band.transAxes, ha="center", va="center", color="white", size=7)


def heatmap(figure: "Figure", tree: Floats, shown: Expression) -> None:
    """Items in the tree's order. Beyond 800 of them, a line is the mean of neighbouring items."""
    order = leaf_spans(tree).order
    n = len(shown.ids)
    edges = np.linspace(0, n, min(n, _PIXELS) + 1).astype(np.int64)
    side, band, body = (
        figure.add_axes((left, 0.16, width, 0.82), xticks=[], yticks=[], frame_on=False)
        for left, width in ((0.01, 0.13), (0.145, 0.015), (0.165, 0.72))
    )
    dendrogram(side, tree, sideways=True)
    band.imshow(colours(shown.labels[order[edges[:-1]]])[:, np.newaxis], aspect="auto", interpolation="none")
    _image(figure, body, np.add.reduceat(shown.values[order], edges[:-1]) / np.diff(edges)[:, np.newaxis], shown)
    if n <= MOST_LABELS:
        for row, item in enumerate(order):
            body.annotate(f" {short(shown.ids[item])}", (1, 1 - (row + 0.5) / n), xycoords="axes fraction", va="center")


def cluster_means(figure: "Figure", shown: Expression) -> None:
    """A heat map with a row for each cluster."""
    groups = shown.clusters()
    axes = figure.add_axes((0.11, 0.18, 0.78, 0.8), frame_on=False)
    _image(figure, axes, np.array([rows.mean(axis=0) for rows in groups]), shown)
    rows = evenly(len(groups), 30)
    axes.set_yticks(rows, [f"{row + 1} ({len(groups[row]):,})" for row in rows], fontsize=7)
    axes.set_ylabel("Cluster (items)")


def profiles(figure: "Figure", shown: Expression) -> None:
    """A panel for each of the largest clusters: the median of its items, within bands of their spread."""
    groups = shown.clusters()[:MOST_PROFILES]
    along = evenly(len(shown.features), 400)
    across = min(len(groups), 4)
    inch = 1 / figure.get_figheight()
    down = -(-len(groups) // across)
    figure.subplots_adjust(left=0.06, right=0.99, bottom=0.9 * inch, top=1 - 0.3 * inch, wspace=0.27, hspace=0.3)
    for cluster, (rows, colour) in enumerate(zip(groups, first_colours(len(groups)), strict=True), 1):
        axes = figure.add_subplot(down, across, cluster, xticks=[])
        lowest, low, median, high, highest = np.quantile(rows[:, along], [0.05, 0.25, 0.5, 0.75, 0.95], axis=0)
        axes.fill_between(along, lowest, highest, color=colour, alpha=0.15, linewidth=0)
        axes.fill_between(along, low, high, color=colour, alpha=0.4, linewidth=0)
        axes.plot(along, median, color=INK, linewidth=0.9)
        axes.set_title(f"Cluster {cluster}: {counted(len(rows), 'item')}", fontsize=9)
        axes.tick_params(labelsize=7)
        if cluster > len(groups) - across:
            ticks = evenly(len(shown.features), 56 // across)
            axes.set_xticks(ticks, [short(shown.features[tick]) for tick in ticks], rotation=90, fontsize=6)


def _image(figure: "Figure", axes: "Axes", values: Floats, shown: Expression) -> None:
    """Colours span the middle 96% of the values, and diverge from 0 if those lie on both sides of it.

    Raw intensities, of which a few are far above the rest, get a scale that turns logarithmic.
    """
    from matplotlib.colors import AsinhNorm, Normalize

    low, high = np.quantile(values, [0.02, 0.98])
    diverging = low < 0 < high < -5 * low
    if diverging:
        low, high = -max(-low, high), max(-low, high)
    columns = evenly(len(shown.features), 2 * _PIXELS)
    colour_map = "RdBu_r" if diverging else "viridis"
    typical = np.median(np.abs(values))
    norm = AsinhNorm(typical, low, high) if high > 10 * typical > 0 else Normalize(low, high)
    image = axes.imshow(values[:, columns], colour_map, norm, aspect="auto", interpolation="none")
    ticks = evenly(len(columns), 60)
    axes.set_xticks(ticks, [short(shown.features[columns[tick]]) for tick in ticks], rotation=90, fontsize=7)
    axes.tick_params(color=MUTED)
    key = figure.add_axes((0.91, 0.02, 0.012, 0.13))
    figure.colorbar(image, key, extend="both", ticks=norm.inverse([0, 0.5, 1]), format="{x:.4g}").minorticks_off()
    key.tick_params(labelsize=7)
