"""Figures that compare a consensus across k: the verdict, the CDF, the stability and the tracking plot."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from consensa_analysis.report.figures.colouring import by_cluster
from consensa_analysis.report.figures.drawing import Drawing
from consensa_analysis.report.figures.heatmap import Side, heatmap, spaced
from consensa_analysis.report.figures.style import ACCENT, INK, MOST_LABELS, MUTED, first_colours
from consensa_analysis.report.sampling import evenly
from consensa_engine.arrays import Ints
from consensa_engine.verdict.constants import STABLE

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def verdict(
    figure: "Figure", effects: dict[int, tuple[float, bool]], jaccard: dict[int, list[float | None]], chosen: int
) -> None:
    """Each tested k's effect and whether it passes, above each cluster's stability at every k."""
    above, below = figure.subplots(2, sharex=True)
    ks, sizes = list(jaccard), [size for size, _ in effects.values()]
    if effects:
        above.axhline(0, color=MUTED, linewidth=0.8)
        above.plot(list(effects), sizes, color=ACCENT)
        fills = [ACCENT if passes else "white" for _, passes in effects.values()]
        above.scatter(list(effects), sizes, s=28, facecolors=fills, edgecolors=ACCENT, zorder=3)
        above.set_ylim(min(*sizes, 0) - 0.8, 1.12 * max(*sizes, 4))
    else:
        above.text(
            0.5, 0.5, "No effect size was measured", transform=above.transAxes, ha="center", va="center", color=MUTED
        )
        above.set_yticks([])
    stabilities = [np.nan_to_num(np.array(values, float)) for values in jaccard.values()]
    below.axhspan(STABLE, 1.04, color=ACCENT, alpha=0.08, linewidth=0)
    below.plot(np.repeat(ks, ks), np.concatenate(stabilities), ".", color=MUTED, rasterized=sum(ks) > 1000)
    below.plot(ks, [values.min() for values in stabilities], "o-", color=ACCENT, markersize=4)
    if chosen in ks:
        for axes in (above, below):
            axes.axvline(chosen, color=INK, linestyle=":", linewidth=1)
    above.set_ylabel("Effect size (SD)")
    below.set(ylabel="Jaccard stability", ylim=(0, 1.04), xlabel="k", xticks=[ks[at] for at in evenly(len(ks), 12)])


def cdf(figure: "Figure", curves: dict[int, list[float | None]], chosen: int) -> None:
    axes, edges = figure.add_subplot(), np.linspace(0.01, 1, 100)
    axes.axvspan(0.1, 0.9, color=MUTED, alpha=0.1, linewidth=0)
    for k, colour in zip(curves, first_colours(len(curves)), strict=True):
        label = f"k = {k}" if len(curves) <= 12 or k == chosen else None
        axes.plot(edges, np.array(curves[k], float), color=colour, linewidth=2.6 if k == chosen else 1.1, label=label)
    axes.set(xlim=(0, 1), ylim=(0, 1.01), xlabel="Consensus", ylabel="Share of pairs")
    if len(curves) <= 12 or chosen in curves:
        axes.legend(loc="lower center", bbox_to_anchor=(0.46, 1), ncols=4, columnspacing=1)
        figure.subplots_adjust(top=0.82)


def curves(figure: "Figure", ks: Sequence[int], scores: Mapping[str, Sequence[float | None]], chosen: int) -> None:
    """One panel for each score, with the chosen k marked."""
    panels = figure.subplots(len(scores), sharex=True, squeeze=False)[:, 0]
    for axes, (name, values) in zip(panels, scores.items(), strict=True):
        axes.plot(ks, np.array(values, float), "o-" if len(ks) <= 30 else "-", color=ACCENT, markersize=4)
        if chosen in ks:
            axes.axvline(chosen, color=MUTED, linestyle=":")
        axes.set_ylabel(name)
    panels[-1].set(xlabel="k", xticks=[ks[position] for position in evenly(len(ks), 12)])


def tracking(ks: Sequence[int], labels: Ints, ids: Sequence[str], title: str) -> Drawing:
    """`labels` is (ks, items). Items that stay together as k grows are neighbours."""
    order = np.lexsort(labels[::-1])
    names = [ids[item] for item in order] if len(ids) <= MOST_LABELS else []
    return heatmap(by_cluster(labels[:, order]), Side(spaced([f"k = {k}" for k in ks], 25)), Side(names, title=title))
