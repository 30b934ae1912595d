"""Counts as they would be had every item been sequenced to one depth, for a test that depth must not pass."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from consensa.working_sizes import WIDE
from consensa_engine.arrays import Floats, Ints
from consensa_engine.lazy_space import LazySpace
from consensa_engine.preprocess.combat import fit_combat
from consensa_engine.preprocess.transform import Transform
from consensa_engine.runtime import draws
from consensa_engine.space import Space

_SHALLOW = 0.05
"""The quantile of the depths to thin to. The least would let one failed item cost all the others their counts."""
_MOST_AT_ONCE = 2**22
"""Of a table with more counts than this, only the items that are asked for are thinned."""


def thinned(
    counts_of: Callable[[Ints, Ints], Floats], size_factors: Floats, transform: Transform, seed: int
) -> tuple[Space, Floats]:
    """The features that `transform` makes of the counts after binomial thinning, and the depths that are left.

    Dividing by a size factor leaves shallow items noisier, and the logarithm biases them. Thinning leaves neither.
    `counts_of(items, features)` is that part of the table, and `transform` has a `depth`.
    """
    assert transform.depth is not None
    used = transform.used(len(transform.depth.reference))
    n_items = len(size_factors)
    depths = np.minimum(size_factors, np.quantile(size_factors, _SHALLOW))
    shares = depths / size_factors
    on_used = _on_features(transform, used)
    stream = draws.streams(seed, "thinning", range(1))
    combat = transform.combat
    at_once = combat is not None or n_items * len(used) <= _MOST_AT_ONCE

    def points_of(items: Ints) -> Floats:
        counts = counts_of(items, used)
        kept = np.clip(np.nan_to_num(counts), 0, 2**53).astype(np.int64)
        if at_once:
            kept = np.random.default_rng(stream).binomial(kept, shares[:, np.newaxis])
        else:
            for row, item in zip(kept, items.tolist(), strict=True):
                row[:] = np.random.default_rng([*stream.tolist(), item]).binomial(row, shares[item])
        corrected = np.where(np.isnan(counts), np.nan, kept) / depths[items, np.newaxis]
        if combat is None:
            return on_used.apply(corrected)
        # Batches often differ in depth, so they have other effects once the counts are thinned.
        batches = [combat.names[batch] for batch in combat.batches]
        return replace(on_used, combat=fit_combat(on_used.normalisation.apply(corrected), batches)).apply(corrected)

    if at_once:
        return Space(points_of(np.arange(n_items)), "euclidean"), depths
    return LazySpace((n_items, len(used)), points_of), depths


def _on_features(transform: Transform, used: Ints) -> Transform:
    """The steps between the depth and the components, for a table of the used features alone.

    Few features are not centred. The verdict ranks those, and each item's own level would break the ties of its zeros
    alike in every feature, which passes for structure.
    """
    offset = transform.offset if len(used) >= WIDE else None
    fill = transform.fill
    return replace(
        transform.before_pca,
        depth=None,
        kept=None,
        donors=None,
        combat=None,
        offset=None if offset is None else replace(offset, reference=offset.reference[used]),
        fill=None if fill is None else fill[used],
    )
