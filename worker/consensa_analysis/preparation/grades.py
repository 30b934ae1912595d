"""Telling from its levels that a column holds grades, and in which order."""

import re

_SCALES = (
    ["very low", "low", "intermediate|medium|moderate|mid|middle|normal", "high", "very high"],
    ["none|absent|no|normal|negative", "minimal|trace", "mild|weak|slight|low", "moderate|medium|intermediate",
     "severe|marked|strong|high", "very severe|critical"],
    ["well( differentiated)?", "moderate(ly)?( differentiated)?", "poor(ly)?( differentiated)?", "undifferentiated"],
    ["very poor", "poor", "fair", "good", "very good", "excellent"],
    ["never", "rarely|seldom", "sometimes|occasionally", "often|frequently", "always"],
    ["small", "medium", "large"],
    ["underweight", "normal", "overweight", "obese"],
    ["cr", "pr", "sd", "pd"],
    ["-|neg|negative", r"\+", r"\+\+", r"\+\+\+", r"\+\+\+\+"],
)  # fmt: skip
_ROMAN = {numeral: value for value, numeral in enumerate(("i", "ii", "iii", "iv", "v", "vi"), 1)}
_NUMBERED = re.compile(r"(stage|grade|ecog|who|g|(?:y?p|c)?[tnm])? ?(\d{1,2}|iv|vi?|i{1,3}) ?([a-d]\d?|\+)?")
"""Such as `Stage IIb`, `G3`, `pT1c` and `2+`. Other words before a number, as in `site 2`, name categories."""


def in_order(levels: list[str]) -> list[str] | None:
    """The levels from the lowest up, or None unless all are of one known scale. Two levels need no order.

    Examples
    --------
    >>> in_order(["Stage IIb", "Stage IV", "Stage I", "Stage IIa"])
    ['Stage I', 'Stage IIa', 'Stage IIb', 'Stage IV']
    >>> in_order(["high", "low", "medium"]), in_order(["ductal", "lobular", "mixed"])
    (['low', 'medium', 'high'], None)
    """
    if len(levels) < 3:
        return None
    plain = [" ".join(level.lower().replace("_", " ").split()) for level in levels]
    ranks = next(filter(None, (_on_scale(plain, scale) for scale in _SCALES)), None) or _by_number(plain)
    return [level for _, level in sorted(zip(ranks, levels, strict=True))] if ranks else None


def _on_scale(levels: list[str], scale: list[str]) -> list[tuple[int, str]] | None:
    steps = [next((step for step, words in enumerate(scale) if re.fullmatch(words, level)), -1) for level in levels]
    return [(step, "") for step in steps] if min(steps) >= 0 and len(set(steps)) == len(steps) else None


def _by_number(levels: list[str]) -> list[tuple[int, str]] | None:
    matches = [match for level in levels if (match := _NUMBERED.fullmatch(level))]
    if len(matches) < len(levels) or len({match[1] for match in matches}) > 1:
        return None
    return [(_ROMAN.get(match[2]) or int(match[2]), match[3] or "") for match in matches]
