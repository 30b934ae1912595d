"""What a runner is given, and what it gives back."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from consensa.spec import ResultT
from consensa_store.database import new_id
from consensa_store.leases import Claim
from consensa_worker import sharing
from consensa_worker.host import Storage
from consensa_worker.process import Progress
from consensa_worker.table import Table

T = TypeVar("T")


@dataclass(frozen=True)
class Outcome(Generic[ResultT]):
    result: ResultT
    artifacts: dict[str, object] = field(default_factory=dict)
    """Dataclasses that `codec` can store, from which the files and the report are derived on request."""


@dataclass
class Context(Storage):
    """A running job's inputs, progress and warnings."""

    warnings: list[str] = field(default_factory=list)
    timings: dict[str, float] = field(default_factory=dict)
    new_tables: dict[str, tuple[str, Table]] = field(default_factory=dict)
    progress: Progress = field(default_factory=Progress)
    claim: Claim | None = None
    """Without one, the job is not split."""
    _stages: list[Callable[[float], None]] = field(default_factory=list)

    def warn(self, message: str) -> None:
        self.warnings.append(message)

    @contextmanager
    def stage(self, name: str, until: float, units: int = 1) -> Iterator[Callable[[int], None]]:
        """Time a stage, which takes the job's progress to `until`. Yields `advance(units just done)`."""
        began, start, lock = time.perf_counter(), self.progress.fraction, threading.Lock()
        done, shown, elsewhere = 0, 0.0, 0.0

        def advance(count: int) -> None:
            nonlocal done, shown
            with lock:
                done += count
                self.progress = Progress(start + (until - start) * min(done / max(units, 1) + elsewhere, 1), name)
                if time.perf_counter() - shown > 0.1:
                    shown = time.perf_counter()
                    self.host.report(self.progress)

        def done_elsewhere(share: float) -> None:
            nonlocal elsewhere
            elsewhere = share
            advance(0)

        advance(0)
        self._stages.append(done_elsewhere)
        yield advance
        self._stages.pop()
        self.progress = Progress(until, name)
        self.timings[name] = self.timings.get(name, 0) + time.perf_counter() - began

    def divide(self, units: int, compute: Callable[[range], T], cls: type[T]) -> list[T]:
        """`compute` over consecutive ranges that cover `range(units)`, in order.

        This offers the job's parts to other workers, so call it at most once, return a dataclass `cls` that
        `codec` can store, and make no answer depend on where the ranges are cut. Each worker repeats, once,
        whatever the runner did before this call, and calls `compute` many times, so prepare outside it. One
        worker alone goes on, so a warning given inside `compute` may be lost: return it in the piece.
        """
        claim, self.claim = self.claim, None
        if claim is None or len(cuts := sharing.cut(self.host.settings, claim.seconds, units)) < 2:
            return [compute(range(units))]

        def announce(new_tasks: int, done_elsewhere: float) -> None:
            if new_tasks:
                self.host.report(replace(self.progress, new_tasks=new_tasks))
            if self._stages:
                self._stages[-1](done_elsewhere)

        return sharing.share(self.host, claim, cuts, compute, cls, announce)

    def create_table(self, filename: str, table: Table) -> str:
        """The id of a new dataset, which exists once the job has succeeded."""
        id = new_id("ds")
        self.new_tables[id] = filename, table
        return id
