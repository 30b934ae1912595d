"""Figures of any clustering: scores against k, silhouettes and a scatter."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from consensa_analysis.report.figures.point_names import name_points
from consensa_analysis.report.figures.style import ACCENT, INK, MUTED, colours, dot_size, evenly, short
from consensa_engine.arrays import Array, Flags, Floats, Ints
from consensa_engine.distances.embedding import CORRELATIONS, on_sphere
from consensa_engine.numeric.pca import principal_components, principal_coordinates
from consensa_engine.space import Space

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_POINTS = 20_000
_MOST_SCALED = 2000
_MOST_SHAPES = 50


def curves(figure: "Figure", ks: Sequence[int], scores: Mapping[str, Sequence[float | None]], chosen: int) -> None:
    """One panel for each score, with the chosen k marked."""
    panels = figure.subplots(len(scores), sharex=True, squeeze=False)[:, 0]
    for axes, (name, values) in zip(panels, scores.items(), strict=True):
        axes.plot(ks, np.array(values, float), "o-" if len(ks) <= 30 else "-", color=ACCENT, markersize=4)
        if chosen in ks:
            axes.axvline(chosen, color=MUTED, linestyle=":")
        axes.set_ylabel(name)
    panels[-1].set(xlabel="k", xticks=[ks[position] for position in evenly(len(ks), 12)])


def silhouettes(figure: "Figure", widths: Array, labels: Ints) -> None:
    """Falling widths, cluster by cluster. Labels are from 1; noise is left out."""
    axes = figure.add_subplot()
    known = np.flatnonzero(np.isfinite(widths))
    order = known[np.lexsort((-widths[known], labels[known]))][evenly(len(known), 1500)]
    clusters, starts, sizes = np.unique(labels[order], return_index=True, return_counts=True)
    if len(known):
        if len(clusters) > _MOST_SHAPES:
            axes.vlines(np.arange(len(order)) + 0.5, 0, widths[order], colors=colours(labels[order]).tolist())
        else:
            for start, size, colour in zip(starts, sizes, colours(clusters), strict=True):
                axes.stairs(widths[order[start : start + size]], start + np.arange(size + 1), fill=True, color=colour)
        axes.axhline(widths[known].mean(), color=INK, linestyle=":", linewidth=1)
        axes.set_title(f"Mean {widths[known].mean():.2f}")
    rows = evenly(len(clusters), 15 if len(clusters) <= _MOST_SHAPES else 5)
    axes.set_xticks((starts + sizes / 2)[rows], [str(cluster) for cluster in clusters[rows]])
    axes.set(xlabel="Cluster", ylabel="Silhouette")


def scatter(figure: "Figure", space: Space, labels: Ints, ids: list[str], core: Flags | None = None) -> None:
    """The first two principal components, or coordinates if there are only distances. Labels are from 1."""
    shown = evenly(len(ids), _MOST_SCALED if space.points is None else _MOST_POINTS)
    points, names = _plane(space if len(shown) == len(ids) else space.subset(shown))
    axes = figure.add_subplot()
    tint = colours(labels[shown])
    solid = np.ones(len(ids)) if core is None else core
    axes.scatter(
        points[:, 0],
        points[:, 1],
        s=dot_size(len(shown)),
        facecolors=np.column_stack([tint, 0.85 * solid[shown]]),
        edgecolors=tint.tolist(),
        linewidths=0.8 if len(shown) < 1000 else 0.3,
        rasterized=len(shown) > 1000,
    )
    if len(ids) <= 25:
        name_points(axes, points, [short(id) for id in ids], 7)
    axes.set(xlabel=names[0], ylabel=names[1])
    cluster_legend(axes, labels)


def cluster_legend(axes: "Axes", labels: Ints) -> None:
    """One row above the axes, unless there is one cluster or more than fit."""
    clusters = np.unique(labels)
    if 1 < len(clusters) <= 12:
        for cluster, colour in zip(clusters, colours(clusters), strict=True):
            axes.plot([], [], "o", color=colour, markersize=5, label=str(cluster) if cluster > 0 else "none")
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 0.99), ncols=12, columnspacing=0.4, handletextpad=0)


def _plane(space: Space) -> tuple[Floats, list[str]]:
    """The items on their first two axes, and those axes' names."""
    if space.points is None:
        stem = "Coordinate "
        points, shares = principal_coordinates(space.distances.matrix, 2)
    else:
        rows = on_sphere(space.coordinates(), space.metric) if space.metric in CORRELATIONS else space.coordinates()
        components = principal_components(rows, 2)
        stem = "PC"
        points = components.project(rows)
        shares = components.explained
    names = [f"{stem}{axis + 1} ({share:.0%})" for axis, share in enumerate(shares)]
    return np.pad(points, ((0, 0), (0, 2 - points.shape[1]))), [*names, ""]
