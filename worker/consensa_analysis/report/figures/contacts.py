"""Figures of contact predictions."""

from typing import TYPE_CHECKING

import numpy as np

from consensa.kinds.contact_model import Compared, TrainedChain, Validation
from consensa_analysis.report.figures.style import INK, MUTED, ORANGE, first_colours, short
from consensa_engine.arrays import Array
from consensa_engine.protein.chain import Chain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_RIGHT, _WRONG = "#0072b2", "#d55e00"
_TRUE, _UNSOLVED = 184, 242
"""Levels of grey."""
_DARKENING = np.array([247, 207, 148], np.float32)
"""The red, green and blue that a sure contact takes from white."""
_SOURCES = {"alignment": ("with an alignment", _RIGHT), "profile": ("from a profile alone", ORANGE)}


def contact_map(figure: "Figure", chain: Chain, probabilities: Array, note: str) -> None:
    """Probabilities above the diagonal. Below it, the L likeliest pairs, over the true map if there is one."""
    first, second = chain.pairs()
    contacts = chain.contacts()
    length = len(chain)
    image = np.full((length, length, 3), 255, np.uint8)
    solved = chain.coordinates is not None
    image[first, second] = 255 - np.sqrt(probabilities)[:, np.newaxis] * _DARKENING
    if solved:
        image[second, first] = np.array([255, _TRUE, _UNSOLVED])[contacts, np.newaxis]
    axes = figure.add_axes((0.13, 0.13, 0.8, 0.8), ylabel="Position")
    axes.imshow(image, extent=(0.5, length + 0.5, length + 0.5, 0.5), interpolation="none")
    axes.plot([1, length], [1, length], color=MUTED, linewidth=0.6)
    best = np.argpartition(-probabilities, length)[:length]
    marks = [(1, _RIGHT, "top L, right"), (0, _WRONG, "top L, wrong")] if solved else [(-1, INK, "top L")]
    for place, (truth, colour, label) in enumerate(marks):
        marked = best[contacts[best] == truth]
        axes.plot(first[marked] + 1, second[marked] + 1, "o", color=colour, markersize=max(1.9, 230 / length), mew=0)
        figure.text(0.13 + 0.27 * place, 0.035, f"● {label}", color=colour)  # A legend takes a fifth of the time.
    if solved:
        figure.text(0.69, 0.035, "■ true contact", color=MUTED)
    axes.set_title(f"{short(chain.name, 24)}{note}", y=1)
    axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
    axes.spines[:].set_visible(True)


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
