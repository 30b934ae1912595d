"""Ward's tree from the clusters' means, for long, narrow tables.

With few features a row of distances is computed in cache faster than it can be fetched from the matrix.
"""

import numpy as np

from consensa_engine.arrays import Floats, Ints, Singles
from consensa_engine.cluster.agglomerate import first_at, smallest
from consensa_engine.runtime.jit import inlined, kernel


@inlined
def _rises(means: Floats, inverse_sizes: Singles, cluster: int, squares: Floats, out: Singles) -> None:
    """Each live cluster's squared Ward distance to this one."""
    for f in range(len(means)):
        centre = means[f, cluster]
        for j in range(len(out)):
            squares[j] = (squares[j] if f else 0.0) + (means[f, j] - centre) * (means[f, j] - centre)
    inverse_size = inverse_sizes[cluster]
    for j in range(len(out)):
        out[j] = np.float32(2 * squares[j]) / (inverse_size + inverse_sizes[j])
    out[cluster] = np.inf


@kernel
def merge_means(points: Floats, members: Ints, children: Ints, heights: Singles) -> None:
    """As `agglomerate`, by the nearest-neighbour chain. The live clusters are kept at the front of the arrays."""
    m, width = members.shape[1], points.shape[1]
    means = np.empty((width, m))
    squares = np.empty(m)
    rises = np.empty((1, m), np.float32)
    inverse_sizes = np.empty(m, np.float32)
    sizes = np.empty(m)
    nodes = np.empty(m, np.int64)
    chain = np.empty(m, np.int64)
    chain_position = np.empty(m, np.int64)
    bits = rises.view(np.uint32)
    none_gone = np.zeros(m, np.uint32)
    columns = np.arange(m).astype(np.uint32)
    for tree in range(len(members)):
        for j in range(m):
            inverse_sizes[j] = sizes[j] = 1
            nodes[j] = j
            chain_position[j] = -1
            for f in range(width):
                means[f, j] = points[members[tree, j], f]
        n_live, depth = m, 0
        while n_live > 1:
            if not depth:
                chain[0], chain_position[0], depth = 0, 0, 1
            cluster = chain[depth - 1]
            _rises(means, inverse_sizes, cluster, squares, rises[0, :n_live])
            least = smallest(bits, 0, none_gone[:n_live])
            if depth == 1 or bits[0, chain[depth - 2]] != least:
                nearest = first_at(bits, 0, columns[:n_live], least)
                if chain_position[nearest] >= 0:  # Rounding has led back into the chain, so it starts again.
                    chain_position[:], depth = -1, 0
                chain[depth], chain_position[nearest] = nearest, depth
                depth += 1
                continue
            a = min(cluster, chain[depth - 2])
            b = max(cluster, chain[depth - 2])
            step = m - n_live
            heights[tree, step] = rises[0, chain[depth - 2]]
            for side, node in enumerate((nodes[a], nodes[b])):
                children[tree, step, side] = node
                if node >= m:
                    heights[tree, step] = max(heights[tree, step], heights[tree, node - m])
            n_live = n_live - 1
            depth = depth - 2
            size = sizes[a] + sizes[b]
            for f in range(width):
                means[f, a] += (means[f, b] - means[f, a]) * (sizes[b] / size)
                means[f, b] = means[f, n_live]
            # The merged cluster takes the place of a, and the last live cluster that of b.
            sizes[a] = size
            inverse_sizes[a] = 1 / size
            nodes[a] = m + step
            chain_position[a] = chain_position[b] = -1
            sizes[b] = sizes[n_live]
            inverse_sizes[b] = inverse_sizes[n_live]
            nodes[b] = nodes[n_live]
            chain_position[b] = chain_position[n_live]
            if chain_position[b] >= 0:
                chain[chain_position[b]] = b
