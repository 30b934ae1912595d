"""What code in a subprocess can reach: the settings, the stored data and its parent."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from sqlalchemy import Engine

from consensa.collector import collector_paused
from consensa.datasets import Dataset
from consensa.jobs import Job
from consensa.kinds import KINDS
from consensa.spec import Result
from consensa_store import blobs, datasets, jobs
from consensa_store.database import reading
from consensa_store.settings import Settings
from consensa_worker import codec
from consensa_worker.process import Progress

T = TypeVar("T")


@dataclass(frozen=True)
class Host:
    settings: Settings
    engine: Engine
    report: Callable[[Progress], None]
    kept: dict[str, Any] = field(default_factory=dict)
    """What a function leaves for its next call. A pause, or a call of another function, empties it."""


@dataclass
class Storage:
    """One project's datasets and finished jobs. What is loaded is kept, and must not be changed."""

    host: Host
    project: str
    _loaded: dict[tuple[str, str], Any] = field(default_factory=dict)
    _datasets: dict[str, Dataset] = field(default_factory=dict)
    _jobs: dict[str, Job] = field(default_factory=dict)

    def dataset(self, id: str) -> Dataset:
        if id not in self._datasets:
            with reading(self.host.engine) as db:
                self._datasets[id] = datasets.get(db, self.project, id)
        return self._datasets[id]

    def job(self, id: str) -> Job:
        if id not in self._jobs:
            with reading(self.host.engine) as db:
                self._jobs[id] = jobs.succeeded(db, self.project, id)
        return self._jobs[id]

    def data(self, dataset: str, cls: type[T]) -> T:
        """A dataset's parsed contents, as the dataclass that its reader returned."""
        return self._load(self.dataset(dataset).id, blobs.DATA, cls)

    def artifact(self, job: str, name: str, cls: type[T]) -> T:
        """What a job's runner kept under this name."""
        return self._load(self.job(job).id, blobs.artifact(name), cls)

    def result(self, id: str) -> Result:
        cls: type[Result] = KINDS[self.job(id).kind].result_type()
        with collector_paused():
            return cls.model_validate_json(blobs.read(self.host.engine, id, blobs.RESULT))

    def _load(self, owner: str, name: str, cls: type[T]) -> T:
        if (owner, name) not in self._loaded:
            self._loaded[owner, name] = codec.load(blobs.stream(self.host.engine, owner, name), cls)
        return cast(T, self._loaded[owner, name])
