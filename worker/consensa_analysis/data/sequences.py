"""The stored form of the dataset type `sequences`."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from consensa.datasets import LeftOut
from consensa_engine.arrays import Array, Ints


@dataclass(frozen=True)
class Sequences:
    ids: list[str]
    letters: Array
    """All sequences end to end, as ASCII: A to Z, and - for a gap. Each has at least one residue."""
    starts: Ints
    """Sequence i is `letters[starts[i] : starts[i + 1]]`."""
    annotations: dict[str, list[str | None]] = field(default_factory=dict)
    column: str | None = None
    """The column that held them, if they come from a table."""

    @cached_property
    def census(self) -> dict[str, int]:
        """How often each letter that occurs does. Counted in blocks, since bincount widens its input eightfold."""
        blocks = np.array_split(self.letters, 1 + len(self.letters) // 2**16)
        counts = np.sum([np.bincount(block, minlength=128) for block in blocks], axis=0)
        return {chr(code): int(count) for code, count in enumerate(counts) if count}


@dataclass(frozen=True)
class Gathered:
    """The usable sequences of a file or column, and what the user should know of the rest."""

    sequences: Sequences
    left_out: list[LeftOut]
    warnings: list[str]
