"""Figures of how clusters differ: markers, classes and numbers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from consensa_analysis.report.figures.colouring import Colouring, by_class, by_cluster
from consensa_analysis.report.figures.drawing import Drawing
from consensa_analysis.report.figures.heatmap import Side, likeness_tree, z_score_heatmap
from consensa_analysis.report.figures.labels import distinct_labels, short
from consensa_analysis.report.figures.style import INK, MOST_LABELS, NO_COLOUR, cluster_colour
from consensa_analysis.report.sampling import evenly
from consensa_engine.arrays import Array, Ints
from consensa_engine.cluster.leaves import leaf_spans

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_CLASSES = 11


def marker_heatmap(
    scores: Array, features: list[str], clusters: Ints, ids: Sequence[str], tracks: Sequence[Colouring], title: str
) -> Drawing:
    """`scores` is (markers, items). Each cluster's items lie together, in the order of a tree of their own."""
    if not features:
        drawing = Drawing()
        drawing.text(0, 0, "No marker passes, so there is nothing to draw.")
        return drawing
    tree = likeness_tree(scores.T, clusters)
    order = np.arange(len(clusters)) if tree is None else leaf_spans(tree).order
    ordered = [by_cluster(clusters[order]), *(replace(track, codes=track.codes[order]) for track in tracks)]
    names = [ids[item] for item in order] if 0 < len(ids) <= MOST_LABELS else []
    return z_score_heatmap(scores[:, order], features, Side(names, tree, ordered, title))


def classes(figure: "Figure", clusters: list[int], names: list[str], counts: Ints, offset: int, title: str) -> None:
    """Each cluster's shares of the classes. `counts` is (clusters, classes); the rarest classes are pooled."""
    axes = _cluster_axes(figure, clusters, title, "Share of the cluster")
    kept = np.sort(np.argsort(-counts.sum(axis=0), kind="stable")[:_MOST_CLASSES])
    key = by_class(title, names, kept, counts.sum(axis=0), offset)
    shares = counts[:, kept] / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    labels = distinct_labels([names[level] for level in kept])
    layers = [*zip(shares.T, labels, [key.palette[code] for code in key.codes], strict=True)]
    if len(kept) < len(names):
        layers.append((counts.any(axis=1) - shares.sum(axis=1), "others", NO_COLOUR))
    bottom, bars = np.zeros(len(clusters)), []
    for heights, _, colour in layers:
        bars.append(axes.bar(np.arange(len(clusters)), heights, bottom=bottom, color=colour, edgecolor="white"))
        bottom = bottom + heights
    figure.subplots_adjust(right=0.7)
    axes.legend(bars[::-1], [name for _, name, _ in layers][::-1], loc="upper left", bbox_to_anchor=(1, 1))


def boxes(figure: "Figure", clusters: list[int], quartiles: list[list[float] | None], title: str) -> None:
    """Whiskers reach the least and the greatest value."""
    axes = _cluster_axes(figure, clusters, title, "")
    for position, (values, cluster) in enumerate(zip(quartiles, clusters, strict=True)):
        if values:
            least, low, median, high, greatest = values
            axes.vlines(position, least, greatest, color=INK, linewidth=1, zorder=0)
            axes.bar(position, high - low, 0.6, low, color=cluster_colour(cluster))
            axes.hlines(median, position - 0.3, position + 0.3, color=INK)
    axes.use_sticky_edges = False


def height_for_rows(count: int) -> float:
    """In inches, of a figure with a row for each of so many bars or intervals."""
    return min(1.1 + 0.27 * count, 20)


def _cluster_axes(figure: "Figure", clusters: list[int], title: str, measure: str) -> "Axes":
    axes = figure.add_subplot(title=short(title, 45), xlabel="Cluster", ylabel=measure)
    ticks = evenly(len(clusters), 12)
    axes.set_xticks(ticks, [str(clusters[tick]) for tick in ticks])
    return axes
