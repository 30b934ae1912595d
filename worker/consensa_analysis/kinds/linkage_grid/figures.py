"""Figures of a distance × linkage search."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from consensa.kinds.linkage_grid import Choice, Combination, Cut
from consensa_analysis.report.figures.style import INK, ORANGE, first_colours

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def cells(
    figure: "Figure",
    metrics: Sequence[str],
    linkages: Sequence[str],
    cuts: Sequence[Cut | None],
    name: str,
    best: Choice | None,
) -> None:
    """The field `name` of a cut for each metric and linkage, with the best one framed."""
    values = np.array([cut and getattr(cut, name) for cut in cuts], float).reshape(len(metrics), -1)
    margin = 0.4 / figure.get_figheight()
    top = float(np.nanmax([1e-300, *values.flat]))
    axes = figure.add_axes((0.17, margin, 0.8, 1 - 2 * margin), frame_on=False)
    axes.imshow(values, cmap="Blues" if name == "score" else "Greys", vmin=0, vmax=1.15 * top, aspect="auto")
    for (row, column), cut in zip(np.ndindex(values.shape), cuts, strict=True):
        value = values[row, column]
        text = f"{value:{'.3f' if name == 'score' else '.3g'}}\nk = {cut.k}" if cut else "–"
        axes.text(column, row, text, ha="center", va="center", color="white" if value > 0.65 * top else INK)
    if best:
        x, y = linkages.index(best.linkage), metrics.index(best.metric)
        axes.bar(x, 0.94, 0.96, y - 0.47, fill=False, edgecolor=ORANGE, linewidth=2.5)
    axes.set_xticks(range(len(linkages)), linkages)
    axes.set_yticks(range(len(metrics)), metrics)
    axes.tick_params(length=0)
    axes.set(xlim=(-0.5, len(linkages) - 0.5), ylim=(len(metrics) - 0.5, -0.5))
    axes.set_title("Score" if name == "score" else "The paper's fitness")


def curves(figure: "Figure", combinations: Sequence[Combination], best: Choice) -> None:
    """A column for each metric and a line for each linkage."""
    metrics = list(dict.fromkeys(entry.metric for entry in combinations))
    linkages = list(dict.fromkeys(entry.linkage for entry in combinations))
    ks = [cut.k for cut in combinations[0].by_k]
    tints = first_colours(len(linkages))
    figure.subplots_adjust(left=0.08, right=0.99, bottom=0.08, top=0.89, wspace=0.06, hspace=0.12)
    panels = figure.subplots(3, len(metrics), sharex=True, sharey="row", squeeze=False, height_ratios=[2, 1, 1])
    for row, name in zip(panels, ("score", "silhouette", "fitness"), strict=True):
        row[0].set_ylabel(name.capitalize())
        for entry in combinations:
            row[metrics.index(entry.metric)].plot(
                ks,
                np.array([getattr(cut, name) for cut in entry.by_k], float),
                ".-" if len(ks) <= 30 else "-",
                color=tints[linkages.index(entry.linkage)],
                linewidth=1.2,
                label=entry.linkage,
            )
    panels[0, metrics.index(best.metric)].plot(best.k, best.score, "o", color=INK, fillstyle="none", markersize=10)
    for upper, lower, metric in zip(panels[0], panels[-1], metrics, strict=True):
        upper.set_title(metric)
        lower.set_xlabel("k")
    if ks[-1] > 10 * ks[0]:
        ticks = [k * 10**power for power in range(5) for k in (1, 2, 5) if ks[0] <= k * 10**power <= ks[-1]]
        panels[0, 0].set_xscale("log")
        panels[0, 0].set_xticks(ticks, map(str, ticks))
        panels[0, 0].minorticks_off()
    else:
        panels[0, 0].locator_params(axis="x", integer=True)
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="upper center", ncols=7, fontsize=9)
