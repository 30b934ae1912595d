"""The clustering that new items are placed in: a job's at some k, under a saved version's numbers if it has one."""

from dataclasses import dataclass, field, replace
from typing import TypeVar, cast

from consensa.errors import InvalidInput
from consensa.jobs import Job
from consensa.kinds import stored_preprocess
from consensa.kinds.cluster import ClusterResult
from consensa.models import ModelVersion
from consensa.named_versions import is_job_id
from consensa.preprocess import Preprocess
from consensa.schemas.clustering import ItemsResult
from consensa_analysis.data.model import MODEL, Model
from consensa_analysis.data.tree import ROOT, SPLITS, Split, Splits
from consensa_analysis.jobs.storage import Storage
from consensa_analysis.kinds.assign.at_k import clusters_at
from consensa_analysis.subsets.narrowed import as_seen_by, narrow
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

    @property
    def steps(self) -> Preprocess:
        """The job's `preprocess`."""
        return Preprocess.model_validate(stored_preprocess(self.job.spec))

    @property
    def is_nmf(self) -> bool:
        return self.job.spec.get("algorithm") == "nmf"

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
        labels, core = clusters_at(storage, job, k)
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
