"""Drawing a tree of any size."""

from typing import TYPE_CHECKING, Any

import numpy as np

from consensa_analysis.report.figures.style import ACCENT, INK, MUTED, colours, evenly, short
from consensa_engine.arrays import Floats, Ints
from consensa_engine.cluster.leaves import leaf_spans

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_FINEST = 500
"""Subtrees narrower than this share of the whole are drawn as one line."""
_MOST_NAMED, _MOST_MARKS = 130, 30


def node_positions(tree: Floats) -> Floats:
    """Where each leaf, then each merge, lies along the axis. The leaves are at 0, 1, 2 and so on."""
    positions = np.argsort(leaf_spans(tree).order).tolist()
    for left, right in tree[:, :2].astype(np.int64).tolist():
        positions.append((positions[left] + positions[right]) / 2)
    return np.array(positions)


def branches(tree: Floats) -> tuple[Floats, Floats]:
    """The tree as one broken line: its points' positions and heights."""
    n = len(tree) + 1
    positions = node_positions(tree)
    wide = tree[:, 3] > n / _FINEST
    heights = np.concatenate([np.zeros(n), tree[:, 2] * wide])
    left, right = tree[wide, :2].astype(np.int64).T
    gap = np.full(len(left), np.nan)
    top = tree[wide, 2]
    along = np.column_stack([positions[left], positions[left], positions[right], positions[right], gap]).ravel()
    return along, np.column_stack([heights[left], top, top, heights[right], gap]).ravel()


def branch_style(n: int) -> dict[str, Any]:
    """The lines of a tree of n leaves."""
    return {"color": INK, "linewidth": 0.9 if n <= 100 else 0.5}


def dendrogram(axes: "Axes", tree: Floats, sideways: bool = False) -> None:
    """Leaves along the bottom or, if `sideways`, down the right edge."""
    n = len(tree) + 1
    along, up = branches(tree)
    reach = 1.03 * (tree[:, 2].max() or 1)
    axes.plot(*((up, along) if sideways else (along, up)), **branch_style(n))
    if sideways:
        axes.set(xlim=(reach, 0), ylim=(n - 0.5, -0.5))
    else:
        axes.set(xlim=(-0.5, n - 0.5), ylim=(0, reach))


def tree_size(n: int) -> tuple[float, float]:
    """The inches that `cut_tree_figure` needs."""
    return 10, 5.2 if 25 < n <= _MOST_NAMED else 4.2


def cut_tree_figure(
    figure: "Figure", tree: Floats, labels: Ints, ids: list[str], marks: dict[int, tuple[str, bool]] | None = None
) -> None:
    """A tree over a band of its clusters' colours, with the cut as a dotted line. Labels are from 1.

    `marks` gives merges a text, and says whether to stress it. Of many, the stressed and then the highest are drawn.
    """
    n = len(ids)
    order = leaf_spans(tree).order
    k = int(labels.max())
    font = min(9, 600 / n)
    names = [short(ids[item], 20) for item in order] if n <= _MOST_NAMED else []
    longest = max(map(len, names), default=0)
    upright = longest * n <= 100
    bottom = 0.04 + (1 if upright else 0.62 * longest) * font / 72 / figure.get_figheight()
    axes = figure.add_axes((0.07, bottom + 0.04, 0.91, 0.92 - bottom), xticks=[], ylabel="Height")
    band = figure.add_axes((0.07, bottom, 0.91, 0.03), xticks=[], yticks=[], frame_on=False)
    axes.spines["bottom"].set_visible(False)
    dendrogram(axes, tree)
    band.imshow(colours(labels[order[evenly(n, 1500)]])[np.newaxis], aspect="auto", interpolation="none")
    for position, name in enumerate(names):
        band.text(position, 0.8, name, rotation=0 if upright else 90, ha="center", va="top", fontsize=font)
    if 1 < k < n:
        axes.axhline(tree[n - k - 1 : n - k + 1, 2].mean(), color=MUTED, linestyle=":", linewidth=1)
    positions = node_positions(tree)
    by_precedence = sorted((stressed, step, text) for step, (text, stressed) in (marks or {}).items())
    for stressed, step, text in by_precedence[-_MOST_MARKS:]:
        axes.annotate(
            text,
            (positions[n + step], tree[step, 2]),
            (0, 2),
            textcoords="offset points",
            ha="center",
            fontsize=7,
            color=ACCENT if stressed else INK,
            weight="bold" if stressed else "normal",
            bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.75, "pad": 0},
        )
