"""Units of measurement, as far as it takes to tell which differ by a power of ten."""

import re
import unicodedata
from typing import NamedTuple

_PREFIXES = {"k": 3, "h": 2, "": 0, "d": -1, "c": -2, "m": -3, "u": -6, "n": -9, "p": -12, "f": -15}
"""There is no mega: laboratories write `Mg` and `MG` for milligrams."""
_BASES = "mol|osm|kat|iu|eq|pa|da|bq|gy|hz|g|l|u|m|s|v"
_TERM = re.compile(rf"([{''.join(_PREFIXES)}]?)({_BASES})\^?([23]?)")
_MOLAR = re.compile(r"([munpf]?)M")
_POWER_OF_TEN = re.compile(r"[x×*]?10[\^*e]\+?(-?\d{1,2})|1(0{1,9})(?![\d.])")
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_UNITS_WITHOUT_PREFIX = {"%", "ppm", "ppb", "mmhg", "min", "h", "°c", "°f", "rfu", "au", "od", "cpm", "tpm", "ratio"}


class _Term(NamedTuple):
    base: str
    exponent: int
    """Of ten."""


def power_of_ten(unit: str, target: str) -> int | None:
    """The power of ten that turns a value in `unit` into one in `target`; None if no such power does.

    Examples
    --------
    >>> power_of_ten("g/L", "mg/dl"), power_of_ten("nM", "µmol/L"), power_of_ten("mmol/L", "mg/dL")
    (2, -3, None)
    """
    if _plain(unit).casefold() == _plain(target).casefold():
        return 0
    given, wanted = _terms(unit), _terms(target)
    if [term.base for term in given] != [term.base for term in wanted]:
        return None
    return _exponent(given) - _exponent(wanted)


def is_unit(text: str) -> bool:
    """Whether the text in a name's brackets is plainly a unit, and not a part of the name."""
    plain = _plain(text).casefold()
    return plain in _UNITS_WITHOUT_PREFIX or any(re.fullmatch(rf"({_BASES})[23]?", term.base) for term in _terms(text))


def is_unit_per_unit(text: str) -> bool:
    """Whether the text is such as `mg/dL` or `10^9/L`, which unlike `L` or `M` can be nothing but a unit."""
    bases = [term.base for term in _terms(text)]
    known = [re.fullmatch(rf"({_BASES})[23]?", base) is not None for base in bases]
    return len(bases) > 1 and all(known[1:]) and (known[0] or bool(_POWER_OF_TEN.fullmatch(_plain(text).split("/")[0])))


def _plain(unit: str) -> str:
    """Without spaces, and with one spelling of micro, of powers and of `per`."""
    text = unicodedata.normalize("NFKC", _SUPERSCRIPTS.sub(r"^\g<0>", unit)).replace("−", "-")
    text = re.sub(r"[ .·]([^\W\d]+)\^?-1\b", r"/\1", text)
    text = re.sub(r"(?i)μ|\bmc(?=g|l|mol)", "u", re.sub(r"(?i)\sper\s", "/", text))
    return "".join(text.split())


def _terms(unit: str) -> list[_Term]:
    """The numerator, then each denominator."""
    text = _plain(unit)
    if molar := _MOLAR.fullmatch(text):
        text = f"{molar[1]}mol/l"
    return [_term(part) for part in text.split("/")]


def _term(text: str) -> _Term:
    """A term that is no known unit, such as `cells`, is a base of its own. So is `MU`, which may be milli or mega."""
    exponent = 0
    if count := _POWER_OF_TEN.match(text.lower()):
        exponent, text = int(count[1]) if count[1] else len(count[2]), text[count.end() :]
    parts = _TERM.fullmatch(text.lower())
    if parts is None or re.fullmatch("M(I?U|Bq|Pa|Da|Hz)", text):
        return _Term(text.casefold(), exponent)
    prefix, base, power = parts.groups()
    exponent += _PREFIXES[prefix] * int(power or 1)
    return _Term("l", exponent + 3) if base + power == "m3" else _Term(base + power, exponent)


def _exponent(terms: list[_Term]) -> int:
    return terms[0].exponent - sum(term.exponent for term in terms[1:])
