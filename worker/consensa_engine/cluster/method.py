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
    """`algorithm` names a module of this package, which has a function `fitter(space, method) -> Fitter`."""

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
        """Labels of all the items, (ks, items), numbered in order of first appearance."""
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
    return np.empty((len(members), len(ks), members.shape[1]), np.uint16)


def by_appearance(labels: Array) -> Ints:
    """The same partition, with clusters numbered from 0 in the order in which they first appear."""
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]
