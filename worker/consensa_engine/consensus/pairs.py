"""Reading a consensus by its pairs, as Kakraba et al. (2025) do: extreme pairs, stable groups and outliers."""

from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Floats, Ints, Singles
from consensa_engine.cluster.hierarchical import build_tree, cut_tree
from consensa_engine.consensus.votes import Votes
from consensa_engine.distances.matrix import Distances
from consensa_engine.runtime.threads import in_blocks

STABLE_CONSENSUS = 0.85


@dataclass(frozen=True)
class PairSurvey:
    """Lists of pairs are (pairs, 3): two items and their consensus. Pairs never drawn together count nowhere."""

    mean: float
    highest: Floats
    """Ties go to the nearest."""
    lowest: Floats
    """Ties go to the farthest."""
    ambiguous: Floats
    """Nearest to 0.5, of those above 0.1 and up to 0.9."""
    outliers: Ints


def survey_pairs(votes: Votes, distances: Singles, count: int) -> PairSurvey:
    """An item's company is itself and those it is with at least half of the time.

    An outlier's is at most 2 items or 2% of them, and at most a quarter of the median company.
    """
    n, nudge = len(votes), 1e-11 / (float(distances.max()) or 1)
    company = np.empty(n, np.int64)

    def block(start: int, stop: int) -> tuple[float, int, Floats]:
        shares = votes.consensus(start, stop)
        company[start:stop] = (shares >= 0.5).sum(axis=1)
        rows, columns = np.nonzero(np.triu(~np.isnan(shares), start + 1))
        values, rows = shares[rows, columns], rows + start
        closeness = values - nudge * distances[rows, columns].astype(np.float64)
        kept = np.unique(np.concatenate(_extremes(closeness, count)))
        return values.sum(), len(values), np.column_stack([part[kept] for part in (rows, columns, values, closeness)])

    sums, counts, blocks = zip(*in_blocks(block, n, 1 + 2**19 // n), strict=True)
    extremes = np.concatenate(blocks)
    highest, lowest, middling = (extremes[chosen, :3] for chosen in _extremes(extremes[:, 3], count))
    return PairSurvey(
        sum(sums) / sum(counts) if sum(counts) else np.nan,
        highest,
        lowest,
        middling[(middling[:, 2] > 0.1) & (middling[:, 2] <= 0.9)],
        np.flatnonzero(company <= min(max(2, n / 50), np.median(company) / 4)),
    )


def _extremes(closeness: Floats, count: int) -> list[Ints]:
    def least(keys: Floats) -> Ints:
        chosen = np.sort(np.argpartition(keys, count)[:count]) if len(keys) > count else np.arange(len(keys))
        return chosen[np.argsort(keys[chosen], kind="stable")]

    return [least(-closeness), least(closeness), least(np.abs(closeness - 0.5))]


def stable_groups(votes: Votes) -> list[tuple[Ints, float]]:
    """Groups whose every pair has a stable consensus, by complete linkage, each with its mean. Largest first."""
    n = len(votes)
    apart = np.empty((n, n), np.float32)
    votes.disagreement(apart)
    tree = build_tree(Distances(apart), "complete")
    labels = cut_tree(tree, [n - int((tree[:, 2] <= np.float32(1 - STABLE_CONSENSUS)).sum())])[0]
    groups = [members for label in range(labels.max() + 1) if len(members := np.flatnonzero(labels == label)) > 1]
    groups.sort(key=lambda members: (-len(members), members[0]))
    sums = [sum(apart[item, members].sum(dtype=np.float64) for item in members) for members in groups]
    return [
        (members, 1 - total / (len(members) * (len(members) - 1))) for members, total in zip(groups, sums, strict=True)
    ]
