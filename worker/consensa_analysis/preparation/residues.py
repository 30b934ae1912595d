"""Tables with a value for each amino acid: the built-in sets, and users' own."""

from collections import Counter
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from consensa.errors import InvalidInput
from consensa.schemas.descriptors import RESIDUES, THREE_LETTERS
from consensa.wording import listing
from consensa_analysis.data import descriptor_sets
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.context import Context
from consensa_engine.arrays import Floats

_NAMES = (
    "alanine,cysteine,aspartate asparticacid,glutamate glutamicacid,phenylalanine,glycine,histidine,isoleucine,"
    "lysine,leucine,methionine,asparagine,proline,glutamine,arginine,serine,threonine,valine,tryptophan,tyrosine"
)
_LETTERS = {
    name: letter
    for (code, letter), names in zip(THREE_LETTERS.items(), _NAMES.split(","), strict=True)
    for name in (letter.lower(), code.lower(), *names.split())
}


@dataclass(frozen=True)
class Properties:
    names: list[str]
    values: Floats
    """(20, properties), in the order of `RESIDUES`; NaN where missing."""


def built_in(name: str) -> Properties:
    """A set of labels becomes an indicator for each label."""
    published = descriptor_sets.get(name)
    if not published.numeric:
        return Properties([f"is_{residue}" for residue in RESIDUES], np.eye(len(RESIDUES)))
    return Properties(published.components, np.array([published.values[residue] for residue in RESIDUES], np.float64))


def uploaded(context: Context, dataset: str) -> Properties:
    """The amino acids may be the rows or the columns, named by one letter, by three, or in full."""
    table, filename = context.data(dataset, Table), context.dataset(dataset).filename
    labels, names, values = _oriented(table)
    letters = [_LETTERS.get(_plain(label)) for label in labels]
    lacking = [name for name, letter in _LETTERS.items() if letter not in letters]
    for position, label in enumerate(labels):
        if not letters[position] and (close := get_close_matches(_plain(label), lacking, 1, cutoff=0.95)):
            letters[position] = _LETTERS[close[0]]
            context.warn(f"In {filename}, {label!r} was read as {close[0]}.")
    counts, others = Counter(letters), [label for label, letter in zip(labels, letters, strict=True) if not letter]
    if absent := [residue for residue in RESIDUES if not counts[residue]]:
        unknown = f" These names are not amino acids: {listing(others)}." if others else ""
        raise InvalidInput("missing_residues", f"{filename} has no row or column for {listing(absent, 20)}.{unknown}")
    if repeated := [label for label, letter in zip(labels, letters, strict=True) if letter and counts[letter] > 1]:
        raise InvalidInput("duplicate_ids", f"{filename} has an amino acid more than once: {listing(repeated)}.")
    if others:
        context.warn(f"In {filename}, {listing(others)} are not among the 20 amino acids, and were not used.")
    return Properties(names, values[[letters.index(residue) for residue in RESIDUES]])


def uploaded_set(context: Context, dataset: str) -> Properties:
    """A descriptor set, which has every value and tells some residues apart."""
    properties, filename = uploaded(context, dataset), context.dataset(dataset).filename
    if gaps := [properties.names[column] for column in np.flatnonzero(np.isnan(properties.values).any(axis=0))]:
        raise InvalidInput("missing_values", f"{filename} lacks values in {listing(gaps)}. Fill or remove them.")
    if not np.ptp(properties.values, axis=0).any():
        raise InvalidInput("constant_items", f"{filename} gives every amino acid the same values.")
    return properties


def _oriented(table: Table) -> tuple[list[str], list[str], Floats]:
    """The residues' labels, the properties' names, and (labels, names) values.

    The labels are the ids, the header or a column of text: the first of those that names the most amino acids.
    """
    sides = [(table.ids, table.features, table.values), (table.features, table.ids, table.values.T)]
    sides += [([cell or "" for cell in cells], table.features, table.values) for cells in table.annotations.values()]
    return max(sides, key=lambda side: len({_LETTERS.get(_plain(label)) for label in side[0]} - {None}))


def _plain(label: str) -> str:
    return "".join(filter(str.isalnum, label)).lower()
