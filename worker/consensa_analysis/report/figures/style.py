"""Colours and sizes that all figures share."""

import numpy as np

from consensa_engine.arrays import Array

INK = "#1f2933"
MUTED = "#8a94a0"
ACCENT = "#0b63a8"
BLUE, ORANGE = "#0072b2", "#e69f00"
MOST_LABELS = 40
"""The most items that are named along an axis."""

NO_COLOUR = "#cccccc"
"""For noise, and for what is unknown."""

# The first six are Okabe and Ito's, and the first five of the classes' are Paul Tol's. The others were chosen to keep
# every two of a palette apart under each kind of colour blindness.
CLUSTER_COLOURS = (
    *(BLUE, ORANGE, "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#552200", "#eecc77", "#3333aa", "#77eeaa"),
    *("#993377", "#333344", "#9988ff", "#776633", "#aaddff", "#ff4477", "#551166", "#aa9955", "#335544", "#883300"),
)
CLUSTER_PALETTE = (NO_COLOUR, *CLUSTER_COLOURS)
CLASS_COLOURS = (
    *("#332288", "#ddcc77", "#882255", "#117733", "#88ccee", "#bb8800", "#8877ee", "#ff5577", "#333311", "#aaddaa"),
    *("#9966aa", "#eebb44", "#550055", "#dd6699", "#cc99ff", "#dd3344", "#4455aa", "#aa2200", "#113333", "#77aabb"),
)


def colour_codes(labels: Array) -> Array:
    """For clusters numbered from 1, their places in `CLUSTER_PALETTE`. Past the last, colours repeat."""
    return np.where(labels > 0, (labels - 1) % len(CLUSTER_COLOURS) + 1, 0)


def cluster_colour(cluster: int) -> str:
    """That of one cluster, numbered from 1. Noise is grey."""
    return CLUSTER_PALETTE[int(colour_codes(np.array(cluster)))]


def first_colours(count: int) -> list[str]:
    """One for each of so many series."""
    return [cluster_colour(cluster) for cluster in range(1, count + 1)]


def ink_on(colour: str) -> str:
    """Black or white, whichever is easier to read on the colour."""
    red, green, blue = bytes.fromhex(colour[1:])
    return "#000000" if 0.3 * red + 0.59 * green + 0.11 * blue > 120 else "#ffffff"


def dot_size(count: int) -> float:
    """The area of a point in a scatter of so many."""
    return float(np.clip(4000 / count, 4, 36))
