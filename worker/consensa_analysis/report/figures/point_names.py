"""Naming the points of a scatter, so that the names keep clear of each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from consensa_analysis.report.figures.labels import text_width
from consensa_analysis.report.figures.style import MUTED
from consensa_engine.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DOT = 3.0
"""A point's radius. All lengths here are in typographic points."""
_ALONG, _LINE = (0.4, 0.6, 0.8), np.array([1.0, 1.0])
"""A line to a name counts as small boxes at these shares of its length."""
_REACHES = np.repeat([5.0, 12, 19, 27, 36, 46, 58], 16)
_ANGLES = np.tile(np.arange(16) * np.pi / 8, 7)
_OFFSETS = _REACHES[:, np.newaxis] * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
"""From a point to where its name may start: rings of spots, the nearest first."""
_SIDES = np.array([(np.sign(x), 0) if round(x) else (0, np.sign(y)) for x, y in _OFFSETS], int)
"""The way in which a name extends from its spot: left or right, unless it is straight above or below the point."""


@dataclass(frozen=True)
class Spot:
    """Where a name goes."""

    centre: Floats
    start: Floats
    """The place on the name's edge that faces its point."""
    is_far: bool
    """Whether it needs a line to its point."""


def place_names(places: Floats, names: Sequence[str], size: float, box: Floats) -> list[Spot]:
    """For each name, the nearest spot in the box that covers no point and no earlier name.

    `names` belong to the first of the (n, 2) `places`. Where no spot is free, the least covered one is taken.
    """
    low, high = box
    centres = places
    halves = np.full(places.shape, _DOT)
    far = _REACHES.min() < _REACHES
    chosen = []
    for place, name in zip(places, names, strict=False):
        half = np.array([text_width(name, size) / 2, 0.58 * size])
        spots = place + _OFFSETS + _SIDES * half
        covered = _overlap(spots, half, centres, halves)
        crossed = sum(_overlap(place + share * _OFFSETS, _LINE, centres, halves) for share in _ALONG) * far
        outside = np.maximum(np.maximum(low - spots, spots - high) + half, 0).sum(axis=1)
        penalties = covered + crossed + size * outside + 0.1 * _REACHES + 0.2 * np.abs(np.sin(_ANGLES))
        best = int(penalties.argmin())
        chosen.append(Spot(spots[best], place + _OFFSETS[best], bool(far[best])))
        centres = np.vstack([centres, spots[best]])
        halves = np.vstack([halves, half])
        if far[best]:
            centres = np.vstack([centres, place + np.outer(_ALONG, _OFFSETS[best])])
            halves = np.vstack([halves, [_LINE] * len(_ALONG)])
    return chosen


def name_points(axes: "Axes", points: Floats, names: Sequence[str], size: float = 8) -> None:
    """Write the names on matplotlib's axes, where `place_names` puts them."""
    from matplotlib.collections import LineCollection

    unit = axes.figure.dpi / 72
    widest = max(text_width(name, size) for name in names)
    axes.margins(min(0.06 + 1.5 * widest * unit / axes.bbox.width, 0.4), 0.12)
    axes.autoscale_view()
    spots = place_names(axes.transData.transform(points) / unit, names, size, axes.bbox.get_points() / unit)
    leaders = []
    for point, name, spot in zip(points, names, spots, strict=False):
        centre, start = axes.transData.inverted().transform(unit * np.array([spot.centre, spot.start]))
        axes.text(centre[0], centre[1], name, ha="center", va="center", fontsize=size)
        if spot.is_far:
            leaders.append([point, start])
    axes.add_collection(LineCollection(leaders, colors=MUTED, linewidths=0.5, zorder=0.5), autolim=False)


def _overlap(spots: Floats, half: Floats, centres: Floats, halves: Floats) -> Floats:
    """About the area that a box at each spot would share with the other boxes. Boxes have centres and half sides."""
    return np.asarray(np.maximum(half + halves - np.abs(spots[:, np.newaxis] - centres), 0).prod(axis=2).sum(axis=1))
