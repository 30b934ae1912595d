"""The consensus step of an explore job."""

from dataclasses import dataclass

from consensa.algorithms import subsample_size
from consensa.kinds.explore import Explore, Pair, Stability, StableGroup
from consensa.wording import counted
from consensa_analysis.jobs.context import Context
from consensa_analysis.preparation.items import Items
from consensa_analysis.results.numbers import number
from consensa_engine.arrays import Floats
from consensa_engine.cluster.method import Method
from consensa_engine.consensus.pairs import stable_groups, survey_pairs
from consensa_engine.consensus.resample import Resampling, resample
from consensa_engine.consensus.summary import summarise
from consensa_engine.consensus.votes import Votes

RESAMPLED = "resampled"
"""The artifact's name."""

_PAIRS = 10


@dataclass(frozen=True)
class Resampled:
    votes: Votes
    tree: Floats


def assess_stability(
    spec: Explore, context: Context, items: Items, method: Method, k: int
) -> tuple[Stability, Resampled]:
    space, ids = items.space, items.ids
    plan = Resampling(subsample_size(len(ids), spec.item_fraction), seed=spec.seed)
    with context.stage("Resampling", 0.95, spec.resamples) as advance:
        (cut,) = summarise(space, resample(space, method, [k], plan, range(spec.resamples), advance), [k])
        pairs, groups = survey_pairs(cut.votes, space.distances.matrix, _PAIRS), stable_groups(cut.votes)
    if cut.unsampled_pairs:
        which = counted(cut.unsampled_pairs, "pair was", "pairs were")
        context.warn(f"{which} never drawn together, and so left out. Raise `resamples`.")

    def named(rows: Floats) -> list[Pair]:
        return [Pair(first=ids[int(a)], second=ids[int(b)], consensus=value) for a, b, value in rows]

    stability = Stability(
        mean=number(pairs.mean),
        pac=number(cut.pac),
        most_stable_pairs=named(pairs.highest),
        least_stable_pairs=named(pairs.lowest),
        ambiguous_pairs=named(pairs.ambiguous),
        stable_groups=[StableGroup(ids=[ids[item] for item in group], consensus=mean) for group, mean in groups],
        outliers=[ids[item] for item in pairs.outliers],
    )
    return stability, Resampled(cut.votes, cut.tree)
