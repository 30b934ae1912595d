"""DBSCAN (Ester, Kriegel, Sander and Xu 1996), as a cut through the density tree."""

from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Flags, Ints
from consensa_engine.cluster.density import density_tree
from consensa_engine.cluster.leaves import leaf_spans
from consensa_engine.cluster.method import by_appearance
from consensa_engine.cluster.radius import choose_radius
from consensa_engine.space import Space


@dataclass(frozen=True)
class Dense:
    labels: Ints
    """From 0; -1 is noise."""
    radius: float
    core: Flags


def dbscan(space: Space, min_samples: int, radius: float | None = None) -> Dense:
    """A core item has `min_samples` items within the radius, itself included.

    As in scikit-learn, an item within reach of several clusters joins the one whose first core item comes first.
    """
    density = density_tree(space, min_samples)
    n, near, spans = len(space), density.neighbours, leaf_spans(density.tree)
    if radius is None:
        radius = choose_radius(space, density) * near.unit
    limit = np.float32(min(radius / near.unit, 1e38))
    core, branches, labels = density.cores <= limit, np.empty(n, np.int64), np.full(n, n)
    branches[spans.order] = np.bincount(spans.middles[density.tree[:, 2] > limit], minlength=n).cumsum()
    labels[core] = by_appearance(branches[core])
    # An item that is not core has too few within the radius for any of them to be missing from its neighbours.
    labels[~core] = labels[near.items[~core]].min(axis=1, where=near.distances[~core] <= limit, initial=n)
    return Dense(np.where(labels < n, labels, -1), radius, core)
