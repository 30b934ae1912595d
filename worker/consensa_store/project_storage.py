"""The analysis's `Storage`, over the database."""

from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from pydantic_core import from_json
from sqlalchemy import Engine

from consensa.datasets import Dataset
from consensa.jobs import Job
from consensa.kinds import KINDS
from consensa.models import ModelVersion
from consensa.spec import Result
from consensa_analysis.data import codec
from consensa_analysis.data.sparse_table import SparseTable
from consensa_analysis.data.table import Table
from consensa_store import blobs, datasets, jobs, models
from consensa_store.database import reading

T = TypeVar("T")


@dataclass
class ProjectStorage:
    """One project's datasets and finished jobs. What is loaded is kept for the next call."""

    engine: Engine
    project: str
    _loaded: dict[tuple[str, str], Any] = field(default_factory=dict)
    _datasets: dict[str, Dataset] = field(default_factory=dict)
    _data_owners: dict[str, str] = field(default_factory=dict)
    _jobs: dict[str, Job] = field(default_factory=dict)

    def dataset(self, id: str) -> Dataset:
        if id not in self._datasets:
            with reading(self.engine) as db:
                self._datasets[id], self._data_owners[id] = datasets.with_data_owner(db, self.project, id)
        return self._datasets[id]

    def job(self, id: str) -> Job:
        if id not in self._jobs:
            with reading(self.engine) as db:
                self._jobs[id] = jobs.succeeded(db, self.project, id)
        return self._jobs[id]

    def model(self, reference: str) -> ModelVersion:
        """Even one that was deleted after the job that names it was accepted."""
        with reading(self.engine) as db:
            return models.get(db, self.project, reference, deleted_too=True)

    def data(self, dataset: str, cls: type[T]) -> T:
        if cls is Table and self.dataset(dataset).is_sparse:
            return cast(T, self.data(dataset, SparseTable).as_table())
        return self._load(self._data_owners[self.dataset(dataset).id], blobs.DATA, cls)

    def artifact(self, job: str, name: str, cls: type[T]) -> T:
        return self._load(self.job(job).id, blobs.artifact(name), cls)

    def result(self, id: str) -> Result:
        cls: type[Result] = KINDS[self.job(id).kind].result_type()
        # In two steps, a large result takes half the memory.
        return cls.model_validate(from_json(blobs.read(self.engine, id, blobs.RESULT)))

    def _load(self, owner: str, name: str, cls: type[T]) -> T:
        if (owner, name) not in self._loaded:
            self._loaded[owner, name] = codec.load(blobs.stream(self.engine, owner, name), cls)
        return cast(T, self._loaded[owner, name])
