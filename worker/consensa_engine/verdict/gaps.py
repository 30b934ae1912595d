"""The test of gaps: is the link between two clusters weaker than any cut of a continuum would be?

Of all continua, an even line is the easiest to cut, and bending it changes no item's neighbours. So both statistics
use neighbours alone, and are set against the best cut of a line. One is the width of the empty space between the
clusters. The other is a ratio on their neighbour graph, which also sees a valley with a few items in it.
"""

import numpy as np
from scipy.special import chdtrc

from consensa_engine.arrays import Flags, Floats, Ints, Singles
from consensa_engine.distances.matrix import pairwise
from consensa_engine.runtime.jit import kernel
from consensa_engine.verdict.constants import (
    CONTINUUM_RISK,
    GAP_ITEMS,
    GAP_ITEMS_EACH,
    GAP_NEIGHBOURS,
    LEAST_GAP_RATIO,
    LINE_CHANCES,
    LINE_RATIOS,
)

_NEAREST_CLUSTERS = 10
"""A cluster is taken to touch none beyond so many nearest."""


class Gaps:
    """The gaps between clusters of the same points, which are (items, axes)."""

    def __init__(self, points: Floats) -> None:
        self._points, self._distances = points, pairwise(points, "euclidean").matrix
        # Samples are taken in this order, since the file's own may follow a gradient.
        self._order = np.random.default_rng(0).permutation(len(points))
        self._known: dict[frozenset[bytes], float] = {}

    def p_value(self, labels: Ints) -> float:
        """That any gap parts the clusters: the links of the shortest tree that joins them, combined as Fisher's."""
        links = _spanning_links(_spacing(self._distances, labels, labels.max() + 1))
        ln_product = sum(np.log(max(self._of_pair(labels, *link), 1e-300)) for link in links)
        return float(chdtrc(2 * len(links), -2 * ln_product)) if links else 1.0

    def touching(self, labels: Ints, k: int) -> list[tuple[int, int]]:
        """The pairs of the k clusters that no gap parts. A label of -1 is no cluster.

        A line cut in k has k − 1 links, all of which would have to pass, so each has the (k − 1)th root of the risk.
        """
        spacing = _spacing(self._distances, labels, k)
        nearest = np.argsort(spacing, axis=1, kind="stable")[:, : min(_NEAREST_CLUSTERS, k - 1)]
        pairs = {(min(a, b), max(a, b)) for a in range(k) for b in nearest[a].tolist() if a != b}
        level = min(CONTINUUM_RISK ** (1 / (k - 1)), LINE_CHANCES[0])
        return [pair for pair in sorted(pairs) if self._of_pair(labels, *pair) > level]

    def _of_pair(self, labels: Ints, first: int, second: int) -> float:
        """The lesser of the two statistics' chances on a line. The same two clusters often come again at another k."""
        a, b = (self._order[labels[self._order] == cluster] for cluster in (first, second))
        if min(len(a), len(b)) < 2 or len(a) + len(b) < min(LINE_RATIOS):
            return 1.0
        key = frozenset((a.tobytes(), b.tobytes()))
        if key not in self._known:
            self._known[key] = min(self._by_empty_space(a, b), self._by_graph(a, b))
        return self._known[key]

    def _by_empty_space(self, a: Ints, b: Ints) -> float:
        """On a line, one spacing is r times the sum of 2m others with a chance of (1 + r)^(−2m)."""
        between = self._distances[np.ix_(a, b)]
        count = int(min(np.clip(np.sqrt(len(a) + len(b)) / 2, *GAP_NEIGHBOURS), len(a) - 1, len(b) - 1))
        nearest_a, nearest_b = np.unravel_index(between.argmin(), between.shape)
        ends = self._distances[a[nearest_a], a], self._distances[b[nearest_b], b]
        reach = sum(float(np.partition(distances, count)[count]) for distances in ends)
        width = float(between.min())
        return min((len(a) + len(b)) * (reach / (reach + width)) ** (2 * count), 1.0) if width else 1.0

    def _by_graph(self, a: Ints, b: Ints) -> float:
        share = GAP_ITEMS / (len(a) + len(b))
        a, b = (items[: max(round(share * len(items)), GAP_ITEMS_EACH)] for items in (a, b))
        points, in_first = self._points[np.concatenate([a, b])], np.arange(len(a) + len(b)) < len(a)
        points = points - points.mean(axis=0)
        ratio = gap_ratio(points, in_first)
        if points.shape[1] > 2:  # Noise on many axes hides a gap that the pair's own plane shows.
            ratio = max(ratio, gap_ratio(points @ np.linalg.eigh(points.T @ points)[1][:, -2:], in_first))
        return chance_on_a_line(np.log(ratio), len(points)) if ratio > LEAST_GAP_RATIO else 1.0


