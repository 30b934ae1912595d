"""The validity indices against k."""

import math
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from consensa.schemas.validity import GapChoice
from consensa_analysis.report.figures.style import ACCENT, MUTED
from consensa_analysis.report.sheets import Columns
from consensa_analysis.report.views import Plot
from consensa_engine.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TITLES = {
    "silhouette": "Silhouette ↑",
    "calinski_harabasz": "Calinski-Harabasz ↑",
    "davies_bouldin": "Davies-Bouldin ↓",
    "inertia": "Inertia",
    "bic": "BIC ↓",
}
_MOST_IN_ONE_ROW = 3


class _Panel(NamedTuple):
    title: str
    ks: list[int]
    values: Floats
    errors: Floats | None = None


def indices_plot(by_k: Columns, gap: GapChoice | None, chosen: int) -> Plot:
    """A panel for each index that the table has."""
    panels = [
        _Panel(title, by_k["k"], np.array(by_k[name], float))
        for name, title in _TITLES.items()
        if any(by_k.get(name, []))
    ]
    if gap and "gap" in by_k:
        values, errors = np.array([[gap.at_one, *by_k["gap"]], [gap.at_one_se, *by_k["gap_se"]]], float)
        panels.append(_Panel("Gap ↑", [1, *by_k["k"]], values, errors))
    caption = "The indices at each k. Arrows point the better way, and the dotted line marks the best silhouette."
    n_rows, height = (2, 5) if len(panels) > _MOST_IN_ONE_ROW else (1, 2.6)
    return Plot("indices", caption, partial(_draw, panels, n_rows, chosen), (8, height))


def _draw(panels: list[_Panel], n_rows: int, chosen: int, figure: "Figure") -> None:
    inch = 1 / figure.get_figheight()
    figure.subplots_adjust(left=0.08, right=0.99, bottom=0.5 * inch, top=1 - 0.3 * inch, wspace=0.35, hspace=0.5)
    for position, (title, ks, values, errors) in enumerate(panels, 1):
        axes = figure.add_subplot(n_rows, math.ceil(len(panels) / n_rows), position, title=title, xlabel="k")
        axes.errorbar(ks, values, errors, marker="o", markersize=3.5, color=ACCENT, capsize=2)
        axes.axvline(chosen, color=MUTED, linestyle=":")
        axes.set_xticks(ks[:: math.ceil(len(ks) / 6)])
