"""HDBSCAN (Campello, Moulavi and Sander 2013), with clusters chosen by excess of mass."""

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.cluster.density import density_tree
from consensa_engine.cluster.method import by_appearance
from consensa_engine.runtime.jit import kernel
from consensa_engine.space import Space


def hdbscan(space: Space, min_samples: int, min_cluster_size: int) -> tuple[Ints, Floats]:
    """The clusters that last longest as the density rises.

    As in scikit-learn, all the items together never count as a cluster. As in the paper, and unlike scikit-learn,
    links of equal height break together, so the order of the items does not matter.

    Parameters
    ----------
    space
        The items.
    min_samples
        How many items make a place dense.
    min_cluster_size
        Smaller groups fall out as noise.

    Returns
    -------
    labels : Ints
        From 0, with -1 for noise.
    strengths : Floats
        Of membership, from 0 to 1: the density at which an item falls out, over that at which its cluster ends.
    """
    tree = density_tree(space, min_samples).tree
    n = len(space)
    heights = tree[:, 2]
    # Equal items are infinitely dense; they count as twice as dense as the densest that differ.
    least_height = heights.min(where=heights > 0, initial=heights.max() or 1)
    densities = 1 / np.maximum(heights, least_height / 2)
    sizes = np.concatenate([np.ones(n), tree[:, 3]])
    homes, leaving, parents, masses = _condense(tree[:, :2].astype(np.int64), densities, sizes, min_cluster_size)
    chosen = _select(parents, masses)[homes[:n]]
    ends = np.zeros(len(parents))
    np.maximum.at(ends, homes[n:], np.where(leaving[n:], 0, densities))
    labels = np.full(n, -1)
    labels[chosen > 0] = by_appearance(chosen[chosen > 0])
    return labels, np.where(chosen > 0, np.minimum(leaving[:n] / ends[chosen], 1), 0)


@kernel
def _condense(children: Ints, densities: Floats, sizes: Floats, min_size: int) -> tuple[Ints, Floats, Ints, Floats]:
    """Walk down the tree. Where a branch breaks into two or more large parts, each starts a candidate cluster.

    Small parts just fall out. Merges of equal density count as one. Returns each node's last candidate and the
    density at which it fell out, then each candidate's parent and mass.
    """
    n = len(children) + 1
    tied = np.zeros(2 * n - 1, np.bool_)
    large_parts = np.zeros(n - 1, np.int64)
    for step in range(n - 1):
        for child in children[step]:
            tied[child] = child >= n and densities[child - n] == densities[step]
            large_parts[step] += large_parts[child - n] if tied[child] else sizes[child] >= min_size
    homes = np.zeros(2 * n - 1, np.int64)
    leaving = np.zeros(2 * n - 1)
    parents = np.zeros(n + 1, np.int64)
    births = np.zeros(n + 1)
    masses = np.zeros(n + 1)
    count = 1
    for step in range(n - 2, -1, -1):
        home = homes[n + step]
        density = densities[step]
        fallen_out = leaving[n + step]
        for child in children[step]:
            homes[child], leaving[child] = home, fallen_out
            if tied[child]:
                large_parts[child - n] = large_parts[step]
            elif not fallen_out and sizes[child] < min_size:
                masses[home] += sizes[child] * (density - births[home])
                leaving[child] = density
            elif not fallen_out and large_parts[step] > 1:
                masses[home] += sizes[child] * (density - births[home])
                homes[child], parents[count], births[count] = count, home, density
                count += 1
    return homes, leaving, parents[:count], masses[:count]


def _select(parents: Ints, masses: Floats) -> Ints:
    """For each candidate, the highest one at or above it that outweighs its best descendants; 0 if none does."""
    below = np.zeros(len(masses))
    chosen = np.zeros(len(masses), np.int64)
    for candidate in range(len(masses) - 1, 0, -1):
        below[parents[candidate]] += max(masses[candidate], below[candidate])
    for candidate in range(1, len(masses)):
        outweighs = masses[candidate] >= below[candidate] and masses[candidate] > 0
        if chosen[parents[candidate]]:
            chosen[candidate] = chosen[parents[candidate]]
        elif outweighs:
            chosen[candidate] = candidate
    return chosen
