"""Figures of several clusterings of the same items."""

from collections import Counter
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from consensa.kinds.compare import RECOVERED, Clustering, CompareResult
from consensa_analysis.report.figures.labels import distinct_labels
from consensa_analysis.report.figures.style import INK, cluster_colour, ink_on
from consensa_engine.arrays import Ints

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_BLOCKS = 15
"""Clusters drawn for one clustering. Smaller ones share a block with the noise and the items that it lacks."""
_REST = 0
_HALF_WIDTH, _GAPS = 0.09, 0.1
"""Of a block, where columns are 1 apart; and the share of the height that the gaps between blocks take."""


def alluvial(result: CompareResult, figure: "Figure") -> None:
    """A band for each group of items that share their first cluster and their clusters on both sides."""
    columns = [_blocks(each) for each in result.clusterings]
    names = distinct_labels([each.name for each in result.clusterings], 20)
    axes = figure.add_subplot(frame_on=False, yticks=[])
    slanted = len(names) > 5
    axes.set_xticks(range(len(names)), names, rotation=30 * slanted, ha="right" if slanted else "center")
    axes.tick_params(length=0)
    half_width = _HALF_WIDTH * min(1.6, len(columns) / 5)
    tops = [_draw_blocks(axes, place, blocks, half_width) for place, blocks in enumerate(columns)]
    for place, (left, right) in enumerate(pairwise(columns)):
        flows = Counter(zip(columns[0].tolist(), left.tolist(), right.tolist(), strict=True))
        starts = _stacked(flows, tops[place], side=1)
        ends = _stacked(flows, tops[place + 1], side=2)
        x = np.linspace(place + half_width, place + 1 - half_width, 20)
        ease = (1 - np.cos(np.linspace(0, np.pi, len(x)))) / 2
        for flow, count in flows.items():
            top = starts[flow] + (ends[flow] - starts[flow]) * ease
            axes.fill_between(x, top, top + count, color=cluster_colour(flow[0]), alpha=0.45, linewidth=0)
    axes.set(ylim=(len(result.ids) * (1 + _GAPS) + 0.01, 0), xlim=(-2 * half_width, len(names) - 1 + 2 * half_width))
    figure.subplots_adjust(left=0.05, right=0.95, top=0.97, bottom=0.18 if slanted else 0.08)


def _blocks(clustering: Clustering) -> Ints:
    labels = np.array([max(label or _REST, _REST) for label in clustering.matched])
    sizes = np.bincount(labels)
    sizes[_REST] = 0
    return np.where(np.isin(labels, np.argsort(-sizes, kind="stable")[:_MOST_BLOCKS]), labels, _REST)


def _draw_blocks(axes: "Axes", place: int, blocks: Ints, half_width: float) -> dict[int, float]:
    """Returns where each block starts."""
    sizes = Counter(blocks.tolist())
    gap = _GAPS * len(blocks) / max(len(sizes) - 1, 1)
    tops, top = {}, 0.0
    for block in sorted(sizes, key=_rest_last):
        tops[block], size = top, sizes[block]
        axes.bar(place, size, 2 * half_width, top, color=cluster_colour(block), zorder=2)
        if size > len(blocks) / 30:
            label, colour = (str(block), ink_on(cluster_colour(block))) if block else ("–", INK)
            axes.text(place, top + size / 2, label, ha="center", va="center", color=colour, fontsize=8, weight="bold")
        top += size + gap
    return tops


def _rest_last(block: int) -> tuple[bool, int]:
    return block == _REST, block


def _stacked(
    flows: Counter[tuple[int, int, int]], tops: dict[int, float], side: int
) -> dict[tuple[int, int, int], float]:
    """Where each flow meets its block on one side. Within a block they go by first cluster, so that bands run on."""
    next_free, starts = dict(tops), {}
    for flow in sorted(flows, key=lambda flow: tuple(map(_rest_last, flow))):
        starts[flow] = next_free[flow[side]]
        next_free[flow[side]] += flows[flow]
    return starts


def agreement(result: CompareResult, figure: "Figure") -> None:
    values, names = np.array(result.ari, float), distinct_labels([each.name for each in result.clusterings])
    axes = figure.add_subplot(frame_on=False)
    axes.imshow(values, cmap="Blues", vmin=0, vmax=1, interpolation="none")
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right", fontsize=8)
    axes.set_yticks(range(len(names)), names, fontsize=8)
    axes.tick_params(length=0)
    if len(names) <= 11:  # More leave no room for the numbers.
        size = 9 if len(names) <= 7 else 8
        for row, column in np.argwhere(~np.isnan(values)):
            value = values[row, column]
            colour = "white" if value > 0.6 else INK
            axes.text(column, row, f"{value:.2f}", ha="center", va="center", fontsize=size, color=colour)
    figure.subplots_adjust(left=0.24, bottom=0.22, right=0.98, top=0.98)


def recovery(result: CompareResult, figure: "Figure") -> None:
    shown = sorted(sorted(result.fates, key=lambda fate: -fate.size)[:_MOST_BLOCKS], key=lambda fate: fate.cluster)
    axes = figure.add_subplot(xlabel="Cluster", ylabel="Jaccard similarity", ylim=(0, 1.03))
    axes.axhspan(RECOVERED, 1.03, color="#eef2f6", zorder=0)
    varied = [each.varied or "another job" for each in result.clusterings[1:]]
    offsets = np.linspace(-0.3, 0.3, len(varied) + 2)[1:-1]
    for what, marker in zip(dict.fromkeys(varied), "os^", strict=False):
        chosen = np.array(varied) == what
        for place, fate in enumerate(shown):
            similarities, colour = np.array(fate.jaccard, float)[chosen], cluster_colour(fate.cluster)
            axes.scatter(place + offsets[chosen], similarities, 22, colour, marker=marker)
        axes.scatter([], [], 22, INK, marker=marker, label=what)
    axes.set_xticks(range(len(shown)), [str(fate.cluster) for fate in shown])
    axes.set_xlim(-0.5, max(len(shown), 1) - 0.5)
    if result.clusterings[1].varied:
        axes.legend(title="Changed", loc="lower left")
