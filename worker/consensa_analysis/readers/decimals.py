"""Numbers as people write them: with either decimal mark, thousands separators and a typographic minus."""

import polars as pl

_GAPS = "'’ \u00a0\u202f\u2009"
_OTHER = {".": ",", ",": "."}


def pattern(mark: str) -> str:
    """Of a whole cell that is a number under this decimal mark."""
    grouped = rf"[1-9][0-9]{{0,2}}([{_OTHER[mark]}{_GAPS}][0-9]{{3}})+"
    return rf"^[-+−–]?(({grouped}|[0-9]+)([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][-+−]?[0-9]+)?$"


def parse(text: pl.Series, mark: str) -> pl.Series:
    """Floats; null for a cell that is not a finite number under this decimal mark."""
    fits, numbers = text.str.contains(pattern(mark)), pl.Series(dtype=pl.Float64).clear(len(text))
    if not fits.any():
        return numbers
    spelling = {mark: ".", "−": "-", "–": "-"} | dict.fromkeys(_OTHER[mark] + _GAPS, "")
    plain = text.filter(fits).str.replace_many(spelling).cast(pl.Float64, strict=False)
    return numbers.scatter(fits.arg_true(), plain.set(plain.is_infinite(), None))
