"""Branch support by multiscale bootstrap of the features (Shimodaira 2004), as pvclust computes it.

One run of draws serves all scales: the sample at each scale is the one before, extended. Each is still a plain
bootstrap sample, and distances that are sums over features need only the new ones.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Floats, Ints, Singles
from consensa_engine.cluster.agglomerate import LINKAGES, agglomerate, scratch_rows
from consensa_engine.cluster.leaves import leaf_spans
from consensa_engine.distances.embedding import on_sphere
from consensa_engine.distances.matrix import pairwise
from consensa_engine.errors import DataError
from consensa_engine.numeric.units import centred
from consensa_engine.runtime import draws
from consensa_engine.runtime.jit import kernel
from consensa_engine.runtime.threads import in_blocks
from consensa_engine.space import Space

_FROM_PRODUCTS = ("euclidean", "pearson", "cosine")
_SIDE_BY_SIDE = 2048


@dataclass(frozen=True)
class Support:
    """For each merge of the tree, from 0 to 1."""

    au: Floats
    """The approximately unbiased p-value."""
    bp: Floats
    """The bootstrap probability, from the fitted curve at scale 1."""


def branch_support(
    space: Space,
    tree: Floats,
    linkage: str,
    resamples: int,
    seed: int = 0,
    advance: Callable[[int], None] = lambda _: None,
) -> Support:
    """How well the features support each branch of a tree.

    It draws 0.5, 0.6, … 1.4 times as many features as there are. A draw with an undefined distance is left out.

    Parameters
    ----------
    space
        The items, which need coordinates.
    tree, linkage
        Their SciPy linkage matrix, and the linkage that built it.
    resamples, seed
        How many draws to make at each scale, and from what seed.
    advance
        Is told of each resample that is done.

    Returns
    -------
    Support
    """
    n = len(space)
    width = space.n_features
    code = LINKAGES.index(linkage)
    sizes = np.unique(np.maximum(width * np.arange(5, 15) // 10, 1))
    columns = _columns(space)
    spans = leaf_spans(tree)
    places = np.argsort(spans.order)
    everyone = np.arange(n)[np.newaxis]
    streams = draws.streams(seed, "support", range(resamples)).tolist()
    # A branch is the widest one that starts where it does, or else the widest one that stops where it does.
    widest = np.zeros((2, n + 1), np.int64)
    np.maximum.at(widest[0], spans.starts, np.arange(n - 1))
    np.maximum.at(widest[1], spans.stops, np.arange(n - 1))

    def count(start: int, stop: int) -> Ints:
        counts = np.zeros((len(sizes), n - 1), np.int64)
        rows = scratch_rows(n, n)
        children = np.empty((1, n - 1, 2), np.int64)
        heights = np.empty((1, n - 1), np.float32)
        for stream in streams[start:stop]:
            drawn = np.random.default_rng(stream).integers(width, size=sizes[-1])
            for row, matrix in zip(counts, _growing(columns, space.metric, drawn, sizes), strict=True):
                if matrix is not None:
                    agglomerate(matrix, everyone, code, rows, children, heights, None)
                    _count_branches(children[0], places, widest, spans.starts, spans.stops, row)
            advance(1)
        return counts

    block_size = max(16, resamples // 64) if n <= _SIDE_BY_SIDE else resamples
    counts = np.sum(in_blocks(count, resamples, block_size), axis=0)
    trees = counts[:, -1]  # Every tree has the root.
    if np.count_nonzero(trees) < 3:
        raise DataError("too_few_features", "Too few draws of the features give distances for branch support.")
    return fit_support(counts[trees > 0].T, trees[trees > 0], sizes[trees > 0] / width)


def fit_support(counts: Ints, trees: Ints, scales: Floats) -> Support:
    """Fit −Φ⁻¹(share) = v√r + c/√r by weighted least squares. `counts` is (branches, scales), out of `trees`.

    As in pvclust, shares within 0.001 of 0 or 1 are not used, and with fewer than three left both values are 0 or 1.
    """
    from scipy.special import ndtr, ndtri

    shares = counts / trees
    used = (shares > 0.001) & (shares < 0.999)
    fitted = used.sum(axis=1) >= 3
    share = np.where(used, shares, 0.5)[fitted]
    z = -ndtri(share)
    design = np.column_stack([np.sqrt(scales), 1 / np.sqrt(scales)])
    weights = used[fitted] * trees * np.exp(-z * z) / (share * (1 - share))
    weighted = design.T * weights[:, np.newaxis]
    v, c = np.linalg.solve(weighted @ design, weighted @ z[..., np.newaxis])[..., 0].T
    au, bp = np.tile((shares.mean(axis=1) >= 0.5).astype(np.float64), (2, 1))
    au[fitted], bp[fitted] = ndtr(c - v), ndtr(-c - v)
    return Support(au, bp)


def _columns(space: Space) -> Floats:
    """(features, items), moved and scaled in ways that change no tree but keep inner products accurate."""
    points = space.coordinates()
    if space.metric in ("pearson", "cosine"):
        points = on_sphere(points, space.metric)
    elif space.metric in ("euclidean", "manhattan"):
        points = centred(points)[0]
    return np.ascontiguousarray(points.T)


def _growing(columns: Floats, metric: str, drawn: Ints, sizes: Ints) -> Iterator[Singles | None]:
    """Distances, up to a factor, over the first `size` drawn features for each size. None where undefined."""
    n = columns.shape[1]
    total = np.zeros((n, n))
    sums = np.zeros(n)
    matrix = np.empty((n, n), np.float32)
    for start, stop in zip([0, *sizes[:-1]], sizes, strict=True):
        if metric in _FROM_PRODUCTS:
            block = columns.take(drawn[start:stop], axis=0)
            total += block.T @ block
            if metric == "pearson":
                sums += block.sum(axis=0)
            yield matrix if _from_products(total, sums / np.sqrt(stop), metric == "euclidean", matrix) else None
        elif metric == "manhattan":
            part = pairwise(columns[drawn[start:stop]].T, metric)
            total += part.matrix * part.unit
            yield total.astype(np.float32)
        else:
            try:
                yield pairwise(columns[drawn[:stop]].T, metric).matrix
            except DataError:
                yield None


@kernel
def _from_products(products: Floats, offsets: Floats, euclidean: bool, out: Singles) -> bool:
    """Euclidean distances, or 1 − cosine once the offsets' products are taken off. False if an item is constant."""
    n = len(products)
    norms = np.empty(n)
    for i in range(n):
        spread = products[i, i] - offsets[i] * offsets[i]
        if not euclidean and spread <= 1e-12 * products[i, i]:
            return False
        norms[i] = spread if euclidean else 1 / np.sqrt(spread)
    for i in range(n):
        if euclidean:
            for j in range(n):
                out[i, j] = np.sqrt(np.float32(abs(norms[i] + norms[j] - 2 * products[i, j])))
        else:
            for j in range(n):
                out[i, j] = abs(1 - (products[i, j] - offsets[i] * offsets[j]) * (norms[i] * norms[j]))
    return True


@kernel
def _count_branches(children: Ints, places: Ints, widest: Ints, starts: Ints, stops: Ints, counts: Ints) -> None:
    """Count the original tree's branches that this one has too: runs of its leaf order (Day 1985)."""
    n = len(places)
    nodes = np.empty((2 * n - 1, 3), np.int64)
    for item in range(n):
        nodes[item, 0], nodes[item, 1], nodes[item, 2] = places[item], places[item] + 1, 1
    for step in range(n - 1):
        a, b = nodes[children[step, 0]], nodes[children[step, 1]]
        start = min(a[0], b[0])
        stop = max(a[1], b[1])
        size = a[2] + b[2]
        nodes[n + step, 0], nodes[n + step, 1], nodes[n + step, 2] = start, stop, size
        for branch in (widest[0, start], widest[1, stop]):
            if starts[branch] == start and stops[branch] == stop and size == stop - start:
                counts[branch] += 1
                break
