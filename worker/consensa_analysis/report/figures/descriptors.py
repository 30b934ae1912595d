"""Figures of a PCA of amino-acid properties."""

from typing import TYPE_CHECKING

import numpy as np

from consensa.schemas.descriptors import RESIDUES
from consensa_analysis.report.figures.axes import axis_name
from consensa_analysis.report.figures.labels import distinct_labels
from consensa_analysis.report.figures.point_names import name_points
from consensa_analysis.report.figures.style import ACCENT, INK, MUTED, first_colours
from consensa_engine.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

CLASSES = {"special": "GPC", "aliphatic": "AVLIM", "aromatic": "FWYH", "polar": "STNQ", "acidic": "DE", "basic": "KR"}
_MOST_NAMED = 24


def _plane(figure: "Figure", rows: list[list[float]], explained: list[float]) -> tuple["Axes", Floats]:
    axes = figure.add_subplot(xlabel=axis_name(0, explained), ylabel=axis_name(1, explained))
    axes.axhline(0, color=MUTED, linewidth=0.5)
    axes.axvline(0, color=MUTED, linewidth=0.5)
    return axes, np.pad(rows, ((0, 0), (0, 1)))[:, :2]


def residue_plane(figure: "Figure", scores: list[list[float]], explained: list[float]) -> None:
    """The residues on the first two components, coloured by class."""
    axes, points = _plane(figure, scores, explained)
    for (name, members), colour in zip(CLASSES.items(), first_colours(len(CLASSES)), strict=True):
        axes.plot(*points[[RESIDUES.index(residue) for residue in members]].T, "o", color=colour, label=name)
    axes.legend(loc="lower center", bbox_to_anchor=(0.45, 0.99), ncols=3, columnspacing=0.6, handletextpad=0)
    name_points(axes, points, RESIDUES, 10)


def loading_plane(figure: "Figure", loadings: list[list[float]], explained: list[float], names: list[str]) -> None:
    """The properties' loadings on the first two components. Those farthest from the origin are named."""
    axes, points = _plane(figure, loadings, explained)
    order = np.argsort(-np.hypot(*points.T))
    axes.plot(*points.T, "o", color=ACCENT, markersize=3)
    name_points(axes, points[order], distinct_labels([names[row] for row in order[:_MOST_NAMED]], 12))


def scree(figure: "Figure", explained: list[float]) -> None:
    """The variance that each component explains, and the running total."""
    along = np.arange(1, len(explained) + 1)
    axes = figure.add_axes((0.13, 0.17, 0.84, 0.78), xlabel="Component", ylabel="Variance explained (%)", xticks=along)
    axes.bar(along, 100 * np.array(explained), color=ACCENT)
    axes.plot(along, 100 * np.cumsum(explained), "o-", color=INK, markersize=4)
    axes.set_ylim(0, 103)
