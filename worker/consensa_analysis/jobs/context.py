"""What a runner is given, and what it gives back."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from consensa.datasets import Contents, Dataset
from consensa.ids import new_id
from consensa.jobs import Job
from consensa.models import ModelVersion
from consensa.spec import Result, ResultT
from consensa.value_warnings import RAW_COUNTS
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.storage import Storage

T = TypeVar("T")

_REPORT_INTERVAL = 0.1
"""The fewest seconds between two reports of progress."""


@dataclass(frozen=True)
class Outcome(Generic[ResultT]):
    """A runner's result, and its artifacts: dataclasses that `codec` can store, from which files are made later."""

    result: ResultT
    artifacts: dict[str, object] = field(default_factory=dict)


class Splitter(Protocol):
    """Shares the units of one job's work among several workers."""

    def __call__(
        self, units: int, compute: Callable[[range], T], cls: type[T], done_elsewhere: Callable[[float], None]
    ) -> list[T]:
        """Return what `Context.divide` does. `done_elsewhere` is told the share that other workers have finished."""


@dataclass
class Context:
    """A running job's inputs, progress and warnings. It serves as a `Storage` too.

    Parameters
    ----------
    storage
        Where the job's inputs are.
    report
        Is given the share of the job that is done, and the name of its stage, possibly from several threads.
    splitter
        Without one, the whole job runs here.
    external_id
        The caller's own id for the job.
    """

    storage: Storage
    report: Callable[[float, str | None], None] = lambda fraction, stage: None
    splitter: Splitter | None = None
    external_id: str | None = None
    warnings: list[str] = field(default_factory=list)
    timings: dict[str, float] = field(default_factory=dict)
    new_datasets: dict[str, tuple[str, Contents, object]] = field(default_factory=dict)
    """The file name, the description and the data of each dataset that the job creates, by its id."""
    used_columns: set[str] = field(default_factory=set)
    """The annotation columns that went into the result, though no parameter names them."""
    fraction_done: float = 0.0
    stage_name: str | None = None
    _done_elsewhere: Callable[[float], None] = lambda share: None

    def dataset(self, id: str) -> Dataset:
        """Without the outdated warning of an earlier release, which the job would pass on to its result."""
        stored = self.storage.dataset(id)
        warnings = [text for text in stored.warnings if not text.startswith(RAW_COUNTS)]
        return stored.model_copy(update={"warnings": warnings})

    def job(self, id: str) -> Job:
        return self.storage.job(id)

    def model(self, reference: str) -> ModelVersion:
        return self.storage.model(reference)

    def data(self, dataset: str, cls: type[T]) -> T:
        return self.storage.data(dataset, cls)

    def artifact(self, job: str, name: str, cls: type[T]) -> T:
        return self.storage.artifact(job, name, cls)

    def result(self, id: str) -> Result:
        return self.storage.result(id)

    def warn(self, message: str) -> None:
        """Add a warning to the result."""
        self.warnings.append(message)

    @contextmanager
    def stage(self, name: str, until: float, units: int = 1) -> Iterator[Callable[[int], None]]:
        """Time a stage, which takes the job's progress to `until`. Yields `advance(units just done)`."""
        began = time.perf_counter()
        start = self.fraction_done
        lock = threading.Lock()
        units_done, reported_at, share_elsewhere = 0, 0.0, 0.0

        def advance(count: int) -> None:
            nonlocal units_done, reported_at
            with lock:
                units_done += count
                share = min(units_done / max(units, 1) + share_elsewhere, 1)
                self.fraction_done = start + (until - start) * share
                self.stage_name = name
                if time.perf_counter() - reported_at > _REPORT_INTERVAL:
                    reported_at = time.perf_counter()
                    self.report(self.fraction_done, name)

        def done_elsewhere(share: float) -> None:
            nonlocal share_elsewhere
            share_elsewhere = share
            advance(0)

        advance(0)
        outer, self._done_elsewhere = self._done_elsewhere, done_elsewhere
        yield advance
        self._done_elsewhere = outer
        self.fraction_done, self.stage_name = until, name
        self.timings[name] = self.timings.get(name, 0) + time.perf_counter() - began

    def divide(self, units: int, compute: Callable[[range], T], cls: type[T]) -> list[T]:
        """`compute` over consecutive ranges that cover `range(units)`, in order.

        The first call offers the job's parts to other workers. So return a dataclass `cls` that `codec` can store,
        and make no answer depend on where the ranges are cut. Each worker repeats, once, whatever the runner did
        before this call, and calls `compute` many times, so prepare outside it. One worker alone goes on, so a
        warning given inside `compute` may be lost: return it in the piece.
        """
        splitter, self.splitter = self.splitter, None
        if splitter is None:
            return [compute(range(units))]
        return splitter(units, compute, cls, self._done_elsewhere)

    def create_table(self, filename: str, table: Table) -> str:
        """The id of a new dataset, which exists once the job has succeeded."""
        from consensa_analysis.readers.facts import describe

        return self.create_dataset(filename, describe(table, "table", "rows"), table)

    def create_dataset(self, filename: str, contents: Contents, data: object) -> str:
        """The same for data of any type, in its stored form."""
        id = new_id("ds")
        self.new_datasets[id] = filename, contents, data
        return id
