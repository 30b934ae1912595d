"""Figures of genes across conditions."""

from typing import TYPE_CHECKING

import numpy as np

from consensa.kinds.pleiotropy import SharedGene
from consensa_analysis.report.figures.dendrogram import branch_width, branches
from consensa_analysis.report.figures.labels import distinct_labels
from consensa_analysis.report.figures.style import ACCENT, INK, ORANGE, first_colours
from consensa_engine.arrays import Floats
from consensa_engine.cluster.leaves import leaf_spans

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def means(figure: "Figure", genes: list[SharedGene], names: list[str]) -> None:
    """Each gene's mean ± SD in each condition."""
    axes = figure.add_axes((0.07, 0.3, 0.92, 0.6), ylabel="Expression")
    offsets = np.linspace(-0.25, 0.25, len(names))
    tints = first_colours(len(names))
    centres = np.array([gene.mean for gene in genes]).T
    spreads = np.array([gene.sd for gene in genes]).T
    for name, offset, centre, spread, tint in zip(
        distinct_labels(names, 20), offsets, centres, spreads, tints, strict=True
    ):
        along = np.arange(len(genes)) + offset
        axes.vlines(along, centre - spread, centre + spread, color=tint, linewidth=1)
        axes.plot(along, centre, "o", color=tint, markersize=4, label=f" {name}")
    for position in range(0, len(genes), 2):
        axes.axvspan(position - 0.5, position + 0.5, color=INK, alpha=0.04, linewidth=0)
    axes.set_xticks(range(len(genes)), distinct_labels([gene.id for gene in genes], 20), rotation=90)
    axes.set_xlim(-0.5, len(genes) - 0.5)
    if len(names) <= 12:
        figure.legend(loc="upper center", ncols=4)


def trees(figure: "Figure", by_title: dict[str, Floats], names: list[str]) -> None:
    """Three across, all on one scale."""
    across = min(len(by_title), 3)
    down = -(-len(by_title) // across)
    reach = max(tree[:, 2].max() for tree in by_title.values()) or 1
    width, height = figure.get_size_inches()
    labels, titles = distinct_labels(names, 16), distinct_labels(list(by_title), 28)
    for position, (title, tree) in enumerate(zip(titles, by_title.values(), strict=True)):
        row, column = divmod(position, across)
        left = column / across + 0.15 / width
        bottom = 1 - (row + 1) / down + 0.33 / height
        axes = figure.add_axes((left, bottom, 1 / across - 1.5 / width, 1 / down - 0.68 / height))
        along, up = branches(tree)
        axes.plot(up, along, color=INK, linewidth=branch_width(len(names)))
        axes.set_yticks(range(len(names)), [labels[leaf] for leaf in leaf_spans(tree).order])
        axes.tick_params(left=False, labelleft=False, labelright=True, labelsize=8)
        axes.spines["left"].set_visible(False)
        axes.set(xlim=(1.03 * reach, 0), ylim=(len(names) - 0.5, -0.5))
        axes.set_title(title, loc="left", fontsize=9, fontweight="bold")


def differences(figure: "Figure", genes: list[SharedGene]) -> None:
    """A histogram of the genes' differences, with a tick for each control probe."""
    axes = figure.add_subplot(xlabel="Difference", ylabel="Genes")
    values = [gene.difference for gene in genes]
    axes.hist(values, min(60, 5 + len(genes) // 5), range=(0, max(values) or 1), color=ACCENT)
    controls = [gene.difference for gene in genes if gene.control]
    axes.plot(controls, [0] * len(controls), "|", color=ORANGE, markersize=14, clip_on=False)
