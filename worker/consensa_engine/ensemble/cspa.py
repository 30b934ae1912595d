"""The cluster-based similarity partitioning algorithm (Strehl and Ghosh 2002): METIS on the co-association.

One large cluster in one member makes that graph complete, though a part has room for only n / k of an item's
neighbours. So METIS gets a thinned graph, and its answer is then improved on the whole one, which is never stored.
"""

import numpy as np

from consensa.working_sizes import CSPA_MEMBERS
from consensa_engine.arrays import Array, Floats, Ints
from consensa_engine.ensemble.local_search import IMBALANCE, largest_part, polish
from consensa_engine.ensemble.members import Members
from consensa_engine.ensemble.metis import partition_graph
from consensa_engine.ensemble.rows import Rows
from consensa_engine.numeric.grouping import grouped, offsets
from consensa_engine.runtime.jit import kernel

_LINKS = 100_000


def cspa(members: Members, k: int, seed: int) -> Ints:
    """k clusters of near-equal size."""
    return polish(members, partition_graph(_thinned(members, k, seed), k, seed, slack=IMBALANCE), k)


def _thinned(members: Members, k: int, seed: int) -> Rows:
    """Each item is linked to a few others in each of its clusters, from among the n / k that are most like it.

    A link weighs the pair's co-association: the share of the members that label both which join them.
    """
    n = members.n_items
    rng = np.random.default_rng(seed)
    room = largest_part(n, k)
    chosen = rng.permutation(len(members))[: max(CSPA_MEMBERS, _LINKS // n)]
    alike = members.alike
    links = min(room, max(1, _LINKS // (n * len(chosen))))
    keys = []
    for member in chosen:
        starts, order = grouped(members.labels(member)[alike])
        items = alike[order]
        lengths = np.diff(starts)
        first = np.repeat(starts[:-1], lengths)[:, None]
        size = np.repeat(lengths, lengths)[:, None]
        reach = np.minimum(size // 2, room)
        steps = (np.arange(links) + rng.random((len(items), links))) * np.maximum(reach / links, 1)
        place_in_cluster = np.arange(len(items))[:, None] - first
        others = items[first + (place_in_cluster + 1 + steps.astype(np.int64)) % size]
        keys.append(_distinct(np.minimum(items[:, None], others) * n + np.maximum(items[:, None], others)))
    low, high = np.divmod(_distinct(np.concatenate(keys)), n)
    low, high = low[low < high], high[low < high]
    rows, columns = np.divmod(np.sort(np.concatenate([low * n + high, high * n + low])), n)
    weights = np.empty(len(rows))
    _coassociation(members.cells, rows, columns, weights)
    return Rows(offsets(np.bincount(rows, minlength=n)), columns, np.ceil(100 * weights))


def _distinct(keys: Ints) -> Ints:
    """The distinct keys, ascending. It is several times faster than `np.unique`, which hashes."""
    ordered = np.sort(keys, axis=None)
    return ordered[np.diff(ordered, prepend=-1) > 0]


@kernel
def _coassociation(cells: Array, rows: Ints, columns: Ints, out: Floats) -> None:
    for pair in range(len(out)):
        a = cells[rows[pair]]
        b = cells[columns[pair]]
        both = 0
        joined = 0
        for member in range(len(a)):
            both += (a[member] >= 0) & (b[member] >= 0)
            joined += (a[member] >= 0) & (a[member] == b[member])
        out[pair] = joined / both
