"""A tree's leaves from left to right, in which every branch is one run."""

from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.runtime.jit import kernel


@dataclass(frozen=True)
class Spans:
    """Merge s joins the items `order[starts[s] : middles[s]]` and `order[middles[s] : stops[s]]`."""

    order: Ints
    starts: Ints
    middles: Ints
    stops: Ints


def leaf_spans(tree: Floats) -> Spans:
    """Where each branch lies among the leaves.

    Parameters
    ----------
    tree
        A SciPy linkage matrix.

    Returns
    -------
    Spans
        Its order is that of SciPy's `leaves_list`.
    """
    n = len(tree) + 1
    children = tree[:, :2].astype(np.int64)
    sizes = tree[:, 3].astype(np.int64)
    starts = np.zeros(2 * n - 1, np.int64)
    _descend(children, sizes, starts)
    return Spans(np.argsort(starts[:n]), starts[n:], starts[children[:, 1]], starts[n:] + sizes)


@kernel
def _descend(children: Ints, sizes: Ints, starts: Ints) -> None:
    """From the root down, give each node the position of its first leaf."""
    n = len(sizes) + 1
    for step in range(n - 2, -1, -1):
        left, right = children[step, 0], children[step, 1]
        starts[left] = starts[n + step]
        starts[right] = starts[n + step] + (1 if left < n else sizes[left - n])
