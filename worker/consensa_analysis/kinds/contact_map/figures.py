"""A chain's predicted contacts, over its true ones."""

from typing import TYPE_CHECKING

import numpy as np

from consensa_analysis.report.figures.labels import short
from consensa_analysis.report.figures.style import BLUE, INK, MUTED
from consensa_engine.arrays import Array
from consensa_engine.protein.chain import Chain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_RIGHT, _WRONG = BLUE, "#d55e00"
_TRUE, _UNSOLVED = 184, 242
"""Levels of grey."""
_DARKENING = np.array([247, 207, 148], np.float32)
"""The red, green and blue that a sure contact takes from white."""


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
