"""What stands behind the API: the database, a way to the workers, and subprocesses of its own."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from sqlalchemy import Engine

from consensa_migrations import upgrade
from consensa_service import readiness, upkeep
from consensa_service.courier import start_couriers
from consensa_service.watcher import Watcher
from consensa_store.database import connect, new_id
from consensa_store.settings import Settings
from consensa_worker.dispatch import Bell
from consensa_worker.execute import Slot, lanes
from consensa_worker.process import MAIN_RUNNER, READING, READING_LARGE_FILES, RUNNING, Pool


@dataclass(frozen=True)
class Backend:
    settings: Settings
    engine: Engine
    bell: Bell
    watcher: Watcher
    helpers: Pool
    """They read uploads and draw figures, so neither waits for a busy worker."""
    origin: str | None
    """Set for a server that lives as long as one command. It runs its own jobs alone, and tidies nothing."""


@contextmanager
def server_backend(settings: Settings) -> Iterator[Backend]:
    """Production leaves jobs to Celery workers. Embedded runs them here."""
    with ExitStack() as stack:

        def started(warm_ups: list[str], size: int) -> Pool:
            pool = stack.enter_context(closing(Pool(settings, [warm_ups] * size)))
            pool.start(1)
            return pool

        helpers = started([READING, READING_LARGE_FILES], settings.helpers)
        runners = None if settings.production else started([RUNNING, MAIN_RUNNER], settings.concurrency + 1)
        backend, stop = _open(stack, settings, helpers, runners)
        upkeep.start_tidying(stop, settings, backend.engine)
        if settings.callback_hosts:
            start_couriers(stop, settings, backend.engine)
        yield backend


@contextmanager
def command_backend(settings: Settings, pool: Pool) -> Iterator[Backend]:
    """For a server that lives as long as one command. It does one thing after another, so one pool does them all."""
    with ExitStack() as stack:
        yield _open(stack, settings, pool, pool, new_id("run"))[0]


def _open(
    stack: ExitStack, settings: Settings, helpers: Pool, runners: Pool | None, origin: str | None = None
) -> tuple[Backend, threading.Event]:
    """The back end, and an event that is set when it closes. One with `runners` migrates its own database."""
    engine, stop = connect(settings), threading.Event()
    stack.callback(engine.dispose)
    watcher = stack.enter_context(closing(Watcher(engine, poked=runners is not None)))
    if runners is None:
        from consensa_worker.celery_app import publishing_bell

        readiness.check_at_start(engine)
        bell = publishing_bell(settings)
    else:
        upgrade(engine)
        bell = Bell(len(lanes(settings)))
        for quick_only in lanes(settings):
            slot = Slot(
                settings, engine, runners, quick_only, bell.ring, lambda: bell.closed, origin=origin, ended=watcher.poke
            )
            stack.callback(bell.answer(slot).join, 10)  # It hands its task back, to be run by the next server.
    stack.callback(bell.close)
    stack.callback(stop.set)
    sweep = upkeep.Sweep(settings, engine, bell.ring, origin)
    upkeep.repeat(stop, sweep.pause, sweep)
    return Backend(settings, engine, bell, watcher, helpers, origin), stop
