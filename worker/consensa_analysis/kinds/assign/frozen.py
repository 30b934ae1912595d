"""The clustering that new items are placed in: a job's at some k, under a saved version's numbers if it has one."""

from dataclasses import dataclass, field, replace
from typing import TypeVar, cast

import numpy as np

from consensa.errors import InvalidInput
from consensa.jobs import Job
from consensa.kinds.cluster import ClusterResult
from consensa.kinds.consensus import ConsensusResult
from consensa.kinds.ensemble import EnsembleResult
from consensa.kinds.explore import ExploreResult
from consensa.kinds.linkage_grid import LinkageGridResult
from consensa.models import ModelVersion
from consensa.schemas.clustering import ItemsResult
from consensa.versions import is_job_id
from consensa_analysis.data.model import MODEL, Model
from consensa_analysis.data.tree import ROOT, SPLITS, Split, Splits
from consensa_analysis.jobs.storage import Storage
from consensa_analysis.subsets.narrowed import as_seen_by, narrow
from consensa_engine.arrays import Flags, Ints
from consensa_engine.assign.numbering import renumber

T = TypeVar("T")


@dataclass(frozen=True)
class Frozen:
    """`model.labels` are the numbers that the caller sees. They may have gaps."""

    job: Job
    model: Model
    storage: Storage
    """Its datasets hold the training items alone, even if the new items are from one of them."""
    version: ModelVersion | None = None
    cutoff: float | None = None
    """For Butina: an item farther than this from every training item is in no cluster."""
    splits: dict[str, Split] = field(default_factory=dict)
    """For a tree of sub-clusters, whose leaves are `model.labels`: each split by its path."""
    root: "Frozen | None" = None
    """If this is a later split of a tree, the first."""

    def training(self, cls: type[T]) -> T:
        """The training items as they are stored."""
        return self.storage.data(self.model.dataset, cls)

    def at(self, path: str) -> "Frozen":
        """One split of the tree, as a model by itself."""
        split = self.splits[path]
        if path == ROOT:
            return replace(self, model=split.model, splits={})
        ids = cast(ItemsResult, self.storage.result(self.job.id)).ids
        storage = narrow(self.storage, self.job.spec, [ids[item] for item in split.items.tolist()])
        return replace(self, model=split.model, storage=storage, splits={}, root=self.at(ROOT))

    def view(self, name: str) -> "Frozen":
        """One of the model's views, as a model by itself."""
        view, fields = self.model.views[name], self.job.spec
        steps = (fields.get("view_preprocess") or {}).get(name, fields["preprocess"])
        return replace(
            self,
            job=self.job.model_copy(update={"spec": fields | {"preprocess": steps}}),
            model=replace(self.model, dataset=view.dataset, transform=view.transform, views={}),
            root=self.root and self.root.view(name),
        )


def load_frozen(storage: Storage, reference: str, k: int | None = None) -> Frozen:
    """The model that a job's id, or `NAME@VERSION`, stands for. `k` goes with a job's id."""
    if is_job_id(reference):
        return _of_job(storage, storage.job(reference), k)
    version = storage.model(reference)
    frozen = _of_job(storage, storage.job(version.job), version.k)
    labels = renumber(frozen.model.labels, version.renumbered)
    return replace(frozen, model=replace(frozen.model, labels=labels), version=version)


def _of_job(storage: Storage, job: Job, k: int | None) -> Frozen:
    model = storage.artifact(job.id, MODEL, Model)
    splits = storage.artifact(job.id, SPLITS, Splits).by_path if job.spec.get("recursive") else {}
    if k is not None and k != getattr(storage.result(job.id), "k", None):
        splits = {}
        labels, core = _clusters_at(storage, job, k)
        model = replace(model, labels=labels, core=core, metagenes=None)
    if model.labels.max() < 1:
        raise InvalidInput("incompatible_model", f"Job {job.id} called every item noise, so it has no cluster.")
    cutoff = _butina_cutoff(storage, job, k)
    return Frozen(job, model, as_seen_by(storage, job), cutoff=cutoff, splits=splits if len(splits) > 1 else {})


def _butina_cutoff(storage: Storage, job: Job, k: int | None) -> float | None:
    """None unless the job is Butina's clustering of molecules. Of cutoffs that give the same k, the least counts."""
    if job.spec.get("algorithm") != "butina" or storage.dataset(job.spec["dataset"]).type != "molecules":
        return None
    result = storage.result(job.id)
    assert isinstance(result, ClusterResult)
    if k in (None, result.k):
        return result.max_distance
    return next(cutoff.max_distance for cutoff in result.by_cutoff if cutoff.k == k)


def _clusters_at(storage: Storage, job: Job, k: int) -> tuple[Ints, Flags]:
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
    from consensa_analysis.kinds.linkage_grid.stored import STORED, Stored, clusters_at, tree_name

    _check_tried(job, k, [cut.k for cut in result.combinations[0].by_k])
    trees = storage.artifact(job.id, STORED, Stored).trees
    return clusters_at(trees[tree_name(result.best.metric, result.best.linkage)], k)


def _check_tried(job: Job, k: int, tried: list[int]) -> None:
    if k not in tried:
        shown = ", ".join(map(str, tried)) if len(tried) <= 12 else f"{len(tried)} from {tried[0]} to {tried[-1]}"
        raise InvalidInput("k_not_tried", f"Job {job.id} has no clustering at `k` = {k}. Its k are: {shown}.")
