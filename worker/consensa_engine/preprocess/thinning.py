"""Counts as they would be had every item been sequenced to one depth, for a test that depth must not pass."""

from dataclasses import replace

import numpy as np

from consensa_engine.arrays import Floats
from consensa_engine.preprocess.transform import Transform
from consensa_engine.runtime import draws

_SHALLOW = 0.05
"""The quantile of the depths to thin to. The least would let one failed item cost all the others their counts."""


def thinned(counts: Floats, size_factors: Floats, transform: Transform, seed: int) -> tuple[Floats, Floats]:
    """The features that `transform` makes of the counts after binomial thinning, and the depths that are left.

    Dividing by a size factor leaves shallow items noisier, and the logarithm biases them. Thinning leaves neither.
    """
    used, depths = transform.used(counts.shape[1]), np.minimum(size_factors, np.quantile(size_factors, _SHALLOW))
    counts, rng = counts[:, used], np.random.default_rng(draws.streams(seed, "thinning", range(1)))
    whole = np.clip(np.nan_to_num(counts), 0, 2**53).astype(np.int64)
    kept = np.where(np.isnan(counts), np.nan, rng.binomial(whole, (depths / size_factors)[:, np.newaxis]))
    offset, fill = transform.offset, transform.fill
    on_used = replace(
        transform.before_pca,
        depth=None,
        kept=None,
        donors=None,
        offset=None if offset is None else replace(offset, reference=offset.reference[used]),
        fill=None if fill is None else fill[used],
    )
    return on_used.apply(kept / depths[:, np.newaxis]), depths
