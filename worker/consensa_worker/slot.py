"""Taking tasks from the queue to their end. Embedded and Celery workers both do it this way."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import Connection, Engine

from consensa.errors import ConsensaError, Unavailable
from consensa_store import leases
from consensa_store.database import OUTAGES
from consensa_store.leases import Backlog, Claim
from consensa_store.settings import Settings
from consensa_worker import logs
from consensa_worker.subprocesses.calls import Progress, RunJob
from consensa_worker.subprocesses.pool import Crashed, Pool, Subprocess

_PATIENCE = 300
"""Seconds for which an outcome is kept while the database is down. After that the work is done again."""

log = logging.getLogger(__name__)


class _Superseded(Exception):
    """The job has ended, or the task was given to another worker."""


class _Stopping(Exception):
    """The worker is shutting down."""


def lanes(settings: Settings) -> list[bool]:
    """For each of a worker's slots, whether it takes small jobs alone. One does, so they never wait for long ones."""
    return [True] + [False] * settings.concurrency


@dataclass(frozen=True)
class Slot:
    """A place in which one task runs at a time."""

    settings: Settings
    engine: Engine
    runners: Pool
    quick_only: bool
    wake: Callable[[Backlog], None]
    stopping: Callable[[], bool]
    grace: float = 0
    origin: str | None = None
    ended: Callable[[], None] = lambda: None

    def drain(self) -> None:
        """Run tasks, best first, until none waits. If the database is down, the next sweep wakes the slot again."""
        while not self.stopping():
            try:
                with self.engine.begin() as db:
                    claim = leases.claim(db, self.settings.lease, self.quick_only, self.origin)
            except OUTAGES as error:
                log.warning("The database did not answer: %s", error)
                return
            if claim is None:
                return
            with logs.about(job_id=claim.job_id), self.runners.borrow() as runner:
                self._execute(claim, runner)
                if not self.stopping():
                    runner.start()  # In case it was killed.

    def _execute(self, claim: Claim, runner: Subprocess) -> None:
        began = time.monotonic()
        log.info("Started", extra={"fields": {"kind": claim.spec["kind"], "attempt": claim.attempt}})
        try:
            outcome, write = self._compute(claim, runner)
        except _Superseded:
            outcome = "superseded"
        else:
            outcome = outcome if self._settle(claim, write) else "superseded"
            self.ended()
        log.info("Ended", extra={"fields": {"outcome": outcome, "seconds": round(time.monotonic() - began, 4)}})

    def _compute(self, claim: Claim, runner: Subprocess) -> tuple[str, Callable[[Connection], None]]:
        """A word for the log, and what is to be written if the claim still stands."""
        try:
            products = runner.call(RunJob(claim), pulse=self._pulse(claim))
        except _Stopping:
            return "handed back", lambda db: leases.requeue(db, claim.job_id, claim.task_id, lost=False)
        except (Crashed, Unavailable):
            return "lost", lambda db: leases.requeue(db, claim.job_id, claim.task_id, lost=True)
        except ConsensaError as error:
            problem = error.problem
            return "failed", lambda db: leases.fail(db, claim, problem)
        if products is None:
            return "shared", lambda db: leases.leave(db, claim)

        def succeed(db: Connection) -> None:
            products.store(db, claim)
            leases.succeed(db, claim, products.n_warnings)

        return "succeeded", succeed

    def _pulse(self, claim: Claim) -> Callable[[Progress], None]:
        deadline = float("inf")

        def pulse(progress: Progress) -> None:
            nonlocal deadline
            if progress.new_tasks:
                self.wake(Backlog(long=progress.new_tasks))
            if self.stopping():
                deadline = min(deadline, time.monotonic() + self.grace)
            if time.monotonic() >= deadline:
                raise _Stopping
            with suppress(*OUTAGES), self.engine.begin() as db:
                if not leases.hold(db, claim, self.settings.lease):
                    raise _Superseded
                leases.show_progress(db, claim, progress.fraction, progress.stage)

        return pulse

    def _settle(self, claim: Claim, write: Callable[[Connection], None]) -> bool:
        deadline = time.monotonic() + _PATIENCE
        while True:
            try:
                with self.engine.begin() as db:
                    if held := leases.hold(db, claim, self.settings.lease):
                        write(db)
                return held
            except OUTAGES as error:
                log.warning("The database did not answer: %s", error)
                if self.stopping() or time.monotonic() > deadline:
                    return False
                time.sleep(min(1, self.settings.lease / 8))
