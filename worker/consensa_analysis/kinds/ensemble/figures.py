"""Figures that set an ensemble's consensus partitions beside its members."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from consensa_analysis.report.figures.labels import distinct_labels
from consensa_analysis.report.figures.style import ACCENT, INK, MUTED, first_colours
from consensa_analysis.report.sampling import evenly
from consensa_engine.arrays import Array, Floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Scores = Mapping[str, Sequence[float | None]]


def bars(figure: "Figure", names: list[str], consensus: list[bool], scores: Scores, baselines: Scores) -> None:
    """A panel for each score, and a bar for each name, from the top down."""
    panels, rows = figure.subplots(1, len(scores), sharey=True, squeeze=False)[0], np.arange(len(names))
    margin = 0.35 / figure.get_figheight()
    figure.subplots_adjust(left=1.1 / figure.get_figwidth(), bottom=margin, top=1 - margin, wspace=0.22)
    for axes, (title, values) in zip(panels, scores.items(), strict=True):
        axes.barh(
            rows,
            np.nan_to_num(np.array(values, float)),
            0.7,
            color=[ACCENT if is_consensus else MUTED for is_consensus in consensus],
        )
        if title in baselines:
            axes.plot(np.array(baselines[title], float), rows, "|", color=INK, markersize=10, markeredgewidth=1.5)
        axes.set_title(title)
        axes.locator_params(axis="x", nbins=3)
        axes.tick_params(axis="y", length=0)
    panels[0].set_yticks(rows, distinct_labels(names))
    panels[0].set_ylim(len(names) - 0.4, -0.6)


def lines(
    figure: "Figure",
    names: list[str],
    consensus: list[bool],
    scores: Mapping[str, Sequence[Mapping[int, float | None]]],
    chosen: int,
) -> None:
    """A panel for each score, and a line over k for each name."""
    panels, tints = figure.subplots(1, len(scores), squeeze=False)[0], first_colours(len(names))
    figure.subplots_adjust(left=0.06, right=0.83, bottom=0.16, top=0.9, wspace=0.28)
    for axes, (title, series) in zip(panels, scores.items(), strict=True):
        for by_k, solid, tint in zip(series, consensus, tints, strict=True):
            axes.plot(list(by_k), np.array(list(by_k.values()), float), "-" if solid else ":", color=tint)
        axes.axvline(chosen, color=MUTED, linewidth=0.6)
        ks = list(series[0])
        axes.set(title=title, xlabel="k", xticks=[ks[position] for position in evenly(len(ks), 5)])
    figure.legend(panels[0].lines[: len(names)], distinct_labels(names), loc="center right")


def histogram(figure: "Figure", confidence: Floats, threshold: float) -> None:
    axes = figure.add_subplot()
    axes.stairs(*np.histogram(confidence, 25, (0, 1)), fill=True, color=ACCENT)
    axes.axvline(threshold, color=MUTED, linestyle=":")
    axes.set(xlabel="Confidence", ylabel="Items")


def sizes(figure: "Figure", partitions: Mapping[str, Array]) -> None:
    """Labels are from 0, and -1 for none."""
    axes = figure.add_subplot()
    for (name, labels), tint in zip(partitions.items(), first_colours(len(partitions)), strict=True):
        counts = np.sort(np.bincount(labels[labels >= 0]))[::-1]
        axes.plot(1 + np.arange(len(counts)), counts, ".-" if len(counts) <= 30 else "-", color=tint, label=name)
    axes.set(xlabel="Rank", ylabel="Items", yscale="symlog", ylim=(0, None))
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.locator_params(axis="x", integer=True)
    axes.legend(ncols=3)
