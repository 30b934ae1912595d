"""Figures of a contact model on held-out chains."""

from typing import TYPE_CHECKING

import numpy as np

from consensa.kinds.contact_model import Compared, TrainedChain, Validation
from consensa_analysis.report.figures.style import BLUE, MUTED, ORANGE, first_colours

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SOURCES = {"alignment": ("with an alignment", BLUE), "profile": ("from a profile alone", ORANGE)}


def reliability(figure: "Figure", validation: list[Validation]) -> None:
    """Observed against predicted contacts. Bands of under 20 pairs are too noisy to show."""
    axes = figure.add_subplot(xlim=(0, 1), ylim=(0, 1), xlabel="Predicted probability", ylabel="Share of true contacts")
    axes.plot([0, 1], [0, 1], color=MUTED, linewidth=1, linestyle="--")
    for entry in validation:
        bands = [band for band in entry.reliability if band.pairs >= 20]
        label, colour = _SOURCES[entry.evidence]
        axes.plot([b.predicted for b in bands], [b.observed for b in bands], "o-", color=colour, label=label)
    axes.legend(loc="upper left")


def precision_by_chain(figure: "Figure", chains: list[TrainedChain]) -> None:
    """Each held-out chain's long-range precision against its length."""
    axes = figure.add_subplot(ylim=(-0.03, 1.03), xlabel="Residues", ylabel="Long-range precision, top L/5")
    for evidence, (label, colour) in _SOURCES.items():
        points = [(c.length, c.top_precision.long) for c in chains if c.evidence == evidence and c.top_precision]
        if points:
            lengths, precision = np.array(points, float).T
            axes.scatter(lengths, precision, 18, colour, alpha=0.8, linewidths=0, label=label)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 0.99), ncols=2)


def by_threshold(figure: "Figure", names: list[str], rows: list[Compared]) -> None:
    """A panel for each measure against the threshold, with a line for each strategy."""
    figure.subplots_adjust(left=0.05, bottom=0.17, wspace=0.2)
    measures = {"sensitivity": "Sensitivity", "specificity": "Specificity", "precision": "Precision", "mcc": "MCC"}
    for axes, (measure, title) in zip(figure.subplots(1, len(measures)), measures.items(), strict=True):
        for name, row, colour in zip(names, rows, first_colours(len(rows)), strict=True):
            points = np.array([(calls.threshold, getattr(calls, measure)) for calls in row.by_threshold], float)
            axes.plot(*points.T, ".-", color=colour, label=name, linewidth=1.2)
        axes.set(title=title, xlabel="Threshold", xlim=(0, 1))
    figure.axes[1].legend(loc="lower right")
