"""Leaving a large upload or file to the workers, as a chore, and waiting for its outcome."""

import threading
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from typing import Any, cast

from sqlalchemy import Engine

from consensa.datasets import LabelledDataset
from consensa.errors import ConsensaError, Problem
from consensa_store import chores
from consensa_store.database import OUTAGES, reading
from consensa_store.scheduling import Backlog
from consensa_worker.chore_slot import CHORE_CALL
from consensa_worker.subprocesses.calls import Call, RenderFile, Reply, StoreUpload
from consensa_worker.subprocesses.pool import server_stopping

_POLL = 0.25
_PATIENCE = 10
"""Seconds without any worker on any chore, after which the API does the work itself."""


class NoWorker(Exception):
    """No worker took the chore, and it has been withdrawn."""


@dataclass(frozen=True)
class ChoreQueue:
    engine: Engine
    wake: Callable[[Backlog], None]
    stop: threading.Event

    def can_take(self, call: Call[Any]) -> bool:
        return isinstance(call, StoreUpload | RenderFile)

    def is_under_way(self, call: Call[Any]) -> bool:
        """Whether this or another replica has already left the same file to the workers."""
        return isinstance(call, RenderFile) and chores.find(self.engine, _subject(call)) is not None

    def call(self, project: str, call: Call[Reply]) -> Reply:
        assert isinstance(call, StoreUpload | RenderFile)
        subject = _subject(call) if isinstance(call, RenderFile) else None
        with call.path.open("rb") if isinstance(call, StoreUpload) else nullcontext() as upload:
            id = chores.add(self.engine, project, CHORE_CALL.dump_python(call, mode="json"), subject, upload)
        self.wake(Backlog(chores=1))
        outcome = self._await(id)
        if subject is None:  # Other requests may wait for a file's chore too, so that one is left to the tidying.
            with suppress(*OUTAGES):
                chores.withdraw(self.engine, id)
        if "problem" in outcome:
            raise ConsensaError.of(Problem.model_validate(outcome["problem"]))
        return cast(Reply, outcome["answer"] and LabelledDataset.model_validate(outcome["answer"]))

    def _await(self, id: str) -> dict[str, Any]:
        """An outage of the database is waited out for as long as the chore lasts without renewal."""
        renewed = worker_seen = time.monotonic()
        while not self.stop.wait(_POLL):
            try:
                with reading(self.engine) as db:
                    if outcome := chores.outcome(db, id):
                        return outcome
                    if chores.any_running(db):
                        worker_seen = time.monotonic()
                    if time.monotonic() - renewed > 2:
                        if not chores.still_wanted(db, id):
                            raise NoWorker
                        renewed = time.monotonic()
                if time.monotonic() - worker_seen > _PATIENCE and chores.withdraw(self.engine, id):
                    raise NoWorker
            except OUTAGES:
                worker_seen = time.monotonic()
                if time.monotonic() - renewed > chores.WANTED_SECONDS:
                    raise
        raise server_stopping()


def _subject(call: RenderFile) -> str:
    return call.job_id if call.name is None else f"{call.job_id}/{call.name}"
