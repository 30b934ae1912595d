"""A heatmap with dendrograms, tracks of annotations and legends."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from consensa_analysis.report.figures.colouring import Colouring, by_value, draw_legends
from consensa_analysis.report.figures.dendrogram import branch_width, branches, draw_track
from consensa_analysis.report.figures.drawing import FONT, SMALL_FONT, Cells, Drawing
from consensa_analysis.report.figures.labels import distinct_labels
from consensa_engine.arrays import Array, Floats, Ints
from consensa_engine.cluster.hierarchical import build_tree
from consensa_engine.cluster.leaves import leaf_spans
from consensa_engine.distances.matrix import Distances
from consensa_engine.numeric.moments import z_scores
from consensa_engine.space import Space

MOST_CELLS = 400
"""The most items along a side. At 300 dpi each then has over two pixels."""
_Z_LIMIT = 2.5
_MOST_FEATURES_NAMED = 100
_SIDE, _LINE, _TRACK, _TREE, _GAP = 255, 9, 10, 32, 2


@dataclass(frozen=True)
class Side:
    """The rows or the columns of a heatmap, in the order in which they are drawn."""

    names: Sequence[str] = ()
    """One for each, with "" for any that goes unnamed."""
    tree: Floats | None = None
    """Its leaves may be more than are drawn, if those are spread evenly over them."""
    tracks: Sequence[Colouring] = ()
    title: str = ""

    @property
    def n_named(self) -> int:
        return sum(map(bool, self.names))

    def labels(self, length: float, most: int) -> list[tuple[float, str]]:
        """Each name, shortened, with its place along the side."""
        named = [place for place, name in enumerate(self.names) if name]
        labels = distinct_labels([self.names[place] for place in named], most)
        return [(length * (place + 0.5) / len(self.names), label) for place, label in zip(named, labels, strict=True)]


def heatmap(cells: Colouring, rows: Side, columns: Side, title: str = "", square: bool = False) -> Drawing:
    """`cells` has a code for each row and column. A side grows until its names have room."""
    height = max(_LINE * rows.n_named, _SIDE if square else min(_SIDE, 18 * len(cells.codes)))
    width = height if square else max(_LINE * columns.n_named, _SIDE)
    drawing = Drawing([Cells(0, 0, width, height, cells.codes, cells.palette)])
    top = _draw_above(drawing, columns, width)
    left = _draw_beside(drawing, rows, height)
    for y, label in rows.labels(height, 18):
        drawing.text(width + 3, y, label, SMALL_FONT)
    for x, label in columns.labels(width, 18):
        drawing.text(x, height + 3, label, SMALL_FONT, "end", turned=True)
    if rows.title and not rows.n_named:
        drawing.text(width + 9, height / 2, rows.title, FONT, "middle", turned=True)
    if columns.title and not columns.n_named:
        drawing.text(width / 2, height + 9, columns.title, FONT, "middle")
    if title:
        drawing.text(width / 2, top - 10, title, FONT + 1, "middle", bold=True)
    draw_legends(drawing, [cells, *columns.tracks, *rows.tracks], left, width - left + 70)
    return drawing


def z_score_heatmap(values: Array, features: Sequence[str], columns: Side, title: str = "") -> Drawing:
    """`values` is (features, items). Each feature is z-scored, and the features are ordered by a tree of their own."""
    scores = z_scores(values.T).T
    tree = likeness_tree(scores)
    order = np.arange(len(scores)) if tree is None else leaf_spans(tree).order
    rows = Side(spaced([features[row] for row in order], _MOST_FEATURES_NAMED), tree)
    return heatmap(by_value("z-score", scores[order], (-_Z_LIMIT, _Z_LIMIT), "RdBu_r"), rows, columns, title)


def likeness_tree(rows: Array, groups: Ints | None = None) -> Floats | None:
    """Average linkage of the rows, with gaps as 0; None for one row. With `groups`, each of those is a branch."""
    if len(rows) < 2:
        return None
    distances = Space(np.ascontiguousarray(np.nan_to_num(rows), np.float64), "euclidean").distances.matrix
    if groups is not None:
        distances = distances + (groups[:, np.newaxis] != groups) * (distances.max() or 1)
    return build_tree(Distances.of(distances.astype(np.float64)), "average")


def spaced(names: Sequence[str], most: int) -> list[str]:
    """Every second name, or third and so on, so that at most `most` are left. The others become ""."""
    step = -(-len(names) // most)
    return ["" if place % step else name for place, name in enumerate(names)]


def _draw_above(drawing: Drawing, columns: Side, width: float) -> float:
    """The first track lies next to the tree. Returns the top of it all."""
    top = -len(columns.tracks) * (_TRACK + 1) - _GAP
    titles = distinct_labels([track.title for track in columns.tracks])
    for place, (track, title) in enumerate(zip(columns.tracks, titles, strict=True)):
        y = top + place * (_TRACK + 1)
        draw_track(drawing, track, (0, y, width, _TRACK))
        drawing.text(width + 3, y + _TRACK / 2, title, SMALL_FONT, bold=True)
    if columns.tree is None:
        return top
    along, up = _scaled(columns.tree, width)
    drawing.line(along, top - _GAP - up, width=branch_width(len(columns.tree)))
    return top - _GAP - _TREE


def _draw_beside(drawing: Drawing, rows: Side, height: float) -> float:
    """Likewise on the left. Returns the left edge of it all."""
    left = -len(rows.tracks) * (_TRACK + 3) - _GAP
    titles = distinct_labels([track.title for track in rows.tracks])
    for place, (track, title) in enumerate(zip(rows.tracks, titles, strict=True)):
        x = left + place * (_TRACK + 3)
        draw_track(drawing, track, (x, 0, _TRACK + 2, height), downwards=True)
        drawing.text(x + _TRACK / 2 + 1, height + 3, title, SMALL_FONT, "end", bold=True, turned=True)
    if rows.tree is None:
        return left
    along, up = _scaled(rows.tree, height)
    drawing.line(left - _GAP - up, along, width=branch_width(len(rows.tree)))
    return left - _GAP - _TREE


def _scaled(tree: Floats, length: float) -> tuple[Floats, Floats]:
    along, up = branches(tree, int(length))
    return length * (along + 0.5) / (len(tree) + 1), _TREE * up / (tree[:, 2].max() or 1)
