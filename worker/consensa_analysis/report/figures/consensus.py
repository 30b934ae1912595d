"""Figures of a consensus: verdict, heatmap, CDF and tracking plot."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from consensa_analysis.report.figures.dendrogram import branch_style, branches
from consensa_analysis.report.figures.style import (
    ACCENT,
    INK,
    MOST_LABELS,
    MUTED,
    colours,
    evenly,
    first_colours,
    short,
)
from consensa_engine.arrays import Floats, Ints
from consensa_engine.cluster.leaves import leaf_spans
from consensa_engine.consensus.votes import Votes
from consensa_engine.verdict.constants import STABLE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PIXELS = 500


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
        above.text(0.5, 0.5, "Not tested", transform=above.transAxes, ha="center", va="center", color=MUTED)
        above.set_yticks([])
    stabilities = [np.nan_to_num(np.array(values, float)) for values in jaccard.values()]
    below.axhspan(STABLE, 1.04, color=ACCENT, alpha=0.08, linewidth=0)
    below.plot(np.repeat(ks, ks), np.concatenate(stabilities), ".", color=MUTED, rasterized=sum(ks) > 1000)
    below.plot(ks, [values.min() for values in stabilities], "o-", color=ACCENT, markersize=4)
    for axes in (above, below) if chosen in ks else ():
        axes.axvline(chosen, color=INK, linestyle=":", linewidth=1)
    above.set_ylabel("Effect size (SD)")
    below.set(ylabel="Jaccard stability", ylim=(0, 1.04), xlabel="k", xticks=[ks[at] for at in evenly(len(ks), 12)])


def heatmap(figure: "Figure", votes: Votes, tree: Floats, labels: Ints, ids: list[str], pac: float | None) -> None:
    """The matrix in the tree's order. Beyond 500 items it shows an even sample of them.

    All parts share one pair of axes, in the figure's own coordinates, since making axes takes longer than drawing.
    """
    n, order, named = len(ids), leaf_spans(tree).order, len(ids) <= MOST_LABELS
    shown, side, left, bottom = order[evenly(n, _PIXELS)], 0.72, 0.04 if named else 0.14, 0.07
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, 1), ylim=(0, 1))
    axes.set_axis_off()
    picture = partial(axes.imshow, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
    along, up = branches(tree)
    axes.plot(left + side * (along + 0.5) / n, 0.825 + 0.1 * up / (tree[:, 2].max() or 1), **branch_style(n))
    picture(colours(labels[shown])[np.newaxis], extent=(left, left + side, 0.795, 0.82))
    picture(votes.among(shown).consensus(), extent=(left, left + side, bottom, bottom + side))
    picture(np.linspace(0, 1, 64)[np.newaxis], extent=(left + 0.22, left + 0.5, 0.03, 0.048))
    figure.text(left + 0.21, 0.03, "never", ha="right", fontsize=8)
    figure.text(left + 0.51, 0.03, "always together", fontsize=8)
    title = f"k = {labels.max()}" + ("" if pac is None else f",  PAC {pac:.2f}")
    figure.text(left + side / 2, 0.95, title, ha="center", fontsize=13)
    for row, item in enumerate(order if named else []):
        height = bottom + side * (1 - (row + 0.5) / n)
        figure.text(left + side + 0.008, height, short(ids[item]), va="center", fontsize=min(9, 230 / n))


def cdf(figure: "Figure", curves: dict[int, list[float | None]], chosen: int) -> None:
    axes, edges = figure.add_subplot(), np.linspace(0.01, 1, 100)
    axes.axvspan(0.1, 0.9, color=MUTED, alpha=0.1, linewidth=0)
    for k, colour in zip(curves, first_colours(len(curves)), strict=True):
        label = f"k = {k}" if len(curves) <= 12 or k == chosen else None
        axes.plot(edges, np.array(curves[k], float), color=colour, linewidth=2.6 if k == chosen else 1.1, label=label)
    axes.set(xlim=(0, 1), ylim=(0, 1.01), xlabel="Consensus", ylabel="Share of pairs")
    if len(curves) <= 12 or chosen in curves:
        axes.legend(loc="lower right", ncols=3)


def tracking(figure: "Figure", labels: dict[int, list[int]], ids: list[str]) -> None:
    table, ks, named = np.array(list(labels.values())), list(labels), len(ids) <= 2 * MOST_LABELS
    order = np.lexsort(table[::-1])[evenly(len(ids), 3 * _PIXELS)]
    bottom = 0.27 if named else 0.09
    axes = figure.add_axes((0.06, bottom, 0.92, 0.97 - bottom), frame_on=False)
    axes.imshow(colours(table[:, order]), aspect="auto", interpolation="none")
    rows = evenly(len(ks), 15)
    axes.set_yticks(rows, [str(ks[row]) for row in rows])
    axes.set(xticks=[], ylabel="k", xlabel="" if named else f"{len(ids):,} items")
    for column, item in enumerate(order if named else []):
        axes.text(column, len(ks) - 0.5, f"{short(ids[item])} ", rotation=90, ha="center", va="top", fontsize=7)
