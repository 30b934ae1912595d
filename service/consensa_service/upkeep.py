"""What a server does unasked: take back lost tasks, wake slots for waiting ones, and delete what has expired."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import psutil
from sqlalchemy import Engine

from consensa.errors import ConsensaError
from consensa_store import chores, deletion, leases, orphans, retention, scheduling
from consensa_store.database import OUTAGES
from consensa_store.leases import Holder
from consensa_store.scheduling import Backlog
from consensa_store.settings import Settings
from consensa_worker import scratch

DAY = 86_400

log = logging.getLogger(__name__)


@contextmanager
def logging_failures() -> Iterator[None]:
    """For work that nobody waits for, and that will be tried again."""
    try:
        yield
    except (*OUTAGES, ConsensaError) as error:
        log.warning("The database did not answer: %s", error)
    except Exception:
        log.exception("Upkeep failed, and will be tried again")


def repeat(stop: threading.Event, seconds: float, work: Callable[[], None]) -> None:
    """Do the work now and after each pause, on a thread of its own."""

    def loop() -> None:
        while not stop.is_set():
            with logging_failures():
                work()
            stop.wait(seconds)

    threading.Thread(target=loop, daemon=True).start()


class _Sweep:
    """Wakes slots for what waits, and takes back the tasks of workers that are lost."""

    def __init__(self, settings: Settings, engine: Engine, wake: Callable[[Backlog], None], origin: str | None) -> None:
        self.pause = min(1, settings.lease / 4)
        self._lease, self._engine, self._wake, self._origin = settings.lease, engine, wake, origin
        self._production = settings.production
        self._answered = self._trusted_from = 0.0

    def __call__(self) -> None:
        answered, self._answered = self._answered, 0.0
        with self._engine.connect() as db:
            backlog = scheduling.backlog(db, self._origin)
            self._wake(replace(backlog, chores=chores.count_waiting(db)) if self._production else backlog)
        self._answered = time.time()
        if self._answered - answered > self._lease / 2 + self.pause:
            # After a start, an outage or a sleep, healthy workers get a full lease in which to renew theirs.
            self._trusted_from = self._answered + self._lease
        for job_id in leases.sweep(self._engine, self._lost, self._origin):
            log.warning("The job's worker was lost", extra={"fields": {"job_id": job_id}})

    def _lost(self, task: Holder) -> bool:
        """The death of a process on this very machine shows at once."""
        local = self._engine.dialect.name == "sqlite" and task.host in (leases.HOST, None)
        dead = local and not psutil.pid_exists(task.pid)
        return dead or (task.overdue and self._answered >= self._trusted_from)


def start_sweeping(
    stop: threading.Event,
    settings: Settings,
    engine: Engine,
    wake: Callable[[Backlog], None],
    origin: str | None = None,
) -> None:
    sweep = _Sweep(settings, engine, wake, origin)
    repeat(stop, sweep.pause, sweep)


def start_tidying(stop: threading.Event, settings: Settings, engine: Engine) -> None:
    repeat(stop, 10, scratch.sweep)
    repeat(stop, 60, partial(drop_leftovers, engine))
    repeat(stop, min(3600, (settings.retention_days or 1) * DAY / 4), partial(apply_retention, settings, engine))


def drop_leftovers(engine: Engine) -> None:
    """Delete what killed processes had begun to store or to delete."""
    chores.drop_unwanted(engine)
    orphans.purge_stale(engine, 600)


def apply_retention(settings: Settings, engine: Engine) -> None:
    deletion.drop_stray_inline(engine, DAY)
    deletion.drop_unread_files(engine, DAY)
    if settings.retention_days and (count := retention.expire(engine, settings.retention_days * DAY)):
        log.info("Deleted %d expired files, datasets, jobs and batches", count)
