"""Numbers as people write them: with either decimal mark, thousands separators, a typographic minus, or censored."""

import re

import polars as pl

_GAPS = "'’ \u00a0\u202f\u2009"
_OTHER = {".": ",", ",": "."}
_BELOW = (
    r"n\.?\s?d\.?|n/d|not\s+detected|non-?\s?detect(ed)?|undetect(ed|able)|bdl|blq|bql|bloq|lod|loq|lloq|llod|mdl"
    r"|below\s+(the\s+)?(lod|l?loq|(detection\s+)?limit|detection|range)|oor\s*<"
)
ABOVE = r"aloq|alq|uloq|above\s+(the\s+)?(uloq|limit|range)|oor\s*>|undetermined|undet\.?|no\s?c[tq]"
"""The last are qPCR's: the signal did not rise within the last cycle."""
SIGN = r"^[<>≤≥]=?\s*"
CENSORED = rf"(?i){SIGN}([-+−]?[0-9.,'’\s]*[0-9](e[-+]?[0-9]+)?|[a-z]{{2,5}})?$|^({_BELOW}|{ABOVE})$"
NUMBER = re.compile(r"[-+−]?[\d.,]*\d\.?([eE][-+]?\d+)?")
"""A cell that may be a number under either mark, for use before the mark is known."""
LIKE_NUMBER = r"^[-+−(<>]?\s*[\d.,]*\d\.?([eE][-+]?\d+)?\)?%?$"
"""The same, or such a number in brackets, censored or as a percentage: a measurement rather than a name."""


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
