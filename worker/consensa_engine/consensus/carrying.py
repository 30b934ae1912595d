"""Carrying a consensus to the items that took no part in it: outliers, and those beyond the landmarks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from consensa_engine.arrays import Array, Flags, Floats, Ints
from consensa_engine.consensus.summary import ConsensusSummary
from consensa_engine.distances.anchors import nearest_anchors
from consensa_engine.numeric.spacing import spread_over
from consensa_engine.runtime.jit import inlined, kernel
from consensa_engine.runtime.threads import parallel_map
from consensa_engine.space import Space

_ANCHORS = 3000
"""About the most items of a consensus that others are compared with."""
_VOTERS = 12


def carry(space: Space, cuts: Sequence[ConsensusSummary], analysed: Ints, outliers: Flags) -> list[ConsensusSummary]:
    """The cuts of the `analysed` items, with a label and an item consensus for every item of the space.

    An item's nearest analysed items vote on its cluster, each weighing by how much nearer it is than the last of them
    (Dudani 1976). Its consensus is their mean, in which one of another cluster counts as 0. An outlier takes the label
    of its nearest alone, and has no consensus.
    """
    if len(analysed) == len(space):
        return list(cuts)
    is_placed = np.ones(len(space), np.bool_)
    is_placed[analysed] = False
    placed, anchors = np.flatnonzero(is_placed), spread_over(len(analysed), _ANCHORS)
    voters, weights = nearest_anchors(space, placed, analysed[anchors], min(_VOTERS, len(anchors)))
    np.subtract(weights[:, -1:].copy(), weights, out=weights)
    weights[outliers[placed] | (weights[:, 0] == 0)] = np.arange(weights.shape[1]) == 0

    def widened(cut: ConsensusSummary) -> ConsensusSummary:
        labels, consensus = np.empty(len(space), np.int64), np.empty(len(space))
        labels[analysed], consensus[analysed] = cut.labels, cut.item_consensus
        labels[placed], consensus[placed] = _vote(voters, weights, cut.labels[anchors], cut.item_consensus[anchors])
        consensus[outliers] = np.nan
        sample = analysed if cut.sample is None else analysed[cut.sample]
        return replace(cut, labels=labels, item_consensus=consensus, sample=sample)

    return parallel_map(widened, cuts)


@inlined
def _support(
    voters: Array, weights: Floats, i: int, labels: Ints, consensus: Floats, label: int
) -> tuple[float, float, float]:
    """Of row i: the weight of the voters with this label, that weight times their consensus, and the whole weight."""
    support = agreeing = total = 0.0
    for rank in range(voters.shape[1]):
        voter = np.uint64(voters[i, rank])
        if labels[voter] == label:
            support += weights[i, rank]
            agreeing += weights[i, rank] * consensus[voter]
        total += weights[i, rank]
    return support, agreeing, total


@kernel
def _vote(voters: Array, weights: Floats, labels: Ints, consensus: Floats) -> tuple[Ints, Floats]:
    """Each row's winning label, the nearest voter's in a tie; and its consensus, which is rounded to a hundredth."""
    winners, means = np.empty(len(voters), np.int64), np.empty(len(voters))
    for i in range(len(voters)):
        winner = labels[voters[i, 0]]
        support, agreeing, total = _support(voters, weights, i, labels, consensus, winner)
        for rank in range(voters.shape[1] if 2 * support < total else 0):
            rival = labels[voters[i, rank]]
            rivals_support, rivals_agreeing, _ = _support(voters, weights, i, labels, consensus, rival)
            if rivals_support > support:
                winner, support, agreeing = rival, rivals_support, rivals_agreeing
        winners[i], means[i] = winner, np.rint(100 * agreeing / total) / 100
    return winners, means
