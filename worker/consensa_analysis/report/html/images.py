"""Figures as the page holds them: each an SVG in an image, and for a scatter the data to colour it anew."""

import base64
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from consensa_analysis.report.figures.colouring import Colouring
from consensa_analysis.report.figures.drawing import DOTS_SLOT
from consensa_analysis.report.figures.scatter import HOLE, Plane, drawing_order, scatter
from consensa_analysis.report.page import Scatter

_SIZE = re.compile(rb'width="([\d.]+)pt" height="([\d.]+)pt"')
_PHONE_WIDTH, _SCREEN_WIDTH, _PAPER_WIDTH = 410, 900, 790
"""In points, the widest row of figures whose text is still easy to read when it is fitted to each."""


@dataclass(frozen=True)
class Image:
    name: str
    caption: str
    source: str
    width: int
    height: int
    """In points."""

    @property
    def fits_phone(self) -> bool:
        """Any other keeps its size there, and scrolls."""
        return self.width <= _PHONE_WIDTH


def image(name: str, caption: str, svg: bytes) -> Image:
    size = _SIZE.search(svg)
    assert size
    width, height = (round(float(length)) for length in size.groups())
    return Image(name, caption, f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}", width, height)


def row_classes(images: list[Image], across: int) -> str:
    """How many of the figures go side by side on a screen and on paper: at most `across`, and none too small."""
    widest = max(entry.width for entry in images)
    on_screen, on_paper = (
        max(1, min(across, len(images), width // widest, 2)) for width in (_SCREEN_WIDTH, _PAPER_WIDTH)
    )
    return f"screen-{on_screen} paper-{on_paper}"


def scatter_data(block: Scatter) -> dict[str, Any]:
    """What the script needs to put the dots of any colouring into its frame."""
    plane = block.plane
    return {
        "name": block.name,
        "ids": plane.ids,
        "points": plane.points.round(1).ravel().tolist(),
        "diameter": plane.diameter,
        "hole": HOLE,
        "slot": DOTS_SLOT,
        "byK": {k: _colouring_data(plane, colouring) for k, colouring in block.by_k.items()},
        "annotations": [_colouring_data(plane, colouring) for colouring in block.annotations],
    }


def _colouring_data(plane: Plane, colouring: Colouring) -> dict[str, Any]:
    """The codes are one letter each, from `0` on."""
    frame = scatter(plane, colouring, with_dots=False)
    hollow = None if colouring.hollow is None else _letters(colouring.hollow)
    return {
        "title": colouring.title,
        "frame": frame.svg().decode(),
        "box": frame.bounds(),
        "codes": _letters(colouring.codes),
        "hollow": hollow,
        "layers": [(code, colouring.palette[code]) for code in drawing_order(colouring)],
        "keys": colouring.keys,
    }


def _letters(codes: Any) -> str:
    return bytes(np.asarray(codes, np.uint8) + ord("0")).decode()
