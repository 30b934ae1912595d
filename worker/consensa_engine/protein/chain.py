"""A protein chain, and the contacts of its structure."""

from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Array, Ints, Singles

CONTACT_DISTANCE = 8.0
"""Between Cβ atoms (Cα where there is none), in Å; a contact is closer."""
RANGES = {"short": 6, "medium": 12, "long": 24}
"""Each range's least separation along the chain, as CASP has them."""
LEAST_SEPARATION = RANGES["short"]


@dataclass(frozen=True)
class Chain:
    """Every array has one entry for each letter of `sequence`."""

    name: str
    sequence: str
    profile: Singles | None = None
    """(length, 20) log-odds in half bits, from a PSSM or an HSSP profile."""
    alignment: Array | None = None
    """(rows, length) residue codes."""
    coordinates: Singles | None = None
    """(length, 3) of Cβ; NaN for a residue that the structure lacks."""
    family: str | None = None

    def __len__(self) -> int:
        return len(self.sequence)

    @property
    def has_profile(self) -> bool:
        """Its own, or one that its alignment gives."""
        return self.profile is not None or self.alignment is not None

    @property
    def is_bare(self) -> bool:
        """Whether its profile comes from its own sequence alone."""
        return self.profile is None and self.depth == 1

    @property
    def depth(self) -> int:
        """The rows of its alignment."""
        return 0 if self.alignment is None else len(self.alignment)

    @property
    def solved(self) -> int:
        """The residues whose place is known."""
        return 0 if self.coordinates is None else int(np.isfinite(self.coordinates[:, 0]).sum())

    def pairs(self) -> tuple[Ints, Ints]:
        """The positions i < j that are far enough apart to count, row by row."""
        first, second = np.triu_indices(len(self), LEAST_SEPARATION)
        return first, second

    def contacts(self) -> Array:
        """For each of `pairs`, as int8: 1 for a contact, 0 for none, -1 where either residue's place is unknown."""
        first, second = self.pairs()
        if self.coordinates is None:
            return np.full(len(first), -1, np.int8)
        squared = sum(np.square(axis[first] - axis[second]) for axis in self.coordinates.T.astype(np.float64))
        return np.where(np.isnan(squared), -1, squared < CONTACT_DISTANCE**2).astype(np.int8)


def range_of(separation: Array) -> Array:
    """The place in `RANGES` of each separation."""
    return np.digitize(separation, list(RANGES.values())) - 1
