"""What a server does unasked: take back lost tasks, wake slots for waiting ones, and delete what has expired."""

import logging
import threading
import time
from collections.abc import Callable

import psutil
from sqlalchemy import Engine

from consensa.errors import Unavailable
from consensa_store import datasets, deletion, leases
from consensa_store.database import OUTAGES
from consensa_store.leases import Backlog
from consensa_store.settings import Settings

_DAY = 86_400

log = logging.getLogger(__name__)


def repeat(stop: threading.Event, seconds: float, work: Callable[[], None]) -> None:
    """Do the work now and after each pause, on a thread of its own."""

    def loop() -> None:
        while not stop.is_set():
            try:
                work()
            except (*OUTAGES, Unavailable) as error:
                log.warning("The database did not answer: %s", error)
            except Exception:
                log.exception("Upkeep failed, and will be tried again")
            stop.wait(seconds)

    threading.Thread(target=loop, daemon=True).start()


class Sweep:
    def __init__(self, settings: Settings, engine: Engine, wake: Callable[[Backlog], None], origin: str | None) -> None:
        self.pause = min(1, settings.lease / 4)
        self._lease, self._engine, self._wake, self._origin = settings.lease, engine, wake, origin
        self._answered = self._trusted_from = 0.0

    def __call__(self) -> None:
        answered, self._answered = self._answered, 0.0
        with self._engine.connect() as db:
            self._wake(leases.backlog(db, self._origin))
        self._answered = time.time()
        if self._answered - answered > self._lease / 2 + self.pause:
            # After a start, an outage or a sleep, healthy workers get a full lease in which to renew theirs.
            self._trusted_from = self._answered + self._lease
        for job_id in leases.sweep(self._engine, self._lost, self._origin):
            log.warning("The job's worker was lost", extra={"fields": {"job_id": job_id}})

    def _lost(self, pid: int, overdue: bool) -> bool:
        """SQLite's workers are on this machine, so the death of one shows at once."""
        dead = self._engine.dialect.name == "sqlite" and not psutil.pid_exists(pid)
        return dead or (overdue and self._answered >= self._trusted_from)


def start_tidying(stop: threading.Event, settings: Settings, engine: Engine) -> None:
    retention = settings.retention_days and settings.retention_days * _DAY

    def tidy() -> None:
        with engine.begin() as db:
            datasets.drop_abandoned(db, max(settings.time_limit, _DAY))
        deletion.drop_stray_inline(engine, _DAY)
        if retention and (count := deletion.expire(engine, retention)):
            log.info("Deleted %d expired datasets, jobs and batches", count)

    repeat(stop, min(3600, (retention or _DAY) / 4), tidy)
