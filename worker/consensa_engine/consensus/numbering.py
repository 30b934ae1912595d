"""Cluster numbers that carry over from one k to the next."""

from collections.abc import Iterable

import numpy as np

from consensa_engine.arrays import Ints
from consensa_engine.cluster.method import by_appearance


def carry_numbers(previous: Ints | None, labels: Ints) -> Ints:
    """Renumber `labels` so that each earlier cluster's number goes to the cluster holding most of it.

    Larger overlaps choose first, and clusters left over take the free numbers in order of first appearance.
    """
    labels = by_appearance(labels)
    if previous is None:
        return labels
    k = int(labels.max()) + 1
    cells, overlaps = np.unique(previous * k + labels, return_counts=True)
    numbers: dict[int, int] = {}
    free = dict.fromkeys(range(k))
    for cell in cells[np.argsort(-overlaps, kind="stable")].tolist():
        old, new = divmod(cell, k)
        if old in free and new not in numbers:
            numbers[new] = old
            del free[old]
    spare = iter(free)
    return np.array([numbers[new] if new in numbers else next(spare) for new in range(k)])[labels]


def carry_through(partitions: Iterable[Ints]) -> Ints:
    """Clusters numbered from 0 as they first appear, and keeping their numbers from one partition to the next."""
    rows: list[Ints] = []
    for labels in partitions:
        rows.append(carry_numbers(rows[-1] if rows else None, labels))
    return np.stack(rows)
