"""Clustering many subsamples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from consensa_engine import draws
from consensa_engine.arrays import Array, Ints, Words
from consensa_engine.cluster.kmeans import works_on_coordinates
from consensa_engine.cluster.method import Method
from consensa_engine.distances import remainder
from consensa_engine.errors import DataError
from consensa_engine.jit import kernel
from consensa_engine.space import Space
from consensa_engine.threads import in_blocks


@dataclass(frozen=True)
class Resampling:
    """Each resample draws `items` items, and `features` features unless that is None, without replacement."""

    items: int
    features: int | None = None
    seed: int = 0

    def members(self, population: int, resamples: range) -> Ints:
        return draws.subsets(draws.streams(self.seed, "items", resamples), population, self.items)


def resample(
    space: Space,
    method: Method,
    ks: Sequence[int],
    plan: Resampling,
    resamples: range,
    advance: Callable[[int], None] = lambda _: None,
) -> Array:
    """Labels, (ks, resamples, items), from 1; 0 where the item was not drawn. One subsample serves every k.

    A resample depends on the seed and its own index alone. `advance` is told how many were just finished.
    """
    n, cuts = len(space), np.array(ks)
    labels = np.zeros((len(ks), len(resamples), n), np.uint8 if max(ks) < 256 else np.uint16)
    streams, feature_streams = (draws.streams(plan.seed, purpose, resamples) for purpose in ("fit", "features"))
    # Kernels scan whole rows of the shared matrix, which stops paying for a small share of many items.
    shared = method.on(space) if plan.features is None and (4 * plan.items > n or n < 512) else None
    subspace = _subspaces(space, method, plan.features)

    def fit_alone(index: int, members: Ints) -> Array:
        try:
            fit = method.on(subspace(members, feature_streams[index : index + 1]))
        except DataError as error:
            raise DataError(error.code, str(error), members[error.items]) from error
        return fit(np.arange(plan.items)[np.newaxis], cuts, streams[index : index + 1])

    def run(start: int, stop: int) -> None:
        members = plan.members(n, resamples[start:stop])
        if shared:
            found = shared(members, cuts, streams[start:stop])
        else:
            found = np.concatenate([fit_alone(index, drawn) for index, drawn in enumerate(members, start)])
        _scatter(found, members, start, labels)
        advance(stop - start)

    in_blocks(run, len(resamples), max(1, min(2**24 // (n * n), max(len(resamples) // 16, 2**12 // n))))
    return labels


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
    if method.algorithm == "kmeans":
        return space.metric != "manhattan" and not works_on_coordinates(space)
    return method.algorithm != "gmm"


@kernel
def _scatter(found: Array, members: Ints, start: int, labels: Array) -> None:
    for sample in range(len(found)):
        for index in range(len(labels)):
            for position in range(members.shape[1]):
                labels[index, start + sample, np.uint64(members[sample, position])] = found[sample, index, position] + 1
