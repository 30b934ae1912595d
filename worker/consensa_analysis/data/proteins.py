"""The stored form of the dataset type `proteins`."""

from dataclasses import dataclass

from consensa_engine.protein.chain import Chain


@dataclass(frozen=True)
class Proteins:
    chains: list[Chain]
    """In the order of their names."""
