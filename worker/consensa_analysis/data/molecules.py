"""The stored form of the dataset type `molecules`."""

from dataclasses import dataclass, field
from functools import cached_property

from consensa_engine.arrays import Array, Ints, Words


@dataclass(frozen=True)
class Molecules:
    """The records that could be read, in the file's order."""

    ids: list[str]
    smiles: list[str] | None
    """Without salts. None if the file held ready fingerprints."""
    fingerprint: str | None
    """What `words` holds: the default fingerprint, made while the structures were parsed; None if ready-made."""
    words: Words
    length: int
    """`words` and `length` are those of `Bits`."""
    duplicate_of: Ints
    """The first record with the same structure (or ready fingerprint); -1 if this is the first."""
    annotations: dict[str, list[str | None]] = field(default_factory=dict)

    @cached_property
    def derived(self) -> dict[tuple[str, int], Array]:
        """Other fingerprints, by name and length, that have been made since this was loaded."""
        return {}
