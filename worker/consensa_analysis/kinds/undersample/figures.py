"""Figures of undersampling."""

from typing import TYPE_CHECKING

import numpy as np

from consensa_analysis.report.figures.labels import distinct_labels
from consensa_analysis.report.figures.style import ACCENT, INK, MUTED
from consensa_engine.arrays import Array

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def class_sizes(figure: "Figure", labels: list[str], before: list[int], after: list[int]) -> None:
    """A pair of bars for each class: its rows before undersampling, and after."""
    axes = figure.add_axes((0.2, 0.16, 0.72, 0.8))
    places = np.arange(len(labels))
    for offset, sizes, colour, name in ((-0.2, before, MUTED, "before"), (0.2, after, ACCENT, "kept")):
        bars = axes.barh(places + offset, sizes, 0.38, color=colour, label=name)
        axes.bar_label(bars, [f"{size:,}" for size in sizes], padding=2, fontsize=8)
    axes.set_yticks(places, distinct_labels(labels))
    axes.set(xlabel="Items", xlim=(0, 1.12 * max(before)), ylim=(len(labels) - 0.4, -0.6))
    axes.locator_params(axis="x", nbins=5)
    axes.legend(loc="lower right")


def elbow(figure: "Figure", inertia: dict[int, float], chosen: int) -> None:
    """k-means' inertia against k, with the chosen k marked."""
    axes = figure.add_axes((0.15, 0.16, 0.8, 0.8))
    axes.plot(list(inertia), list(inertia.values()), "o-", color=MUTED)
    axes.plot(chosen, inertia.get(chosen, np.nan), "o", color=ACCENT, markersize=11)
    axes.set(xlabel="k", ylabel="Mean squared distance to the centre")
    axes.locator_params(axis="x", integer=True)


def kept_percentiles(figure: "Figure", percentiles: Array) -> None:
    """Where the kept rows lie in their clusters. `percentiles` is (2, kept rows): of density, then of distance."""
    figure.subplots_adjust(left=0.07, bottom=0.17, wspace=0.08)
    names = ("Density", "Distance to the boundary")
    for axes, values, name in zip(figure.subplots(1, 2, sharey=True), percentiles, names, strict=True):
        axes.hist(
            values * 100, 10, range=(0, 100), weights=np.full(len(values), 10 / len(values)), color=ACCENT, rwidth=0.94
        )
        axes.axhline(1, color=INK, linestyle="--", linewidth=1)
        axes.set(xlabel=f"{name}: percentile within the cluster", xlim=(0, 100))
    figure.axes[0].set_ylabel("Kept, relative to an even draw")
