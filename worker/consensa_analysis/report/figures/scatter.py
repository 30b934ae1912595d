"""Items as points on a plane, in any colouring."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from consensa_analysis.report.figures.axes import Axes, Span, axis_name, padded
from consensa_analysis.report.figures.colouring import Colouring, draw_legends
from consensa_analysis.report.figures.drawing import DOTS_SLOT, FONT, SMALL_FONT, Dots, Drawing, Mark, Text
from consensa_analysis.report.figures.labels import distinct_labels, text_width
from consensa_analysis.report.figures.point_names import place_names
from consensa_analysis.report.figures.style import CLUSTER_COLOURS, INK, MUTED, dot_size
from consensa_engine.arrays import Floats
from consensa_engine.distances.embedding import CORRELATIONS, on_sphere
from consensa_engine.numeric.pca import principal_components, principal_coordinates
from consensa_engine.space import Space

HOLE = 0.6
"""The white middle of a hollow dot, as a share of its diameter."""
_WIDTH, _HEIGHT = 310, 270
_BOX = np.array([[0.0, 0.0], [_WIDTH, _HEIGHT]])
_MOST_NAMED = 25


@dataclass(frozen=True)
class Plane:
    """Items at (n, 2) coordinates."""

    ids: list[str]
    coordinates: Floats
    axis_titles: tuple[str, str]
    has_units: bool = True
    spans: tuple[Span, Span] | None = None
    """What the axes cover, if not just the items."""

    @cached_property
    def axes(self) -> Axes:
        margin = 0.16 if len(self.ids) <= _MOST_NAMED else 0.05
        xs, ys = self.spans or (padded(values, margin) for values in self.coordinates.T)
        return Axes(_WIDTH, _HEIGHT, xs, ys)

    @cached_property
    def points(self) -> Floats:
        """Where the items lie on the drawing."""
        return np.column_stack([self.axes.x(self.coordinates[:, 0]), self.axes.y(self.coordinates[:, 1])])

    @property
    def diameter(self) -> float:
        return round(1.1 * math.sqrt(dot_size(len(self.ids))), 1)

    @cached_property
    def backdrop(self) -> list[Mark]:
        """The axes, and the names of a few items."""
        drawing, ticks = Drawing(), None if self.has_units else ()
        self.axes.draw_x(drawing, self.axis_titles[0], ticks)
        self.axes.draw_y(drawing, self.axis_titles[1], ticks)
        if len(self.ids) <= _MOST_NAMED:
            names = distinct_labels(self.ids)
            for point, name, spot in zip(
                self.points, names, place_names(self.points, names, SMALL_FONT, _BOX), strict=True
            ):
                drawing.text(spot.centre[0], spot.centre[1], name, SMALL_FONT, "middle")
                if spot.is_far:
                    drawing.line([point[0], spot.start[0]], [point[1], spot.start[1]], MUTED, 0.5)
        return drawing.marks


def principal_plane(space: Space, ids: list[str]) -> Plane:
    """The items on their first two principal components, or coordinates if there are only distances."""
    if space.points is None:
        stem = "Coordinate "
        points, shares = principal_coordinates(space.distances.matrix, 2)
    else:
        rows = euclidean_rows(space)
        components = principal_components(rows, 2)
        stem = "PC"
        points, shares = components.project(rows), components.explained
    return component_plane(ids, points, shares, stem)


def component_plane(ids: list[str], points: Floats, explained: Floats, stem: str) -> Plane:
    """`points` are on two components, or on one if there is no second."""
    titles = axis_name(0, explained, stem), axis_name(1, explained, stem)
    return Plane(ids, np.pad(points, ((0, 0), (0, 2 - points.shape[1]))), titles)


def euclidean_rows(space: Space) -> Floats:
    """The items' coordinates; under a correlation, those in which it is a Euclidean distance."""
    return on_sphere(space.coordinates(), space.metric) if space.metric in CORRELATIONS else space.coordinates()


def scatter(plane: Plane, colouring: Colouring, with_dots: bool = True) -> Drawing:
    """Without its dots the drawing has a slot for them, which the report's script fills."""
    drawing = Drawing(list(plane.backdrop))
    if with_dots:
        drawing.add(*_dots(plane, colouring))
    else:
        drawing.add(DOTS_SLOT)
    if len(plane.ids) > _MOST_NAMED:
        drawing.add(*_cluster_numbers(plane, colouring))
    draw_legends(drawing, [colouring], 0, _WIDTH)
    return drawing


def drawing_order(colouring: Colouring) -> list[int]:
    """The codes in use: the unknown first, then the commonest, so that small groups lie on top."""
    codes, counts = np.unique(colouring.codes, return_counts=True)
    order: list[int] = codes[np.lexsort((-counts, codes > 0))].tolist()
    return order


def _dots(plane: Plane, colouring: Colouring) -> list[Dots]:
    dots = []
    for code in drawing_order(colouring):
        members = colouring.codes == code
        dots.append(Dots(plane.points[members], colouring.palette[code], plane.diameter))
        if colouring.hollow is not None and (hollow := members & colouring.hollow).any():
            dots.append(Dots(plane.points[hollow], "#ffffff", HOLE * plane.diameter))
    return dots


def _cluster_numbers(plane: Plane, colouring: Colouring) -> list[Mark]:
    """Each cluster's number, beside the member nearest to its middle and clear of the other numbers."""
    labels, drawing = colouring.clusters, Drawing()
    if labels is None or not 1 < labels.max() <= 3 * len(CLUSTER_COLOURS):
        return []
    clusters = np.unique(labels[labels > 0]).tolist()
    middles = np.array([_middle(plane.points[labels == cluster]) for cluster in clusters])
    # Spaces and a larger size leave room for bold type on a white box.
    spots = place_names(middles, [f" {cluster} " for cluster in clusters], 1.15 * FONT, _BOX)
    for middle, spot in zip(middles, spots, strict=True):
        if spot.is_far:
            drawing.line([middle[0], spot.start[0]], [middle[1], spot.start[1]], INK, 0.5)
    for cluster, spot in zip(clusters, spots, strict=True):
        x, y = spot.centre.tolist()
        width = 1.15 * text_width(str(cluster), FONT) + 3
        drawing.box(x - width / 2, y - 5.5, width, 11, "#ffffff", 0.8)
        drawing.add(Text(x, y, str(cluster), FONT, "middle", bold=True))
    return drawing.marks


def _middle(points: Floats) -> Floats:
    """The one nearest to their median."""
    return np.asarray(points[np.abs(points - np.median(points, axis=0)).sum(axis=1).argmin()])
