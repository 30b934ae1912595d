"""What an ensemble job's parts return, and what the job keeps."""

from dataclasses import dataclass

import numpy as np

from consensa.kinds.ensemble import Ensemble
from consensa_engine.arrays import Array, Ints, Singles


@dataclass(frozen=True)
class Clustering:
    """A member or a consensus at one k; or, with an `error` and no labels, the failure to make it."""

    setting: int
    """The position in the spec's `settings`."""
    k: int
    name: str
    consensus: bool
    labels: Array | None = None
    """From 0; -1 for none. An uploaded member's stay in its dataset."""
    confidence: Singles | None = None
    clusters: int = 0
    largest: int = 0
    anmi: float = 0.0
    reference: str | None = None
    cut: int | None = None
    error: str | None = None
    detail: str = ""


@dataclass(frozen=True)
class Stored:
    found: list[Clustering]
    """The field's name is a part of the stored form."""


STORED = "ensemble"
"""The artifact's name."""


def consensus_by_k(spec: Ensemble, made: list[Clustering]) -> dict[int, Clustering]:
    """At each k of the main setting, the consensus by `method`, or that with the best ANMI; the earlier of equals."""
    main = next(
        place
        for place, setting in enumerate(spec.settings)
        if (setting.fingerprint, setting.metric) == (spec.fingerprint, spec.metric)
    )
    candidates = [entry for entry in made if entry.consensus and entry.setting == main]
    candidates = [entry for entry in candidates if spec.method in (None, entry.name)]
    ks = sorted({entry.k for entry in candidates})
    return {k: max((entry for entry in candidates if entry.k == k), key=rounded_anmi) for k in ks}


def rounded_anmi(entry: Clustering) -> float:
    """So that equal partitions tie."""
    return round(entry.anmi, 12)


def narrowed(labels: Ints) -> Array:
    return labels.astype(np.min_scalar_type(-int(labels.max()) - 2))
