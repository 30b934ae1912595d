"""The gap statistic (Tibshirani, Walther and Hastie 2001), as R's `clusGap` computes it with `d.power = 2`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.cluster.method import Method
from consensa_engine.distances.embedding import centred
from consensa_engine.numeric.pca import principal_components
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
    """`partitions`, (ks, items), are what `method` made of the data; it clusters each reference likewise.

    A reference is uniform in the box of the principal axes. Sums of squares do not change under rotation, so
    it is turned back to the features' axes only for a metric that does.
    """
    rows, unit = centred(space.coordinates())
    axes = principal_components(rows, min(rows.shape)).axes
    scores = rows @ axes.T
    low, extent, mean = scores.min(axis=0), np.ptp(scores, axis=0), space.coordinates().mean(axis=0) / unit
    streams = draws.streams(seed, "gap", range(references)).tolist()

    def simulate(start: int, stop: int) -> list[Floats]:
        found = []
        for stream in streams[start:stop]:
            box = low + extent * np.random.default_rng(stream).random(scores.shape)
            reference = Space(box if space.metric == "euclidean" else box @ axes + mean, space.metric)
            found.append(_log_sums(box, method.partition(reference, ks, stream)))
            advance(1)
        return found

    side_by_side = len(rows) ** 2 <= max(_SMALL, _SIDE_BY_SIDE // thread_count())
    null = np.concatenate(in_blocks(simulate, references, 2 if side_by_side else references))
    errors = null.std(axis=0, ddof=1) * np.sqrt(1 + 1 / references)
    return Gap([1, *ks], null.mean(axis=0) - _log_sums(rows, partitions), errors)


def _log_sums(points: Floats, partitions: Ints) -> Floats:
    """The log of the sum of squares within one cluster of everything, then within each partition."""
    squares, points = np.zeros((1 + len(partitions), len(points))), np.ascontiguousarray(points)
    for labels, row in zip([np.zeros(len(points), np.int64), *partitions], squares, strict=True):
        add_squares(points, labels, 1.0, row)
    sums = squares.sum(axis=1)
    return np.asarray(np.log(np.where(sums > 0, sums, np.nan)))
