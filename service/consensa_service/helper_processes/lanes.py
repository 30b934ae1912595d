"""Reading uploads and making files, so that small work never waits for large.

A file's size says little of its cost: a megabyte of SMILES takes longer than a hundred of numbers. So work starts in
the lane that its size suggests, and moves on when it has used up that lane's budget of processor time.

| lane | runs in | takes |
|---|---|---|
| small | subprocesses of its own, of which no project holds all | small files |
| trial | one subprocess | the rest, for a few seconds |
| large | the workers or, without any, one more subprocess | what is left |
"""

import math
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import cast

from sqlalchemy import Engine

from consensa_service.helper_processes.chore_queue import ChoreQueue, NoWorker
from consensa_service.helper_processes.fair_semaphore import FairSemaphore
from consensa_store import blobs
from consensa_store.database import reading
from consensa_worker.subprocesses.calls import (
    Call,
    PreviewDataset,
    PreviewFile,
    RenderFile,
    Reply,
    SaveModel,
    StoreSample,
    StoreUpload,
    WriteBatchTable,
)
from consensa_worker.subprocesses.pool import Overran, Pool
from consensa_worker.uploads import discarding_on_failure

_SMALL_UPLOAD = 64 * 2**10
_SMALL_JOB = 256 * 2**10
"""The bytes of the result and the artifacts of a job whose files are taken for small."""


@dataclass
class Helpers:
    """One pool and no lanes, for a server that lives as long as one command."""

    engine: Engine
    pool: Pool
    _making: dict[RenderFile, Future[None]] = field(default_factory=dict, init=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False)

    @property
    def lanes(self) -> dict[str, FairSemaphore]:
        return {}

    def call(self, call: Call[Reply]) -> Reply:
        """The call's answer. Requests for a file that is being made wait for that one."""
        if not isinstance(call, RenderFile):
            return self._place(call)
        mine: Future[None] = Future()
        with self._lock:
            making = self._making.setdefault(call, mine)
        if making is mine:
            try:
                mine.set_result(self._place(call))
            except Exception as error:
                mine.set_exception(error)
            with self._lock:
                del self._making[call]
        return cast(Reply, making.result())

    def is_small(self, call: Call[Reply]) -> bool:
        match call:
            case StoreUpload() | PreviewFile():
                return call.path.stat().st_size <= _SMALL_UPLOAD
            case PreviewDataset():
                return 8 * call.n_values <= _SMALL_JOB
            case RenderFile():
                with reading(self.engine) as db:
                    return blobs.job_size(db, call.job_id) <= _SMALL_JOB
        return not isinstance(call, WriteBatchTable)

    def _place(self, call: Call[Reply]) -> Reply:
        return self._run(self.pool, call)

    def _run(
        self, pool: Pool, call: Call[Reply], budget: float = math.inf, pulse: Callable[[object], None] = lambda _: None
    ) -> Reply:
        if not isinstance(call, StoreUpload):
            return pool.call(call, pulse, budget)
        with discarding_on_failure(self.engine, call) as attempt:
            return cast(Reply, pool.call(attempt, pulse, budget))


@dataclass
class LanedHelpers(Helpers):
    """A server's. `pool` is for the small lane, and `large_pool` has a subprocess for each of the other two."""

    large_pool: Pool
    chore_queue: ChoreQueue | None
    budget: float
    """A trial's seconds of processor time. The small lane allows twice that, for reports with many figures."""

    def __post_init__(self) -> None:
        self._small = FairSemaphore(self.pool.size, most_each=self.pool.size - 1)
        self._trial, self._large = FairSemaphore(1, 1), FairSemaphore(1, 1)

    @property
    def lanes(self) -> dict[str, FairSemaphore]:
        return {"small": self._small, "trial": self._trial, "large": self._large}

    def _place(self, call: Call[Reply]) -> Reply:
        project = _project_of(call)
        workers = self.chore_queue if self.chore_queue and self.chore_queue.can_take(call) else None
        with suppress(Overran):
            if self.is_small(call):
                with self._small.place(project):  # While this one is busy, the next caller's is kept warm.
                    return self._run(self.pool, call, 2 * self.budget, lambda _: self.pool.start(1))
            if workers is None:
                with self._large.place(project, wait=False) as placed:
                    if placed:
                        return self._run(self.large_pool, call)
            if not (workers and workers.is_under_way(call)):
                with self._trial.place(project):
                    return self._run(self.large_pool, call, self.budget)
        if workers:
            with suppress(NoWorker):
                return workers.call(project, call)
        with self._large.place(project):
            return self._run(self.large_pool, call)


def _project_of(call: Call[Reply]) -> str:
    match call:
        case StoreUpload() | StoreSample():
            return call.filing.project
        case SaveModel():
            return call.author.project
        case RenderFile() | WriteBatchTable() | PreviewFile() | PreviewDataset():
            return call.project
    raise TypeError(f"{type(call).__name__} is no call for a helper")
