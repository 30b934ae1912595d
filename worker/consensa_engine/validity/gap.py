"""The gap statistic (Tibshirani, Walther and Hastie 2001), as R's `clusGap` computes it with `d.power = 2`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.cluster.method import Method
from consensa_engine.numeric.pca import principal_components
from consensa_engine.numeric.units import centred
from consensa_engine.runtime import draws
from consensa_engine.runtime.threads import in_blocks, thread_count
from consensa_engine.space import Space
from consensa_engine.validity.dispersion import add_squares

_SMALL, _SIDE_BY_SIDE = 2**22, 2**26
"""Each thread takes a reference, with distances of its own, if those have few cells, or all of them together do."""


@dataclass(frozen=True)
class Gap:
    """At k = 1, then at each k tried. NaN where the clusters have no spread."""

    ks: list[int]
    values: Floats
    errors: Floats
    """The references' standard deviation × sqrt(1 + 1 / references)."""

    @property
    def largest(self) -> int | None:
        """The k of the largest gap."""
        return None if np.isnan(self.values).all() else self.ks[int(np.nanargmax(self.values))]

    @property
    def one_standard_error(self) -> int | None:
        """The first k whose gap is within a standard error of the next one's, or above it; else the last."""
        enough = np.append(self.values[:-1] >= (self.values - self.errors)[1:], True)
        return None if self.largest is None else self.ks[int(enough.argmax())]


def gap_statistic(
    space: Space,
    method: Method,
    ks: Sequence[int],
    partitions: Ints,
    references: int,
    seed: int = 0,
    advance: Callable[[int], None] = lambda _: None,
) -> Gap:
    """Compare the clusters' sum of squares with that of references without clusters.

    A reference is uniform in the box of the principal axes. Sums of squares do not change under rotation, so
    it is turned back to the features' axes only for a metric that does.

    Parameters
    ----------
    space
        The items, which need coordinates.
    method, ks
        How each reference is clustered.
    partitions
        (ks, items): what `method` made of the data.
    references, seed
        How many to draw, and from what seed.
    advance
        Is told of each reference that is done.

    Returns
    -------
    Gap
    """
    rows, unit = centred(space.coordinates())
    axes = principal_components(rows, min(rows.shape)).axes
    scores = rows @ axes.T
    low = scores.min(axis=0)
    extent = np.ptp(scores, axis=0)
    mean = space.coordinates().mean(axis=0) / unit
    streams = draws.streams(seed, "gap", range(references)).tolist()

    def simulate(start: int, stop: int) -> list[Floats]:
        log_sums = []
        for stream in streams[start:stop]:
            box = low + extent * np.random.default_rng(stream).random(scores.shape)
            reference = Space(box if space.metric == "euclidean" else box @ axes + mean, space.metric)
            log_sums.append(_log_sums(box, method.partition(reference, ks, stream)))
            advance(1)
        return log_sums

    side_by_side = len(rows) ** 2 <= max(_SMALL, _SIDE_BY_SIDE // thread_count())
    null = np.concatenate(in_blocks(simulate, references, 2 if side_by_side else references))
    errors = null.std(axis=0, ddof=1) * np.sqrt(1 + 1 / references)
    return Gap([1, *ks], null.mean(axis=0) - _log_sums(rows, partitions), errors)


def _log_sums(points: Floats, partitions: Ints) -> Floats:
    """The log of the sum of squares within one cluster of everything, then within each partition."""
    squares = np.zeros((1 + len(partitions), len(points)))
    points = np.ascontiguousarray(points)
    for labels, row in zip([np.zeros(len(points), np.int64), *partitions], squares, strict=True):
        add_squares(points, labels, 1.0, row)
    sums = squares.sum(axis=1)
    return np.asarray(np.log(np.where(sums > 0, sums, np.nan)))
