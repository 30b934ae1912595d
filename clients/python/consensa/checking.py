"""Checking a spec against its inputs, as both the server and the library do before a job runs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from consensa.datasets import Dataset, DatasetType
from consensa.errors import InvalidInput, NotFound
from consensa.jobs import DryRun, Job
from consensa.models import ModelVersion
from consensa.results import InputRecord
from consensa.schemas.sparse import check_fits_dense
from consensa.schemas.subsets import settle
from consensa.spec import Cost, Spec


def no_saved_model(reference: str) -> ModelVersion:
    """Stands for the look-up of a named model where there is no server to keep one."""
    raise NotFound("model_not_found", f"There is no model {reference!r}: only a server keeps models by name.")


@dataclass
class Lookup:
    """`consensa.spec.Inputs` over any storage. It checks each input's type, and notes which were asked for."""

    find_dataset: Callable[[str], Dataset]
    find_job: Callable[[str], Job]
    memory_limit: int
    threads: int
    find_model: Callable[[str], ModelVersion] = no_saved_model
    datasets: dict[str, Dataset] = field(default_factory=dict)
    jobs: dict[str, Job] = field(default_factory=dict)
    models: dict[str, ModelVersion] = field(default_factory=dict)
    """Kept so that a name means one version throughout a batch."""
    used: dict[str, None] = field(default_factory=dict)
    """The ids that the spec in hand has looked up, in order."""

    def dataset(self, id: str, *types: DatasetType) -> Dataset:
        if id not in self.datasets:
            self.datasets[id] = self.find_dataset(id)
        self.used[id] = None
        dataset = self.datasets[id]
        if dataset.type not in types:
            raise InvalidInput(
                "wrong_dataset_type", f"Dataset {id} has type {dataset.type}; this job needs {' or '.join(types)}."
            )
        return dataset

    def job(self, id: str, *kinds: str) -> Job:
        if id not in self.jobs:
            self.jobs[id] = self.find_job(id)
        self.used[id] = None
        job = self.jobs[id]
        if job.kind not in kinds:
            raise InvalidInput("wrong_job_kind", f"Job {id} is a {job.kind}; this job needs {' or '.join(kinds)}.")
        return job

    def model(self, reference: str) -> ModelVersion:
        if reference not in self.models:
            version = self.find_model(reference)
            self.models[reference] = self.models[version.reference] = version
        return self.models[reference]


@dataclass(frozen=True)
class Accepted:
    """A spec that can run: with its defaults resolved, its estimated cost and the datasets that it reads."""

    spec: Spec[Any]
    cost: Cost
    inputs: list[InputRecord]

    def as_dry_run(self, memory_limit: int) -> DryRun:
        spec = self.spec.model_dump(mode="json")
        return DryRun(spec=spec, seconds=self.cost.seconds, memory=round(self.cost.memory), memory_limit=memory_limit)


def accept(spec: Spec[Any], lookup: Lookup) -> Accepted:
    """Resolve the spec. Raises `InvalidInput` if it cannot work, or would not fit in memory."""
    resolved, cost = settle(spec, lookup)
    datasets = [lookup.datasets[id] for id in lookup.used if id in lookup.datasets]
    for dataset in datasets:
        if dataset.is_sparse and not resolved.stays_sparse(dataset):
            check_fits_dense(dataset.n_items, dataset.n_features, f"With these parameters, `{spec.kind}`")
    if cost.memory > lookup.memory_limit:
        raise InvalidInput(
            "memory_limit",
            f"The job needs about {cost.memory / 1e9:,.2f} GB of memory, and the limit is "
            f"{lookup.memory_limit / 1e9:,.2f} GB (CONSENSA_MEMORY_LIMIT). {cost.advice}",
        )
    records = [InputRecord(id=dataset.id, filename=dataset.filename, sha256=dataset.sha256) for dataset in datasets]
    return Accepted(resolved, cost, records)