def gap_ratio(points: Floats, in_first: Flags) -> float:
    """How much easier it is to part two clusters than to cut either: the graph's third eigenvalue over their cut.

    Examples
    --------
    >>> line, halves = np.arange(40.0)[:, np.newaxis], np.arange(40) < 20
    >>> gap_ratio(line, halves) < 4 < gap_ratio(line + 15 * ~halves[:, np.newaxis], halves)
    True
    """
    weights = affinities(points)
    degrees = weights.sum(axis=1)
    crossing = in_first @ weights @ ~in_first
    cut = crossing / degrees[in_first].sum() + crossing / degrees[~in_first].sum()
    third = 1 - np.linalg.eigvalsh(weights / np.sqrt(np.outer(degrees, degrees)))[-3]
    return float(max(third, 1e-12) / max(cut, 1e-100))


def affinities(points: Floats) -> Floats:
    """Gaussian weights between all pairs, each item's scale reaching its √n-th neighbour, or its fourth among few.

    Noise adds about the same to every squared distance, so each item's least one is taken away first.
    """
    norms = np.vecdot(points, points)
    squares = np.maximum(norms[:, np.newaxis] + norms - 2 * points @ points.T, 0)
    np.fill_diagonal(squares, np.inf)
    last = min(max(int(np.sqrt(len(points))), 4), len(points) // 2 - 1) - 1
    least, reach = squares.min(axis=1), np.partition(squares, last, axis=1)[:, last]
    scales = np.sqrt(np.maximum(reach - least, 1e-9 * norms.max() + 1e-300))
    exponents = np.maximum(squares - np.add.outer(least, least) / 2, 0) / np.outer(scales, scales)
    weights = np.exp(-np.minimum(exponents, 200))
    np.fill_diagonal(weights, 0)
    return np.asarray(weights)


def chance_on_a_line(ln_ratio: float, n_items: int) -> float:
    """How often the best cut of so many items on an even line has a higher ratio, read from `LINE_RATIOS`."""
    sizes, table = np.log(list(LINE_RATIOS)), np.array(list(LINE_RATIOS.values()))
    # Against this scale of the ratio, ln chance falls about evenly; beyond the table it is taken to go on so.
    marks = np.arcsinh([np.interp(np.log(n_items), sizes, column) for column in table.T])
    position, chances = np.arcsinh(ln_ratio), np.log(LINE_CHANCES)
    lower = int(position > marks[1])
    slope = (chances[lower + 1] - chances[lower]) / (marks[lower + 1] - marks[lower])
    return float(np.exp(min(chances[lower] + slope * (position - marks[lower]), 0)))


def _spanning_links(spacing: Floats) -> list[tuple[int, int]]:
    """The shortest tree over the clusters, by Prim's method. A cluster without items is left out."""
    joined, links = np.zeros(len(spacing), np.bool_), list[tuple[int, int]]()
    joined[np.isfinite(spacing).any(axis=1).argmax()] = True
    while np.isfinite((open_links := np.where(np.outer(joined, ~joined), spacing, np.inf)).min()):
        first, second = divmod(int(open_links.argmin()), len(spacing))
        joined[second] = True
        links.append((first, second))
    return links


@kernel
def _spacing(distances: Singles, labels: Ints, k: int) -> Floats:
    """The least distance between each two clusters; infinite from a cluster to itself."""
    spacing, nearest = np.full((k, k), np.inf), np.full((k, len(labels)), np.float32(np.inf))
    for i in np.flatnonzero(labels >= 0):
        row = nearest[labels[i]]
        for j in range(len(labels)):
            row[j] = min(row[j], distances[i, j])
    for item in np.flatnonzero(labels >= 0):
        for cluster in range(k):
            if cluster != labels[item]:
                spacing[cluster, labels[item]] = min(spacing[cluster, labels[item]], nearest[cluster, item])
    return spacing
