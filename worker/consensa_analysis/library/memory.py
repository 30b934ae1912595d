"""The analysis's `Storage`, as dicts in memory."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TypeVar, cast

from consensa.checking import no_saved_model
from consensa.datasets import Contents, Dataset
from consensa.errors import NotFound
from consensa.jobs import Job
from consensa.models import ModelVersion
from consensa.results import Result
from consensa_analysis.data import codec
from consensa_analysis.data.sparse_table import SparseTable
from consensa_analysis.data.table import Table
from consensa_analysis.readers.facts import describe

T = TypeVar("T")


@dataclass(frozen=True)
class HeldDataset:
    dataset: Dataset
    data: object

    @classmethod
    def of(cls, id: str, filename: str, sha256: str, contents: Contents, data: object) -> "HeldDataset":
        """The data is copied through its stored form, so a runner meets just the arrays that it would on a server.

        A sparse table is spared that: it is large, and its reader made it anew in just that form.
        """
        dataset = Dataset(**dict(contents), id=id, filename=filename, sha256=sha256, created_at=datetime.now(UTC))
        return cls(dataset, data if isinstance(data, SparseTable) else codec.copy(data))

    @classmethod
    def made_here(cls, id: str, filename: str, contents: Contents, data: object) -> "HeldDataset":
        """Of data that came from no file. As on a server, its hash is that of its stored form."""
        return cls.of(id, filename, codec.sha256(data), contents, data)

    @classmethod
    def of_table(cls, id: str, filename: str, table: Table) -> "HeldDataset":
        """`made_here`, for a table with its items in rows."""
        return cls.made_here(id, filename, describe(table, "table", "rows"), table)


@dataclass(frozen=True)
class HeldJob:
    job: Job
    result: Result
    artifacts: dict[str, object]


@dataclass(repr=False)
class MemoryStorage:
    """One dataset, or one job with all that it was made from. It lives as long as an id refers to it."""

    datasets: dict[str, HeldDataset] = field(default_factory=dict)
    jobs: dict[str, HeldJob] = field(default_factory=dict)

    def include(self, other: "MemoryStorage") -> None:
        """Hold what the other does too. Nothing is copied."""
        self.datasets.update(other.datasets)
        self.jobs.update(other.jobs)

    def dataset(self, id: str) -> Dataset:
        return self._dataset(id).dataset

    def job(self, id: str) -> Job:
        return self._job(id).job

    def model(self, reference: str) -> ModelVersion:
        return no_saved_model(reference)

    def data(self, dataset: str, cls: type[T]) -> T:
        data = self._dataset(dataset).data
        return cast(T, data.as_table() if cls is Table and isinstance(data, SparseTable) else data)

    def artifact(self, job: str, name: str, cls: type[T]) -> T:
        return cast(T, self._job(job).artifacts[name])

    def result(self, id: str) -> Result:
        return self._job(id).result

    def _dataset(self, id: str) -> HeldDataset:
        if id not in self.datasets:
            raise NotFound("dataset_not_found", f"There is no dataset {id} in this process.")
        return self.datasets[id]

    def _job(self, id: str) -> HeldJob:
        if id not in self.jobs:
            raise NotFound(
                "job_not_found",
                f"There is no job {id} in this process. Give a result of `consensa.run`; "
                "one that a server computed serves `Client.run` alone.",
            )
        return self.jobs[id]
