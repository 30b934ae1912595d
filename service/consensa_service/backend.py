"""What stands behind the API: the database, a way to the workers, and subprocesses of its own."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from sqlalchemy import Engine

from consensa.ids import new_id
from consensa_migrations import upgrade
from consensa_service import readiness, upkeep
from consensa_service.helper_processes.chore_queue import ChoreQueue
from consensa_service.helper_processes.lanes import Helpers, LanedHelpers
from consensa_service.watcher import Watcher
from consensa_store import blobs
from consensa_store.database import connect
from consensa_store.scheduling import Lane
from consensa_store.settings import Settings
from consensa_worker import scratch
from consensa_worker.slot import Slot, lanes
from consensa_worker.subprocesses.calls import Call, LoadDrawing, LoadKind, LoadReaders
from consensa_worker.subprocesses.pool import Pool
from consensa_worker.wakeups import Wakeups


@dataclass(frozen=True)
class Backend:
    settings: Settings
    engine: Engine
    wakeups: Wakeups
    watcher: Watcher
    helpers: Helpers
    """They read uploads and make files, so neither waits for a job."""
    origin: str | None
    """Set for a server that lives as long as one command. It runs its own jobs alone."""


@contextmanager
def server_backend(settings: Settings) -> Iterator[Backend]:
    """Production leaves jobs to Celery workers. Embedded runs them here."""
    with ExitStack() as stack:

        def started(warm_ups: list[Call[None]], size: int) -> Pool:
            pool = stack.enter_context(closing(Pool(settings, [warm_ups] * size)))
            pool.start(1)
            return pool

        small_pool = started([LoadReaders(), LoadDrawing()], settings.helpers + 1)
        large_pool = started([LoadReaders()], 2)
        engine, stop = connect(settings), threading.Event()
        stack.callback(engine.dispose)
        watcher = stack.enter_context(closing(Watcher(engine, poked=not settings.production)))
        if settings.production:
            from consensa_worker.celery_app import published_wakeups

            readiness.check_at_start(engine)
            wakeups = stack.enter_context(closing(published_wakeups(settings)))
            chore_queue = ChoreQueue(engine, wakeups.send, stop)
        else:
            runners, chore_queue = started([LoadKind()], settings.concurrency + 1), None
            wakeups = _run_jobs_here(stack, settings, engine, runners, lanes(settings), lambda _: watcher.poke())
        stack.callback(stop.set)
        upkeep.start_sweeping(stop, settings, engine, wakeups.send)
        upkeep.start_tidying(stop, settings, engine)
        if settings.callback_hosts:
            from consensa_service.callback_sender import CallbackSender

            CallbackSender(settings, engine).start(stop)
        helpers = LanedHelpers(engine, small_pool, large_pool, chore_queue, settings.overrun_seconds)
        yield Backend(settings, engine, wakeups, watcher, helpers, None)


@contextmanager
def command_backend(settings: Settings, pool: Pool) -> Iterator[Backend]:
    """For a server that lives as long as one command. It does one thing after another, so one pool does them all.

    The command saves its jobs' files, so their copies are not kept. At the end it tidies as a server would.
    """
    engine, origin, stop, job_ids = connect(settings), new_id("run"), threading.Event(), set[str]()

    def ended(job_id: str) -> None:
        job_ids.add(job_id)
        watcher.poke()

    def tidy() -> None:
        with upkeep.logging_failures():
            for job_id in job_ids:
                with engine.begin() as db:
                    blobs.drop_files(db, job_id)
            upkeep.drop_leftovers(engine)
            upkeep.apply_retention(settings, engine)
            scratch.sweep()

    with ExitStack() as stack:
        stack.callback(engine.dispose)
        watcher = stack.enter_context(closing(Watcher(engine, poked=True)))
        wakeups = _run_jobs_here(stack, settings, engine, pool, ["any"], ended, origin)
        stack.callback(tidy)
        stack.callback(stop.set)
        upkeep.start_sweeping(stop, settings, engine, wakeups.send, origin)
        yield Backend(settings, engine, wakeups, watcher, Helpers(engine, pool), origin)


def _run_jobs_here(
    stack: ExitStack,
    settings: Settings,
    engine: Engine,
    runners: Pool,
    slots: list[Lane],
    ended: Callable[[str], None],
    origin: str | None = None,
) -> Wakeups:
    """Migrate the database, and start a thread for each slot. When the stack closes, each hands its task back."""
    upgrade(engine)
    wakeups = Wakeups(len(slots))
    for lane in slots:
        slot = Slot(settings, engine, runners, lane, wakeups.send, lambda: wakeups.closed, origin=origin, ended=ended)
        stack.callback(wakeups.answer(slot).join, 10)
    stack.callback(wakeups.close)
    return wakeups
