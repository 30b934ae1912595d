"""Colours and labels that all figures share."""

import colorsys

import numpy as np

from consensa_engine.arrays import Array, Floats

INK = "#1f2933"
MUTED = "#8a94a0"
ACCENT = "#0b63a8"
ORANGE = "#e69f00"
MOST_LABELS = 40
"""The most items that are named along an axis."""

_PALETTE = bytes.fromhex("bfbfbf 0072b2 e69f00 009e73 cc79a7 56b4e9 d55e00 7b5ea7 c9bd22 8c564b 17becf 334155 a3c957")


def colours(labels: Array) -> Floats:
    """RGB for clusters numbered from 1, in the shape of `labels`; noise is grey. Okabe and Ito's come first."""
    table = (np.frombuffer(_PALETTE, np.uint8).reshape(-1, 3) / 255).tolist()
    table += [colorsys.hsv_to_rgb(n * 0.618 % 1, 0.45 + n % 3 / 5, 0.85) for n in range(len(table), labels.max() + 1)]
    return np.asarray(np.array(table)[np.maximum(labels, 0)])


def first_colours(count: int) -> Floats:
    """One for each of so many series."""
    return colours(np.arange(1, count + 1))


def dot_size(count: int) -> float:
    """The area of a point in a scatter of so many."""
    return float(np.clip(4000 / count, 4, 36))


def short(text: str, most: int = 14) -> str:
    """A label that fits, on one line."""
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-(most - 1 - most // 2) :]}"


def evenly(count: int, most: int) -> Array:
    """At most `most` positions, spread evenly over `range(count)`."""
    return ((np.arange(min(count, most)) + 0.5) * count / min(count, most)).astype(np.int64)
