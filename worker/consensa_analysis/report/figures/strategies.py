"""The strategies of undersampling, side by side."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from consensa.schemas.balancing import StrategyScores
from consensa_analysis.report.figures.style import ACCENT, MUTED
from consensa_analysis.report.views import Plot

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def strategies_plot(names: list[str], rows: Sequence[StrategyScores]) -> Plot:
    caption = "Means over the held-out folds, with one standard error."
    return Plot("strategies", caption, partial(_draw, names, rows), (10, 1.4 + 0.3 * len(rows)))


def _draw(names: list[str], rows: Sequence[StrategyScores], figure: "Figure") -> None:
    """Average precision, and its paired difference from random, each with one standard error."""
    figure.subplots_adjust(left=0.18, bottom=0.6 / figure.get_figheight(), wspace=0.1)
    absolute, paired = figure.subplots(1, 2, sharey=True)
    for axes, values, title in (
        (absolute, [(row.average_precision, row.average_precision_error) for row in rows], "Average precision"),
        (paired, [(row.gain_over_random, row.gain_error) for row in rows], "Gain over random, on the same folds"),
    ):
        means, errors = np.array(values, float).T
        axes.errorbar(means, range(len(rows)), xerr=np.nan_to_num(errors), fmt="o", color=ACCENT, capsize=3)
        axes.set_xlabel(title)
        axes.locator_params(axis="x", nbins=6)
    paired.axvline(0, color=MUTED, linewidth=1)
    absolute.set_yticks(range(len(rows)), names)
    absolute.set_ylim(len(rows) - 0.5, -0.5)
