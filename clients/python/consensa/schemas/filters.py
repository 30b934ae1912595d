"""Conditions such as `mw<=500`, on a computed property or on a column of the dataset."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator, Field

from consensa.errors import InvalidInput
from consensa.schemas.comparisons import COMPARISON
from consensa.wording import listing

PROPERTIES = (
    *("mw", "logp", "tpsa", "hbd", "hba", "rotatable_bonds"),
    *("heavy_atoms", "rings", "aromatic_rings", "fsp3", "charge"),
)


@dataclass(frozen=True)
class Filter:
    name: str
    sign: str
    limit: float

    def __str__(self) -> str:
        return f"{self.name} {self.sign} {self.limit:g}"

    def failure(self, value: str) -> str:
        return f"{self.name} is {value}, not {self.sign} {self.limit:g}"


def parse_filter(text: str) -> Filter:
    """Raises `ValueError` unless the text is a name and a comparison."""
    start = max(text.rfind("<"), text.rfind(">"))
    comparison = COMPARISON.fullmatch(text[start:].strip()) if start > 0 else None
    if comparison is None or not text[:start].strip():
        raise ValueError(f"{text!r} is no filter like mw<=500 or logp>0")
    return Filter(text[:start].strip(), comparison[1], float(comparison[2]))


def _parsable(text: str) -> str:
    parse_filter(text)
    return text


FilterText = Annotated[str, Field(max_length=300), AfterValidator(_parsable)]


def check_filters(filters: list[Filter], columns: list[str], has_structures: bool) -> None:
    """Refuse a name that is neither a column, spelt exactly, nor a property, in any case."""
    computed = PROPERTIES if has_structures else ()
    if unknown := [each.name for each in filters if each.name not in columns and each.name.lower() not in computed]:
        choices = listing([*computed, *columns], 30) or "none"
        raise InvalidInput("invalid_parameter", f"`filters` names {listing(unknown)}. The choices are {choices}.")
