"""One way to call every algorithm that takes a k."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Protocol

import numpy as np

from consensa_engine.arrays import Array, Ints, Words
from consensa_engine.runtime import draws
from consensa_engine.space import Space


@dataclass(frozen=True)
class Method:
    """A clustering algorithm that takes a k, with its settings.

    Attributes
    ----------
    algorithm
        The name of a module of this package, which has a function `fitter(space, method) -> Fitter`.
    linkage
        For hierarchical clustering.
    restarts
        For k-means, and for the k-means start of a Gaussian mixture.
    covariance
        For a Gaussian mixture: full, tied, diag or spherical.
    neighbours
        For spectral clustering; by default `default_neighbours`. For pooled, the most that its graph may take.

    Examples
    --------
    >>> space = Space(np.array([[0.0], [1.0], [10.0], [11.0], [30.0]]), "euclidean")
    >>> Method("hierarchical", "average").partition(space, [2, 3]).tolist()
    [[0, 0, 0, 0, 1], [0, 0, 1, 1, 2]]
    """

    algorithm: str = "hierarchical"
    linkage: str = "ward"
    restarts: int = 1
    covariance: str = "full"
    neighbours: int | None = None

    def on(self, space: Space) -> "Fitter":
        """Do the work that all subsamples share, such as computing the distances."""
        fitter: Fitter = import_module(f"consensa_engine.cluster.{self.algorithm}").fitter(space, self)
        return fitter

    def partition(self, space: Space, ks: Sequence[int], seed: int = 0) -> Ints:
        """Cluster all the items.

        Parameters
        ----------
        space
            The items.
        ks
            Ascending numbers of clusters.
        seed
            For the algorithms that start at random.

        Returns
        -------
        Ints
            (ks, items), numbered from 0 in order of first appearance.
        """
        everyone = np.arange(len(space))[np.newaxis]
        labels = self.on(space)(everyone, np.array(ks), draws.streams(seed, "fit", range(1)))[0]
        return np.stack([by_appearance(row) for row in labels])


class Fitter(Protocol):
    def __call__(self, members: Ints, ks: Ints, streams: Words, /) -> Array:
        """Cluster each subsample at each k. Safe to call from several threads.

        `members` is (subsamples, m), each row ascending; `ks` ascends and is at most m; each subsample has
        a random stream. Returns uint16 labels below k, (subsamples, ks, m).
        """


def blank_labels(members: Ints, ks: Ints) -> Array:
    """Room for what a `Fitter` returns."""
    return np.empty((len(members), len(ks), members.shape[1]), np.uint16)


def by_appearance(labels: Array) -> Ints:
    """The same partition, with clusters numbered from 0 in the order in which they first appear."""
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]
