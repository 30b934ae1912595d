"""From a spec's lists, filters, job and strategy to the picks."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds.pick import Pick
from consensa.schemas.clustering import ItemsResult
from consensa.wording import listing
from consensa_analysis.jobs.context import Context
from consensa_engine.arrays import Flags, Ints
from consensa_engine.cluster.butina import butina
from consensa_engine.cluster.medoids import sums_within
from consensa_engine.pick.clusters import from_clusters, singled_out
from consensa_engine.pick.diverse import far_start, most_diverse
from consensa_engine.space import Space


@dataclass(frozen=True)
class Request:
    given: Ints
    """The items that `include` names, in its order."""
    free: Flags
    """The others that may be picked, or serve as backups."""
    wanted: int
    """How many of them to pick."""


@dataclass(frozen=True)
class Clusters:
    numbers: Ints
    """As they are reported: from 1, with -1 for noise."""
    groups: Ints
    """From 0 without gaps, with each noise item alone in one."""
    centres: Ints | None = None
    """Of Butina's clusters, by group."""

    @property
    def singletons(self) -> Flags:
        return np.asarray(np.bincount(self.groups)[self.groups] == 1)


def request(spec: Pick, context: Context, ids: list[str], barred: dict[int, str]) -> Request:
    """An unknown id in `exclude` is only reported, since such a list often serves many libraries."""
    assert spec.count
    position = {id: index for index, id in enumerate(ids)} if spec.include or spec.exclude else {}
    if unknown := [id for id in spec.include if id not in position]:
        message = f"`include` names {listing(unknown)}, which the dataset does not hold."
        raise InvalidInput("unknown_ids", message, ids=unknown)
    if unknown := [id for id in spec.exclude if id not in position]:
        context.warn(f"`exclude` names {listing(unknown)}, which the dataset does not hold.")
    if failing := [id for id in dict.fromkeys(spec.include) if position[id] in barred]:
        context.warn(f"Kept {listing(failing)}, as `include` asks, though the filters would bar them.")
    given, free = np.array([position[id] for id in dict.fromkeys(spec.include)], np.int64), np.ones(len(ids), np.bool_)
    free[[position[id] for id in (*spec.include, *spec.exclude) if id in position]] = False
    free[list(barred)] = False
    return _checked(
        Request(given, free, spec.count - len(given)), "`exclude` and the filters" if barred else "`exclude`"
    )


def without_singletons(asked: Request, clusters: Clusters) -> Request:
    return _checked(replace(asked, free=asked.free & ~clusters.singletons), "leaving out the singletons")


def _checked(asked: Request, cause: str) -> Request:
    if asked.wanted > asked.free.sum():
        count, allowed = len(asked.given) + asked.wanted, len(asked.given) + int(asked.free.sum())
        raise InvalidInput("count_too_large", f"`count` is {count:,}, but {allowed:,} items are left after {cause}.")
    return asked


def clusters_for(spec: Pick, context: Context, space: Space, ids: list[str], radius: float) -> Clusters | None:
    """Those of `job`, or else Butina's. None if the picks need none."""
    if spec.job:
        numbers, made = _clusters_of_job(context, spec.job, ids), context.job(spec.job).spec
        if made.get("features") or made.get("feature_list"):
            context.warn("The job's clusters come from a list of features, but the picks go by all the features.")
        return Clusters(numbers, singled_out(numbers - 1))
    if not spec.makes_clusters:
        return None
    with context.stage("Clustering", 0.6, len(space)) as advance:
        clustering = butina(space, radius, advance)
    return Clusters(clustering.labels + 1, clustering.labels, clustering.centres)


def _clusters_of_job(context: Context, job: str, ids: list[str]) -> Ints:
    result = context.result(job)
    assert isinstance(result, ItemsResult)
    by_id = dict(zip(result.ids, result.clusters, strict=True))
    if absent := [id for id in ids if id not in by_id]:
        raise InvalidInput("ids_do_not_match", f"Job {job} did not cluster {listing(absent)}.", ids=absent)
    return np.array([by_id[id] for id in ids])


def choose(spec: Pick, space: Space, asked: Request, clusters: Clusters | None, advance: Callable[[int], None]) -> Ints:
    """The included items, then the picks in order of precedence. Under `singletons` share, theirs come last."""
    if spec.singletons != "share":
        return _by_strategy(spec, space, asked, clusters, advance)
    assert clusters is not None
    alone = clusters.singletons
    quota = _singleton_quota(asked, alone)
    others = replace(asked, free=asked.free & ~alone, wanted=asked.wanted - quota)
    picks = _by_strategy(spec, space, others, clusters, advance)
    return _most_diverse(spec, space, Request(picks, asked.free & alone, quota), advance)


def _singleton_quota(asked: Request, alone: Flags) -> int:
    """Their share of the picks, less those that are included, as far as the free items allow."""
    share = round((len(asked.given) + asked.wanted) * float(alone.mean())) - int(alone[asked.given].sum())
    least, most = asked.wanted - (asked.free & ~alone).sum(), min(asked.wanted, (asked.free & alone).sum())
    return int(min(max(share, least, 0), most))


def _by_strategy(
    spec: Pick, space: Space, asked: Request, clusters: Clusters | None, advance: Callable[[int], None]
) -> Ints:
    if spec.strategy == "diverse" or not asked.wanted:
        return _most_diverse(spec, space, asked, advance)
    assert clusters is not None
    groups = clusters.groups
    if clusters.centres is None:
        remoteness = sums_within(space, groups)
    else:
        # A centre covers its whole cluster. Medoids are needed only where the centre is not free.
        orphaned = ~asked.free[clusters.centres][groups]
        remoteness = sums_within(space, np.where(orphaned, groups, -1))
        remoteness[clusters.centres] = -1
    sizes = np.bincount(groups)
    if spec.singletons != "allow":  # The clusters share the picks among themselves.
        sizes[sizes == 1] = 0
    proportional = spec.strategy == "proportional"
    more = from_clusters(space, groups, remoteness, asked.given, asked.free, asked.wanted, proportional, sizes)
    return np.concatenate([asked.given, more])


def _most_diverse(spec: Pick, space: Space, asked: Request, advance: Callable[[int], None]) -> Ints:
    if not asked.wanted:
        return asked.given
    free, count = np.flatnonzero(asked.free), len(asked.given) + asked.wanted
    first = asked.given if len(asked.given) else np.array([far_start(space, free, spec.seed)])
    return np.concatenate([first, most_diverse(space, np.setdiff1d(free, first), first, count - len(first), advance)])
