"""What one file can say about a chain."""

from dataclasses import dataclass, field

from consensa_engine.arrays import Flags, Singles


@dataclass(frozen=True)
class Structure:
    label: str
    """The chain's id in the file."""
    sequence: str
    coordinates: Singles
    """(length, 3) of Cβ, or of Cα where there is none; NaN where there is neither."""
    breaks: Flags
    """(length − 1): whether residues may be missing after this one."""
    has_side_chains: bool


@dataclass(frozen=True)
class Profile:
    sequence: str
    scores: Singles


@dataclass(frozen=True)
class Alignment:
    rows: list[str]
    """Of equal length, in upper case, with `-` for a gap."""


@dataclass
class Parts:
    """All that the files of one stem hold."""

    name: str
    structures: list[Structure] = field(default_factory=list)
    profile: Profile | None = None
    alignment: Alignment | None = None
    sequence: str | None = None
    listed: bool = False
    """Whether `sequence` is one record among several, and not a file of its own."""
