"""Pairing a new table's features with a model's, by name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence

from consensa.errors import InvalidInput
from consensa.schemas.units import is_unit, is_unit_per_unit
from consensa.wording import listing

_BRACKETED = re.compile(r"(.*\S)\s*[(\[]([^()\[\]]{1,40})[)\]]\s*")
_LAST_WORD = re.compile(r"(.*[^\s,_])[\s,_]+([^\s,_]{1,40})\s*")


def pair_features(wanted: Sequence[str], given: Sequence[str]) -> dict[str, str]:
    """For each wanted feature that is there, its name among those given.

    Equal names are paired first; then those that differ only in case or spacing; then those that differ in a unit
    at their end too. Raises `InvalidInput` where that leaves a choice.

    Examples
    --------
    >>> pair_features(["malic_acid", "proline (mg/L)", "ash"], ["Proline [g/L]", "Malic acid"])
    {'malic_acid': 'Malic acid', 'proline (mg/L)': 'Proline [g/L]'}
    """
    present = set(given)
    pairs = {name: name for name in wanted if name in present}
    for key in (_folded, _folded_without_unit):
        if len(pairs) == min(len(wanted), len(given)):
            break
        taken = set(pairs.values())
        spare = _grouped([name for name in given if name not in taken], key)
        for spelling, names in _grouped([name for name in wanted if name not in pairs], key).items():
            if spelling in spare:
                pairs[names[0]] = _only_choice(names, spare[spelling])
    return pairs


def split_unit(name: str) -> tuple[str, str | None]:
    """`glucose (mg/dL)` or `glucose, mg/dL` as the name and the unit. What is no unit is a part of the name."""
    if "/" in name and (parts := _LAST_WORD.fullmatch(name)) and is_unit_per_unit(parts[2]):
        return parts[1], parts[2]
    parts = _BRACKETED.fullmatch(name) if name.rstrip().endswith((")", "]")) else None
    return (parts[1], parts[2]) if parts and is_unit(parts[2]) else (name, None)


def _folded(name: str) -> str:
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", name)).casefold()


def _folded_without_unit(name: str) -> str:
    return _folded(split_unit(name)[0])


def _grouped(names: list[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[key(name)].append(name)
    return groups


def _only_choice(wanted: list[str], given: list[str]) -> str:
    if len(wanted) > 1 or len(given) > 1:
        raise InvalidInput(
            "ambiguous_features",
            f"The dataset's {listing(given)} could be the model's {listing(wanted)}. Spell them as the model does.",
            features=given,
        )
    return given[0]
