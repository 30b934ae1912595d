"""Why each pick was made, in a few words."""

from collections import Counter

import numpy as np

from consensa.kinds.pick import Pick
from consensa_analysis.kinds.pick.choose import Clusters
from consensa_engine.arrays import Flags, Ints


def reasons(spec: Pick, picks: Ints, n_included: int, clusters: Clusters | None, free: Flags) -> list[str]:
    """`free` marks the items that could have been picked."""
    texts, taken = [], Counter[int]()
    sizes = np.bincount(clusters.groups) if clusters else np.zeros(0, np.int64)
    members_free = np.bincount(clusters.groups[free], minlength=len(sizes)) if clusters else sizes
    for place, item in enumerate(picks.tolist()):
        group = int(clusters.groups[item]) if clusters else -1
        is_alone = clusters is not None and sizes[group] == 1
        if place < n_included:
            texts.append("named in include")
        elif is_alone and spec.singletons == "share":
            texts.append("of the singletons' share, " + _by_diversity(place))
        elif spec.strategy == "diverse" or clusters is None:
            texts.append(_by_diversity(place))
        elif is_alone:
            texts.append("in no cluster" if clusters.numbers[item] < 0 else "a singleton")
        else:
            role = _role(clusters, item, taken[group], all_free=members_free[group] == sizes[group])
            texts.append(f"{role} of cluster {clusters.numbers[item]} ({sizes[group]:,} items)")
        taken[group] += 1
    return texts


def _by_diversity(place: int) -> str:
    return "farthest from the picks before it" if place else "farthest from a random item, as a start"


def _role(clusters: Clusters, item: int, earlier_picks: int, all_free: bool) -> str:
    if earlier_picks:
        return "farthest from the earlier picks"
    if clusters.centres is not None and clusters.centres[clusters.groups[item]] == item:
        return "centre"
    return "medoid" if all_free else "most central eligible member"
