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
    """DBSCAN's clusters, the radius that gave them, and which items are core."""

    labels: Ints
    """From 0; -1 is noise."""
    radius: float
    core: Flags


def dbscan(space: Space, min_samples: int, radius: float | None = None) -> Dense:
    """Clusters of items that are connected through dense places.

    As in scikit-learn, an item within reach of several clusters joins the one whose first core item comes first.

    Parameters
    ----------
    space
        The items.
    min_samples
        A core item has so many items within the radius, itself included.
    radius
        By default it is chosen from the data.

    Returns
    -------
    Dense

    Examples
    --------
    >>> space = Space(np.array([[0.0], [1.0], [2.0], [10.0], [11.0], [50.0]]), "euclidean")
    >>> dbscan(space, min_samples=2, radius=1.5).labels.tolist()
    [0, 0, 0, 1, 1, -1]
    """
    density = density_tree(space, min_samples)
    n = len(space)
    neighbours = density.neighbours
    spans = leaf_spans(density.tree)
    if radius is None:
        radius = choose_radius(space, density) * neighbours.unit
    limit = np.float32(min(radius / neighbours.unit, 1e38))
    core = density.cores <= limit
    branches = np.empty(n, np.int64)
    labels = np.full(n, n)
    cuts = spans.middles[density.tree[:, 2] > limit]
    branches[spans.order] = np.bincount(cuts, minlength=n).cumsum()
    labels[core] = by_appearance(branches[core])
    # An item that is not core has too few within the radius for any of them to be missing from its neighbours.
    in_reach = neighbours.distances[~core] <= limit
    labels[~core] = labels[neighbours.items[~core]].min(axis=1, where=in_reach, initial=n)
    return Dense(np.where(labels < n, labels, -1), radius, core)
