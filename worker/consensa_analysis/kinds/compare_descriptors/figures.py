"""Figures of a comparison of descriptor sets."""

from functools import cache
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from consensa.kinds.compare_descriptors import Analysis, ComparedSet
from consensa.schemas.descriptors import RESIDUES
from consensa_analysis.report.figures.axes import axis_name
from consensa_analysis.report.figures.descriptors import CLASSES
from consensa_analysis.report.figures.labels import distinct_labels
from consensa_analysis.report.figures.point_names import name_points
from consensa_analysis.report.figures.style import ACCENT, INK, ORANGE
from consensa_engine.arrays import Floats
from consensa_engine.cluster.hierarchical import build_tree
from consensa_engine.cluster.leaves import leaf_spans
from consensa_engine.distances.matrix import Distances

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.path import Path

_BY_CLASS = "".join(CLASSES.values())
_ORDER = [RESIDUES.index(residue) for residue in _BY_CLASS]


def heatmaps(figure: "Figure", sets: list[ComparedSet]) -> None:
    """Each set's distances between the residues, three across."""
    across = min(len(sets), 3)
    inch = 1 / figure.get_figheight()
    figure.subplots_adjust(left=0.04, right=0.99, bottom=0.25 * inch, top=1 - 0.3 * inch, wspace=0.12, hspace=0.25)
    titles = distinct_labels([entry.title for entry in sets], 28)
    for position, (entry, title) in enumerate(zip(sets, titles, strict=True), 1):
        axes = figure.add_subplot(-(-len(sets) // across), across, position, title=title)
        _residue_map(axes, np.array(entry.distances), 8 if across > 2 else 9, cmap="Blues_r", vmin=0, vmax=1)


def _residue_map(axes: "Axes", values: Floats, size: float, **style: Any) -> None:
    """The letters are one collection of outlines, since ticks or texts take many times longer to draw."""
    from matplotlib.collections import PathCollection
    from matplotlib.transforms import Affine2D

    axes.imshow(values[np.ix_(_ORDER, _ORDER)], interpolation="none", **style)
    axes.set_axis_off()
    places = [*((column, 20.3) for column in range(20)), *((-1.2, row) for row in range(20))]
    letters = PathCollection(_outlines(), offsets=places, offset_transform=axes.transData, color=INK, linewidths=0)
    letters.set(transform=Affine2D().scale(size / 72) + axes.figure.dpi_scale_trans, clip_on=False)
    axes.add_collection(letters, autolim=False)


@cache
def _outlines() -> list["Path"]:
    """Each residue's letter, of size 1 and centred on the origin."""
    from matplotlib.path import Path
    from matplotlib.textpath import TextPath

    letters = [TextPath((0, -0.36), residue, size=1) for residue in _BY_CLASS]
    middles = [np.mean(letter.get_extents().intervalx) for letter in letters]
    return [
        Path(np.subtract(letter.vertices, (x, 0)), letter.codes) for letter, x in zip(letters, middles, strict=True)
    ]


def disagreement(figure: "Figure", a: ComparedSet, b: ComparedSet, by_residue: dict[str, float]) -> None:
    """Where two sets differ: by pair of residues as a heat map, and by residue as bars."""
    difference = np.subtract(a.distances, b.distances)
    cells = figure.add_axes((0.03, 0.07, 0.36, 0.86))
    bars = figure.add_axes((0.58, 0.12, 0.41, 0.81))
    reach = np.abs(difference).max() or 1
    _residue_map(cells, difference, 8, cmap="RdBu_r", vmin=-reach, vmax=reach)
    label = " − ".join(distinct_labels([a.title, b.title], 22))
    figure.colorbar(cells.images[0], figure.add_axes((0.405, 0.12, 0.012, 0.76)), label=label)
    bars.bar(list(by_residue), list(by_residue.values()), color=ACCENT)
    bars.set(ylabel="Mean difference to the other residues", xlim=(-0.7, 19.7))


def differences(figure: "Figure", analysis: Analysis) -> None:
    """Each pair of sets once: its mean below the diagonal, and its SD above."""
    mean = np.array(analysis.mean)
    count = len(analysis.names)
    inch = 1 / figure.get_figheight()
    order = leaf_spans(build_tree(Distances.of(mean), "average")).order if count > 1 else np.arange(1)
    mean, sd = mean[np.ix_(order, order)], np.array(analysis.sd)[np.ix_(order, order)]
    axes = figure.add_axes((0.15, 1.3 * inch, 0.84, 1 - 1.4 * inch), frame_on=False)
    axes.imshow(np.tril(mean), cmap="Blues", vmin=0, aspect="auto", interpolation="none")
    centred = {"ha": "center", "va": "center", "fontsize": min(9, 135 / count)}
    for a, b in combinations(range(count), 2):
        axes.text(a, b, f"{mean[a, b]:.3f}", centred, color="white" if mean[a, b] > 0.6 * mean.max() else INK)
        axes.text(b, a, f"±{sd[a, b]:.3f}", centred, color=INK)
    titles = distinct_labels([analysis.titles[position] for position in order], 20)
    axes.set_xticks(range(count), titles, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(count), titles)
    axes.tick_params(length=0)


def pca(figure: "Figure", analysis: Analysis, marked: list[str]) -> None:
    """The first component against the second, and against the third."""
    figure.subplots_adjust(left=0.08, right=0.99, bottom=0.12, top=0.97, wspace=0.2)
    tints = [ORANGE if name in marked else ACCENT for name in analysis.names]
    for other, axes in enumerate(figure.subplots(1, 2), 1):
        points = np.array(analysis.scores)[:, [0, other]]
        axes.scatter(points[:, 0], points[:, 1], c=tints, s=30)
        axes.set(xlabel=axis_name(0, analysis.explained), ylabel=axis_name(other, analysis.explained))
        name_points(axes, points, distinct_labels(analysis.titles, 20))
