"""The published values of the built-in descriptor sets. A set's shorter variants are its leading columns.

They are as collected in ProDEC (MIT). The `peptides` packages differ in six values:

- FASGAI 1 of V, FASGAI 6 of P and VHSE 3 of L. Only the value here makes its component sum to zero, as the others do.
- Z-scale 3 of C, ST-scale 1 of Q and ST-scale 2 of E. These follow ProDEC and camb, and were not checked against the
  printed papers.

Table 1 of van Westen et al. (2013) swaps the sizes of T-scales and ST-scales.
"""

import csv
import json
from functools import cache
from pathlib import Path

from consensa.errors import NotFound
from consensa.schemas.descriptors import CATALOGUE, NUMERIC_SETS, DescriptorSet

_SHARED_TABLES = {
    "z-scales-3": "z-scales",
    "z-scales-5": "z-scales",
    "protfp-pca3": "protfp",
    "protfp-pca5": "protfp",
    "protfp-pca8": "protfp",
}


def every() -> list[DescriptorSet]:
    """All the built-in sets."""
    return [get(name) for name in CATALOGUE]


@cache
def get(name: str) -> DescriptorSet:
    """The set. Its `values` come in the order of `RESIDUES`."""
    header, *rows = cells(name)
    return DescriptorSet(
        **CATALOGUE[name].model_dump(),
        name=name,
        numeric=name in NUMERIC_SETS,
        components=header[1:],
        values={residue: [json.loads(cell) for cell in values] for residue, *values in rows},
    )


def family(name: str) -> str:
    """The table that the set is cut from. Sets of one family have the same leading components."""
    return _SHARED_TABLES.get(name, name)


def cells(name: str) -> list[list[str]]:
    """The header, then a row for each residue, as published."""
    if name not in CATALOGUE:
        raise NotFound(
            "descriptor_set_not_found", f"There is no descriptor set {name!r}. The sets are {', '.join(CATALOGUE)}."
        )
    lines = Path(__file__).with_name(f"{family(name)}.csv").read_text("utf-8").splitlines()
    return [row[: 1 + CATALOGUE[name].n_components] for row in csv.reader(lines)]
