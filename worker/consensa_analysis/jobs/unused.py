"""Telling, in a job's summary, which columns of its files played no part in the result."""

from typing import Any

from consensa.results import InputRecord
from consensa.spec import Spec
from consensa.wording import listing

_NO_INPUTS = {"kind", "annotations"}
"""Parameters that name no analysed file."""


def unused_columns(spec: Spec[Any], inputs: list[InputRecord], used: set[str]) -> list[str]:
    """A sentence for each analysed file that has such columns. A column that a parameter names was `used` too."""
    named = _texts(spec.model_dump(mode="json", exclude=_NO_INPUTS)) | used
    sentences = []
    for record in inputs:
        if record.reading is None or record.id not in named:
            continue
        if unused := [name for name in record.reading.names("annotation", "unused") if name not in named]:
            columns = f"{'column' if len(unused) == 1 else 'columns'} {listing(unused, 8)}"
            sentences.append(f"Not used as features: the {columns} of {record.filename}.")
    return sentences


def _texts(value: Any) -> set[str]:
    """Every text in a piece of JSON."""
    if isinstance(value, dict | list):
        return set().union(*map(_texts, value.values() if isinstance(value, dict) else value))
    return {value} if isinstance(value, str) else set()
