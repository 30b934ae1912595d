"""From a spec's lists, job and strategy to the picks."""

from dataclasses import dataclass

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds.pick import Pick
from consensa.schemas.clustering import ItemsResult
from consensa.wording import listing
from consensa_analysis.jobs.context import Context
from consensa_engine.arrays import Flags, Ints
from consensa_engine.cluster.butina import butina
from consensa_engine.cluster.medoids import own_sums
from consensa_engine.pick.clusters import from_clusters
from consensa_engine.pick.diverse import far_start, most_diverse
from consensa_engine.space import Space


@dataclass(frozen=True)
class Request:
    given: Ints
    """The items that `include` names, in its order."""
    free: Flags
    """Those that neither list names."""
    wanted: int
    """How many of them to pick."""
    clusters: Ints | None
    """Those of `job`: from 1, with -1 for noise."""


@dataclass(frozen=True)
class Choice:
    picks: Ints
    clusters: Ints | None
    groups: Ints | None
    """The clusters that the strategy used: from 0, with each noise item alone in one."""


def request(spec: Pick, context: Context, ids: list[str]) -> Request:
    """An unknown id in `exclude` is only reported, since such a list often serves many libraries."""
    assert spec.count
    position = {id: index for index, id in enumerate(ids)} if spec.include or spec.exclude else {}
    if unknown := [id for id in spec.include if id not in position]:
        raise InvalidInput("unknown_ids", f"`include` names {listing(unknown)}, which the dataset does not hold.")
    if unknown := [id for id in spec.exclude if id not in position]:
        context.warn(f"`exclude` names {listing(unknown)}, which the dataset does not hold.")
    given, free = np.array([position[id] for id in dict.fromkeys(spec.include)], np.int64), np.ones(len(ids), np.bool_)
    free[[position[id] for id in (*spec.include, *spec.exclude) if id in position]] = False
    if spec.count > (allowed := len(given) + int(free.sum())):
        raise InvalidInput("count_too_large", f"`count` is {spec.count:,}, but `exclude` leaves {allowed:,} items.")
    return Request(given, free, spec.count - len(given), _clusters_of(context, spec.job, ids) if spec.job else None)


def _clusters_of(context: Context, job: str, ids: list[str]) -> Ints:
    result = context.result(job)
    assert isinstance(result, ItemsResult)
    by_id = dict(zip(result.ids, result.clusters, strict=True))
    if absent := [id for id in ids if id not in by_id]:
        raise InvalidInput("ids_do_not_match", f"Job {job} did not cluster {listing(absent)}.")
    return np.array([by_id[id] for id in ids])


def choose(spec: Pick, context: Context, space: Space, asked: Request, radius: float) -> Choice:
    if spec.strategy == "diverse":
        return Choice(_diverse(spec, context, space, asked), asked.clusters, None)
    with context.stage("Clustering", 0.7, len(space)) as advance:
        if asked.clusters is None:
            found = butina(space, radius, advance)
            clusters, groups = found.labels + 1, found.labels
        else:
            clusters = asked.clusters
            apart = np.where(clusters > 0, clusters, clusters.max() + 1 + np.arange(len(clusters)))
            groups = np.unique(apart, return_inverse=True)[1]
    with context.stage("Picking", 0.8):
        if asked.clusters is None:
            # A centre covers its whole cluster. Medoids are needed only where the centre is excluded.
            orphaned = ~asked.free[found.centres][groups]
            remoteness = own_sums(space, np.where(orphaned, groups, -1))
            remoteness[found.centres] = -1
        else:
            remoteness = own_sums(space, groups)
        proportional = spec.strategy == "proportional"
        more = from_clusters(space, groups, remoteness, asked.given, asked.free, asked.wanted, proportional)
    return Choice(np.r_[asked.given, more], clusters, groups)


def _diverse(spec: Pick, context: Context, space: Space, asked: Request) -> Ints:
    assert spec.count
    with context.stage("Picking", 0.6, asked.wanted) as advance:
        free = np.flatnonzero(asked.free)
        first = asked.given if len(asked.given) else np.array([far_start(space, free, spec.seed)])
        return np.concatenate(
            [first, most_diverse(space, np.setdiff1d(free, first), first, spec.count - len(first), advance)]
        )
