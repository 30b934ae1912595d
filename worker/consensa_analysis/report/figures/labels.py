"""Shortening names for a figure, and measuring them."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from os.path import commonprefix
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont


def short(text: str, most: int = 14) -> str:
    """One label that fits, on one line. Labels that stand together need `distinct_labels`."""
    return _without_middle(printable(text), most // 2, most)


def distinct_labels(names: Sequence[str], most: int = 16) -> list[str]:
    """The names, shortened alike to about `most` characters, so that those that differed still do.

    Examples
    --------
    >>> distinct_labels(["TCGA-A2-A0T2-01A-11R-A00Z-07", "TCGA-A2-A04P-01A-31R-A00Z-07"])
    ['TCGA-A2-A0T2-01…', 'TCGA-A2-A04P-01…']
    """
    plain = [printable(name) for name in names]
    for width in (most, 3 * most // 2, 2 * most):
        for labels in _shortenings(plain, width):
            if len(set(labels)) == len(set(names)):
                return labels
    return [f"{short(name, most)} ({number})" for number, name in enumerate(plain, 1)]


def labels_of(names: Sequence[str], most: int = 16) -> dict[str, str]:
    """`distinct_labels` by name, for names that may repeat."""
    once = list(dict.fromkeys(names))
    return dict(zip(once, distinct_labels(once, most), strict=True))


def printable(text: str) -> str:
    """With a space for each line break or control character."""
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)


def text_width(text: str, size: float) -> float:
    """In points, in DejaVu Sans. The fonts that stand in for it elsewhere are no wider."""
    return size * sum(map(_advance, text))


def _shortenings(names: list[str], width: int) -> Iterator[list[str]]:
    """Without their ends; then without their middles, keeping ever less of the start; then from where they differ."""
    for head in range(width - 1, -1, -1):
        yield [_without_middle(name, head, width) for name in names]
    start = max(len(commonprefix([name for name in names if len(name) > width])) - 3, 0)  # noqa: RUF071
    yield [name if len(name) <= width else _without_middle(f"…{name[start:]}", width - 1, width) for name in names]


def _without_middle(text: str, head: int, width: int) -> str:
    tail = width - 1 - head
    return text if len(text) <= width else f"{text[:head]}…{text[len(text) - tail :]}"


@cache
def _advance(letter: str) -> float:
    return 1.0 if unicodedata.east_asian_width(letter) in "WF" else _font().getlength(letter) / 1000


@cache
def _font() -> "FreeTypeFont":
    import matplotlib as mpl
    from PIL import ImageFont

    return ImageFont.truetype(Path(mpl.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), 1000)
