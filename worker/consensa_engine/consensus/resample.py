"""Clustering many subsamples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from consensa.algorithms import TRAITS
from consensa_engine.arrays import Array, Ints, Words
from consensa_engine.cluster.kmeans import works_on_coordinates
from consensa_engine.cluster.method import Method
from consensa_engine.distances import remainder
from consensa_engine.distances.embedding import CORRELATIONS
from consensa_engine.errors import DataError
from consensa_engine.runtime import draws
from consensa_engine.runtime.jit import kernel
from consensa_engine.runtime.threads import in_blocks
from consensa_engine.space import Space


@dataclass(frozen=True)
class Resampling:
    """Each resample draws `items` items, and `features` features unless that is None, without replacement."""

    items: int
    features: int | None = None
    seed: int = 0

    def members(self, population: int, resamples: range) -> Ints:
        return draws.subsets(draws.streams(self.seed, "items", resamples), population, self.items)


class Resampler:
    """Clusters any range of the resamples. The work that they all share is done once, here."""

    def __init__(self, space: Space, method: Method, ks: Sequence[int], plan: Resampling) -> None:
        self._n, self._method, self._ks, self._plan = len(space), method, np.array(ks), plan
        # Kernels scan whole rows of the shared matrix, which stops paying for a small share of many items.
        sharing = plan.features is None and (4 * plan.items > self._n or self._n < 512)
        self._shared = method.on(space) if sharing else None
        self._subspace = _subspaces(space, method, plan.features)

    def labels(self, resamples: range, advance: Callable[[int], None] = lambda _: None) -> Array:
        """(ks, resamples, items), from 1; 0 where the item was not drawn. One subsample serves every k.

        A resample depends on the seed and its own index alone. `advance` is told how many were just finished.
        """
        n, ks, plan = self._n, self._ks, self._plan
        labels = np.zeros((len(ks), len(resamples), n), np.uint8 if ks[-1] < 256 else np.uint16)
        streams, feature_streams = (draws.streams(plan.seed, purpose, resamples) for purpose in ("fit", "features"))

        def run(start: int, stop: int) -> None:
            members = plan.members(n, resamples[start:stop])
            if self._shared:
                partitions = self._shared(members, ks, streams[start:stop])
            else:
                each = members, streams[start:stop, np.newaxis], feature_streams[start:stop, np.newaxis]
                partitions = np.concatenate(list(map(self._fit_alone, *each)))
            _scatter(partitions, members, start, labels)
            advance(stop - start)

        # A block is small enough to keep the progress moving, and large enough to be worth a call.
        in_blocks(run, len(resamples), min(2**24 // (n * n), max(len(resamples) // 16, 2**12 // n)))
        return labels

    def _fit_alone(self, members: Ints, stream: Words, feature_stream: Words) -> Array:
        """An item that has no correlation over the features drawn gets -1, as if it had not been drawn."""
        try:
            fit = self._method.on(self._subspace(members, feature_stream))
        except DataError as error:
            others = np.delete(np.arange(len(members)), error.items)
            if error.code != "constant_items" or self._plan.features is None or len(others) < self._ks[-1]:
                raise DataError(error.code, str(error), members[error.items]) from error
            labels = np.full((1, len(self._ks), len(members)), -1)
            labels[..., others] = self._fit_alone(members[others], stream, feature_stream)
            return labels
        return fit(np.arange(len(members))[np.newaxis], self._ks, stream)


def constant_in_some_draws(space: Space, features: int | None) -> Ints:
    """The items that have one value in so many features that a draw of `features` can leave them no correlation."""
    if features is None or space.metric not in CORRELATIONS or not isinstance(space.points, np.ndarray):
        return np.empty(0, np.int64)
    ordered = np.sort(space.coordinates(), axis=1)
    lowest = ordered[:, : ordered.shape[1] - features + 1]
    in_run = lowest == ordered[:, features - 1 :]
    return np.flatnonzero((in_run & (lowest == 0) if space.metric == "cosine" else in_run).any(axis=1))


def resample(
    space: Space,
    method: Method,
    ks: Sequence[int],
    plan: Resampling,
    resamples: range,
    advance: Callable[[int], None] = lambda _: None,
) -> Array:
    """`Resampler.labels`, for a single range."""
    return Resampler(space, method, ks, plan).labels(resamples, advance)


def _subspaces(space: Space, method: Method, features: int | None) -> Callable[[Ints, Words], Space]:
    """A function from a resample's members, and the stream that draws its features, to what it clusters."""
    if features is None:
        return lambda members, _: space.subset(members)
    subtracting = _on_distances(space, method) and remainder.suits(space, features)
    remainders = remainder.Remainders(space) if subtracting else None

    def subspace(members: Ints, stream: Words) -> Space:
        drawn = draws.subsets(stream, space.n_features, features)[0]
        distances = remainders.distances(members, drawn) if remainders else None
        return Space(None, space.metric, distances) if distances else space.subset(members, drawn)

    return subspace


def _on_distances(space: Space, method: Method) -> bool:
    """Whether the algorithm reads the distance matrix and nothing else."""
    traits = TRAITS[method.algorithm]
    if traits.small_tables_use_matrix:
        return space.metric != "manhattan" and not works_on_coordinates(space)
    return not traits.needs_coordinates


@kernel
def _scatter(partitions: Array, members: Ints, start: int, labels: Array) -> None:
    for sample in range(len(partitions)):
        for index in range(len(labels)):
            for position in range(members.shape[1]):
                labels[index, start + sample, np.uint64(members[sample, position])] = (
                    partitions[sample, index, position] + 1
                )
