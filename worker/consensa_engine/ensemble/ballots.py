"""Weighted voting: each cluster of each member spreads a vote over the consensus clusters, for all of its items."""

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints
from consensa_engine.ensemble.members import Members
from consensa_engine.ensemble.rows import Rows
from consensa_engine.runtime.jit import inlined, kernel
from consensa_engine.runtime.threads import in_blocks

_TIE = 1e-10


def cumulative(members: Members, labels: Ints) -> Rows:
    """(clusters, k): how each cluster's items are shared among the clusters of `labels`. A row sums to 1, or 0."""
    tables = members.overlaps(labels)
    totals = np.bincount(tables.columns, tables.values, members.n_clusters)
    return Rows.of(tables.columns, tables.rows, tables.values / totals[tables.columns], members.n_clusters)


def support(members: Members, labels: Ints) -> Floats:
    """For each item, the share of its cluster in a member that `labels` keeps with it, averaged over the members."""
    ballots = cumulative(members, labels)
    out = np.empty(members.n_items)

    def block(start: int, stop: int) -> None:
        span = slice(start, stop)
        _support(members.cells[span], ballots.starts, ballots.columns, ballots.values, labels[span], out[span])

    in_blocks(block, members.n_items, 2**14)
    return np.minimum(out, 1)


def elect(members: Members, ballots: Rows, favoured: Ints | None = None) -> tuple[Ints, Floats]:
    """Each item's winning cluster, and that cluster's share of the item's votes; -1 and 0 without any vote.

    `ballots` is (clusters, k). A tie goes to the item's `favoured` cluster, else to the lowest number.
    """
    n = members.n_items
    k = int(ballots.columns.max(initial=0)) + 1
    winners = np.full(n, -1) if favoured is None else favoured.copy()
    shares = np.empty(n)
    is_dense = len(ballots) * k <= 8 * len(ballots.values)
    dense = np.zeros((len(ballots) if is_dense else 0, k))
    if is_dense:
        dense[ballots.rows, ballots.columns] = ballots.values

    def block(start: int, stop: int) -> None:
        span = slice(start, stop)
        _elect(members.cells[span], ballots.starts, ballots.columns, ballots.values, dense, winners[span], shares[span])

    in_blocks(block, n, 2**12)
    return winners, shares


@kernel
def _elect(
    cells: Array, starts: Ints, columns: Ints, values: Floats, dense: Floats, winners: Ints, shares: Floats
) -> None:
    """Count each item's votes: from `dense` or, if that has no rows, from the sparse ballots."""
    k = dense.shape[1]
    votes = np.zeros(k)
    candidates = np.arange(k + 1)
    for item in range(len(cells)):
        n_candidates = k if len(dense) else 0
        for member in range(cells.shape[1]):
            cluster = cells[item, member]
            if cluster >= 0 and len(dense):
                for c in range(k):
                    votes[c] += dense[cluster, c]
            elif cluster >= 0:
                for entry in range(starts[cluster], starts[cluster + 1]):
                    candidates[n_candidates] = columns[entry]
                    n_candidates += votes[columns[entry]] == 0
                    votes[columns[entry]] += values[entry]
        most = total = 0.0
        for position in range(n_candidates):
            most = max(most, votes[candidates[position]])
            total = total + votes[candidates[position]]
        winner = winners[item]
        if winner < 0 or winner >= k or votes[winner] < most - _TIE:
            winner = k
            for position in range(n_candidates):
                if votes[candidates[position]] >= most - _TIE:
                    winner = min(winner, candidates[position])
        winners[item] = winner if total else -1
        shares[item] = most / total if total else 0.0
        for position in range(n_candidates):
            votes[candidates[position]] = 0


@inlined
def _find(columns: Ints, low: int, high: int, column: int) -> int:
    """The place of `column` among the ascending `columns[low:high]`."""
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if columns[middle] <= column else (low, middle)
    return low


@kernel
def _support(cells: Array, starts: Ints, columns: Ints, values: Floats, labels: Ints, out: Floats) -> None:
    for item in range(len(cells)):
        total, voters = 0.0, 0
        for member in range(cells.shape[1] if labels[item] >= 0 else 0):
            cluster = cells[item, member]
            if cluster >= 0:
                total += values[_find(columns, starts[cluster], starts[cluster + 1], labels[item])]
                voters += 1
        out[item] = total / max(voters, 1)
