"""The stored form of the dataset type `gene_sets`, and how a gene's name is matched to a feature."""

import re
from dataclasses import dataclass

from consensa_engine.arrays import Ints

_VERSIONED = re.compile(r"(ENS[A-Z]*[GTP]\d+)\.\d+(_PAR_Y)?", re.IGNORECASE)
_SEVERAL_NAMES = re.compile(r"\s*(?:///|[;|])\s*")


@dataclass(frozen=True)
class GeneSets:
    """Set `i` holds the `genes` at `members[starts[i] : starts[i + 1]]`."""

    names: list[str]
    descriptions: list[str]
    genes: list[str]
    """Each once, in the order of the file."""
    members: Ints
    starts: Ints


def gene_key(name: str) -> str:
    """What names are matched by: no case, and no version on an Ensembl id.

    Examples
    --------
    >>> gene_key("Cd19"), gene_key("ENSG00000177455.13")
    ('CD19', 'ENSG00000177455')
    """
    versioned = _VERSIONED.fullmatch(name)
    return (versioned[1] if versioned else name).upper()


def keys_of(feature: str, gene_name: str | None) -> list[str]:
    """The keys that a feature goes by, its gene's first. Either may hold several, as `A /// B` and `CD19|930` do."""
    names = [*_SEVERAL_NAMES.split(gene_name or ""), *_SEVERAL_NAMES.split(feature), feature]
    return list(dict.fromkeys(gene_key(name) for name in names if name))
