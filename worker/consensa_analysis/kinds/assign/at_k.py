"""A finished job's clusters at any k that it tried."""

import numpy as np

from consensa.errors import InvalidInput
from consensa.jobs import Job
from consensa.kinds.cluster import ClusterResult
from consensa.kinds.consensus import ConsensusResult
from consensa.kinds.ensemble import EnsembleResult
from consensa.kinds.explore import ExploreResult
from consensa.kinds.linkage_grid import LinkageGridResult
from consensa_analysis.jobs.storage import Storage
from consensa_engine.arrays import Flags, Ints


def clusters_at(storage: Storage, job: Job, k: int) -> tuple[Ints, Flags]:
    """The labels, and the core items. Only a consensus keeps its core at every k; elsewhere all items count."""
    result = storage.result(job.id)
    if isinstance(result, ConsensusResult):
        _check_tried(job, k, [entry.k for entry in result.by_k])
        return np.array(result.at(k).labels), np.array(result.at(k).core)
    if isinstance(result, ClusterResult | ExploreResult):
        partitions = {entry.k: entry.labels for entry in result.by_k}
        if isinstance(result, ClusterResult):
            partitions |= {cutoff.k: cutoff.labels for cutoff in reversed(result.by_cutoff)}
        _check_tried(job, k, sorted(partitions))
        labels = np.array(partitions[k])
    elif isinstance(result, EnsembleResult):
        labels = _ensemble_at(storage, job, k)
    else:
        assert isinstance(result, LinkageGridResult)
        labels = _grid_at(storage, job, result, k)
    return labels, labels > 0


def _ensemble_at(storage: Storage, job: Job, k: int) -> Ints:
    from consensa.kinds.ensemble import Ensemble
    from consensa_analysis.kinds.ensemble.stored import STORED, Stored, consensus_by_k
    from consensa_analysis.results.numbers import from_one

    by_k = consensus_by_k(Ensemble.model_validate(job.spec), storage.artifact(job.id, STORED, Stored).found)
    _check_tried(job, k, list(by_k))
    return from_one(np.asarray(by_k[k].labels))


def _grid_at(storage: Storage, job: Job, result: LinkageGridResult, k: int) -> Ints:
    from consensa_analysis.kinds.linkage_grid import stored

    _check_tried(job, k, [cut.k for cut in result.combinations[0].by_k])
    trees = storage.artifact(job.id, stored.STORED, stored.Stored).trees
    return stored.clusters_at(trees[stored.tree_name(result.best.metric, result.best.linkage)], k)


def _check_tried(job: Job, k: int, tried: list[int]) -> None:
    if k not in tried:
        shown = ", ".join(map(str, tried)) if len(tried) <= 12 else f"{len(tried)} from {tried[0]} to {tried[-1]}"
        raise InvalidInput("k_not_tried", f"Job {job.id} has no clustering at `k` = {k}. Its k are: {shown}.")
