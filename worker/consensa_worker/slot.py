"""Taking tasks from the queue to their end. Embedded and Celery workers both do it this way."""

import logging
import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from sqlalchemy import Connection, Engine

from consensa.errors import ConsensaError, StorageFull, Unavailable
from consensa_store import leases, scheduling, space
from consensa_store.database import OUTAGES
from consensa_store.leases import Claim
from consensa_store.scheduling import Backlog, Lane
from consensa_store.settings import Settings
from consensa_worker import logs
from consensa_worker.subprocesses.calls import Progress, RunJob
from consensa_worker.subprocesses.pool import Crashed, Overran, Pool

_PATIENCE = 300
"""Seconds for which an outcome is kept while the database is down. After that the work is done again."""

Write = Callable[[Connection], None]

log = logging.getLogger(__name__)


class _Superseded(Exception):
    """The job has ended, or the task was given to another worker."""


class _Stopping(Exception):
    """The worker is shutting down."""


def lanes(settings: Settings) -> list[Lane]:
    """Those of a worker's slots. One takes small jobs alone, so they never wait for long ones."""
    general: list[Lane] = ["any"] * settings.concurrency
    return ["small", *general]


@dataclass
class _Tenure:
    """A slot's hold on a task. The time that it lasts is charged to the task's project."""

    claim: Claim
    lane: Lane
    lease: float
    _charged_until: float = field(default_factory=time.monotonic)

    def renew(self, db: Connection) -> bool:
        """Whether the claim still stands."""
        held, moment = leases.hold(db, self.claim, self.lease), time.monotonic()
        if held and scheduling.charge(db, self.claim.project, self.lane, moment - self._charged_until):
            self._charged_until = moment
        return held


@dataclass(frozen=True)
class Slot:
    """A place in which one task runs at a time."""

    settings: Settings
    engine: Engine
    runners: Pool
    lane: Lane
    wake: Callable[[Backlog], None]
    stopping: Callable[[], bool]
    grace: float = 0
    origin: str | None = None
    ended: Callable[[str], None] = lambda job_id: None

    def drain(self) -> None:
        """Run tasks, best first, until none waits. If the database is down, the next sweep wakes the slot again."""
        while not self.stopping():
            try:
                claim = space.even_if_full(self.engine, self._claim)
            except (*OUTAGES, ConsensaError) as error:
                log.warning("The database did not answer: %s", error)
                return
            if claim is None:
                return
            with logs.about(job_id=claim.job_id):
                self._execute(_Tenure(claim, self.lane, self.settings.lease))

    def _claim(self) -> Claim | None:
        with self.engine.begin() as db:
            return leases.claim(db, self.settings.lease, self.lane, self.origin)

    def _execute(self, tenure: _Tenure) -> None:
        began, claim = time.monotonic(), tenure.claim
        log.info("Started", extra={"fields": {"kind": claim.spec["kind"], "attempt": claim.attempt}})
        try:
            outcome, write = self._compute(tenure)
        except _Superseded:
            outcome = "superseded"
        else:
            try:
                written = space.even_if_full(self.engine, partial(self._settle, tenure, write))
            except ConsensaError as error:  # The result does not fit, say, and computing it again would not help.
                outcome, fail = "failed", partial(leases.fail, claim=claim, problem=error.problem)
                written = space.even_if_full(self.engine, partial(self._settle, tenure, fail))
            outcome = outcome if written else "superseded"
            self.ended(claim.job_id)
        if outcome == "overran":
            self.wake(Backlog(long=1))
        log.info("Ended", extra={"fields": {"outcome": outcome, "seconds": round(time.monotonic() - began, 4)}})

    def _compute(self, tenure: _Tenure) -> tuple[str, Write]:
        """A word for the log, and what is to be written if the claim still stands."""
        claim, budget = tenure.claim, self.settings.overrun_seconds if self.lane == "small" else math.inf
        requeue = partial(leases.requeue, job_id=claim.job_id, task_id=claim.task_id)

        def move_to_the_long_lane(db: Connection) -> None:
            """A wrong estimate must not keep the slot from the jobs that are small. This one starts again."""
            requeue(db, lost=False)
            scheduling.reclassify_as_long(db, claim.project, claim.job_id)

        try:
            products = self.runners.call(RunJob(claim), self._pulse(tenure), budget)
        except _Stopping:
            return "handed back", partial(requeue, lost=False)
        except Overran:
            return "overran", move_to_the_long_lane
        except (Crashed, Unavailable):
            return "lost", partial(requeue, lost=True)
        except ConsensaError as error:
            return "failed", partial(leases.fail, claim=claim, problem=error.problem)
        if products is None:
            return "shared", partial(leases.leave, claim=claim)

        def succeed(db: Connection) -> None:
            products.store(db, claim)
            leases.succeed(db, claim, products.n_warnings)

        return "succeeded", succeed

    def _pulse(self, tenure: _Tenure) -> Callable[[Progress], None]:
        deadline = math.inf

        def pulse(progress: Progress) -> None:
            nonlocal deadline
            if progress.new_tasks:
                self.wake(Backlog(long=progress.new_tasks))
            if self.stopping():
                deadline = min(deadline, time.monotonic() + self.grace)
            if time.monotonic() >= deadline:
                raise _Stopping
            with suppress(*OUTAGES, StorageFull), self.engine.begin() as db:
                if not tenure.renew(db):
                    raise _Superseded
                leases.show_progress(db, tenure.claim, progress.fraction, progress.stage)

        return pulse

    def _settle(self, tenure: _Tenure, write: Write) -> bool:
        """Whether the claim stood. Only an outage is waited out."""
        deadline = time.monotonic() + _PATIENCE
        while True:
            try:
                with self.engine.begin() as db:
                    if held := tenure.renew(db):
                        write(db)
                return held
            except OUTAGES as error:
                log.warning("The database did not answer: %s", error)
                if self.stopping() or time.monotonic() > deadline:
                    return False
                time.sleep(min(1, self.settings.lease / 8))
