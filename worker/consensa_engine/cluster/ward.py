"""Ward's tree from the clusters' means, for long, narrow tables.

With few features a row of distances is computed in cache faster than it can be fetched from the matrix.
"""

import numpy as np

from consensa_engine.arrays import Floats, Ints, Singles
from consensa_engine.cluster.agglomerate import first_at, smallest
from consensa_engine.runtime.jit import inlined, kernel


@inlined
def _rises(means: Floats, shares: Singles, at: int, squares: Floats, out: Singles) -> None:
    """Each live cluster's squared Ward distance to the one `at`. `shares` are the reciprocals of the sizes."""
    for f in range(len(means)):
        own = means[f, at]
        for j in range(len(out)):
            squares[j] = (squares[j] if f else 0.0) + (means[f, j] - own) * (means[f, j] - own)
    share = shares[at]
    for j in range(len(out)):
        out[j] = np.float32(2 * squares[j]) / (share + shares[j])
    out[at] = np.inf


@kernel
def merge_means(points: Floats, members: Ints, children: Ints, heights: Singles) -> None:
    """As `agglomerate`, by the nearest-neighbour chain. The live clusters are kept at the front of the arrays."""
    m, width = members.shape[1], points.shape[1]
    means, squares, rises = np.empty((width, m)), np.empty(m), np.empty((1, m), np.float32)
    shares, sizes, nodes = np.empty(m, np.float32), np.empty(m), np.empty(m, np.int64)
    chain, link, bits = np.empty(m, np.int64), np.empty(m, np.int64), rises.view(np.uint32)
    none, columns = np.zeros(m, np.uint32), np.arange(m).astype(np.uint32)
    for tree in range(len(members)):
        for j in range(m):
            shares[j], sizes[j], nodes[j], link[j] = 1, 1, j, -1
            for f in range(width):
                means[f, j] = points[members[tree, j], f]
        live, depth = m, 0
        while live > 1:
            if not depth:
                chain[0], link[0], depth = 0, 0, 1
            at = chain[depth - 1]
            _rises(means, shares, at, squares, rises[0, :live])
            least = smallest(bits, 0, none[:live])
            if depth == 1 or bits[0, chain[depth - 2]] != least:
                nearest = first_at(bits, 0, columns[:live], least)
                if link[nearest] >= 0:  # Rounding has led back into the chain, so it starts again.
                    link[:], depth = -1, 0
                chain[depth], link[nearest] = nearest, depth
                depth += 1
                continue
            a, b, step = min(at, chain[depth - 2]), max(at, chain[depth - 2]), m - live
            heights[tree, step] = rises[0, chain[depth - 2]]
            for side, node in enumerate((nodes[a], nodes[b])):
                children[tree, step, side] = node
                if node >= m:
                    heights[tree, step] = max(heights[tree, step], heights[tree, node - m])
            live, depth, size = live - 1, depth - 2, sizes[a] + sizes[b]
            for f in range(width):
                means[f, a] += (means[f, b] - means[f, a]) * (sizes[b] / size)
                means[f, b] = means[f, live]
            sizes[a], shares[a], nodes[a], link[a], link[b] = size, 1 / size, m + step, -1, -1
            sizes[b], shares[b], nodes[b], link[b] = sizes[live], shares[live], nodes[live], link[live]
            if link[b] >= 0:
                chain[link[b]] = b
