"""Drawing a tree of any size."""

from collections.abc import Mapping, Sequence

import numpy as np

from consensa_analysis.report.figures.axes import Axes, round_ticks
from consensa_analysis.report.figures.colouring import Colouring, by_cluster, draw_legends
from consensa_analysis.report.figures.drawing import SMALL_FONT, Cells, Drawing
from consensa_analysis.report.figures.labels import distinct_labels, text_width
from consensa_analysis.report.figures.style import ACCENT, INK, MUTED, ink_on
from consensa_analysis.report.sampling import evenly
from consensa_engine.arrays import Floats, Ints
from consensa_engine.cluster.leaves import leaf_spans

Marks = Mapping[int, tuple[str, bool]]
"""For some merges, a text and whether to stress it."""

_MOST_NAMED, _MOST_MARKS = 80, 30


def node_positions(tree: Floats) -> Floats:
    """Where each leaf, then each merge, lies along the axis. The leaves are at 0, 1, 2 and so on."""
    positions = np.argsort(leaf_spans(tree).order).tolist()
    for left, right in tree[:, :2].astype(np.int64).tolist():
        positions.append((positions[left] + positions[right]) / 2)
    return np.array(positions)


def branches(tree: Floats, detail: int = 500) -> tuple[Floats, Floats]:
    """The tree as one broken line: its points' positions and heights.

    At most `detail` merges are drawn, and none narrower than one part in `detail`. The other branches lie flat.
    """
    n = len(tree) + 1
    positions, spans = node_positions(tree), leaf_spans(tree)
    drawn = np.flatnonzero((tree[:, 3] > n / detail) & (tree[:, 2] > 0))[-detail:]
    heights = np.zeros(2 * n - 1)
    heights[n + drawn] = top = tree[drawn, 2]
    left, right = tree[drawn, :2].astype(np.int64).T
    gap = np.full(len(drawn), np.nan)
    along = np.column_stack([positions[left], positions[left], positions[right], positions[right], gap])
    up = np.column_stack([heights[left], top, top, heights[right], gap])
    flat = np.setdiff1d(np.concatenate([left, right, [2 * n - 2]]) - n, drawn)
    flat = flat[flat >= 0]
    flat_along = np.column_stack([spans.starts[flat], spans.stops[flat] - 1, np.full(len(flat), np.nan)])
    return np.append(along, flat_along), np.append(up, 0 * flat_along)


def branch_width(n: int) -> float:
    """That of the lines of a tree of n leaves."""
    return 0.8 if n <= 100 else 0.5


def tree_with_clusters(tree: Floats, labels: Ints, ids: Sequence[str], marks: Marks | None = None) -> Drawing:
    """A tree over a band of its clusters' colours, with the cut as a dotted line. Labels are from 1.

    Where a few merges dwarf the rest, heights go by their square roots.
    """
    n, k, order = len(ids), int(labels.max()), leaf_spans(tree).order
    highest, named = float(tree[:, 2].max()) or 1, n <= _MOST_NAMED
    power = 0.5 if highest > 20 * np.quantile(tree[:, 2], 0.9) > 0 else 1
    width = max(345, (8.8 if named else 0) * n, 600 if marks and n > 15 else 0)
    drawing, axes = Drawing(), Axes(width, 190, (-0.5, n - 0.5), (0, 1.03 * highest**power))
    ticks = [(height**power, label) for height, label in round_ticks((0, highest))]
    axes.draw_y(drawing, "Height" if power == 1 else "Height (square-root scale)", ticks)
    along, up = branches(tree)
    drawing.line(axes.x(along), axes.y(up**power), width=branch_width(n))
    if 1 < k < n:
        drawing.line([0, width], axes.y(tree[n - k - 1 : n - k + 1, 2].mean() ** power), MUTED, 1, dotted=True)
    band = by_cluster(labels[order[evenly(n, 1500)]])
    draw_track(drawing, band, (0, axes.bottom + 2, width, 11))
    for leaf, name in enumerate(distinct_labels([ids[item] for item in order], 20) if named else []):
        drawing.text(float(axes.x(leaf)), axes.bottom + 16, name, SMALL_FONT, "end", turned=True)
    if marks:
        _draw_marks(drawing, marks, axes.x(node_positions(tree)[n:]), axes.y(tree[:, 2] ** power) - 6)
    draw_legends(drawing, [band], 0, width)
    return drawing


def _draw_marks(drawing: Drawing, marks: Marks, xs: Floats, ys: Floats) -> None:
    """At the places of their merges: the stressed first, then the highest. One that would cover another is left out."""
    by_precedence = sorted(((stressed, step, text) for step, (text, stressed) in marks.items()), reverse=True)
    taken: list[tuple[float, float, float]] = []
    for stressed, step, text in by_precedence[:_MOST_MARKS]:
        x, y, half = float(xs[step]), float(ys[step]), 0.58 * text_width(text, SMALL_FONT)
        if all(abs(x - other_x) > half + other_half or abs(y - other_y) > 8 for other_x, other_y, other_half in taken):
            taken.append((x, y, half))
            drawing.box(x - half, y - 4, 2 * half, 8, "#ffffff", 0.8)
            drawing.text(x, y, text, SMALL_FONT, "middle", colour=ACCENT if stressed else INK, bold=stressed)


def draw_track(
    drawing: Drawing, track: Colouring, box: tuple[float, float, float, float], downwards: bool = False
) -> None:
    """A band of colours in a box of left, top, width and height. A cluster has its number on each run that has room."""
    left, top, width, height = box
    drawing.add(Cells(*box, track.codes[:, np.newaxis] if downwards else track.codes[np.newaxis], track.palette))
    if track.clusters is None:
        return
    n = len(track.clusters)
    starts = np.flatnonzero(np.diff(track.clusters, prepend=-2))
    for start, size in zip(starts.tolist(), np.diff(starts, append=n).tolist(), strict=True):
        number, middle = str(track.clusters[start]), (start + size / 2) / n
        length = text_width(number, SMALL_FONT)
        room = min(size / n * height - 9, width - length) if downwards else size / n * width - length - 2
        if track.clusters[start] > 0 and room > 0:
            x, y = (0.5, middle) if downwards else (middle, 0.5)
            colour = ink_on(track.palette[track.codes[start]])
            drawing.text(left + x * width, top + y * height, number, SMALL_FONT, "middle", colour=colour)
