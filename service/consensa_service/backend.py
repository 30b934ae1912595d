"""What stands behind the API: the database, a way to the workers, and subprocesses of its own."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from sqlalchemy import Engine

from consensa.ids import new_id
from consensa_migrations import upgrade
from consensa_service import readiness, upkeep
from consensa_service.courier import start_couriers
from consensa_service.watcher import Watcher
from consensa_store.database import connect
from consensa_store.settings import Settings
from consensa_worker.slot import Slot, lanes
from consensa_worker.subprocesses.calls import Call, LoadKind, LoadReaders
from consensa_worker.subprocesses.pool import Pool
from consensa_worker.wakeups import Wakeups


@dataclass(frozen=True)
class Backend:
    settings: Settings
    engine: Engine
    wakeups: Wakeups
    watcher: Watcher
    helpers: Pool
    """They read uploads and draw figures, so neither waits for a busy worker."""
    origin: str | None
    """Set for a server that lives as long as one command. It runs its own jobs alone, and tidies nothing."""


@contextmanager
def server_backend(settings: Settings) -> Iterator[Backend]:
    """Production leaves jobs to Celery workers. Embedded runs them here."""
    with ExitStack() as stack:

        def started(warm_ups: list[Call[None]], size: int) -> Pool:
            pool = stack.enter_context(closing(Pool(settings, [warm_ups] * size)))
            pool.start(1)
            return pool

        helpers = started([LoadReaders()], settings.helpers)
        runners = None if settings.production else started([LoadKind()], settings.concurrency + 1)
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
        from consensa_worker.celery_app import published_wakeups

        readiness.check_at_start(engine)
        wakeups = published_wakeups(settings)
    else:
        upgrade(engine)
        wakeups = Wakeups(len(lanes(settings)))
        for quick_only in lanes(settings):
            slot = Slot(
                settings,
                engine,
                runners,
                quick_only,
                wakeups.send,
                lambda: wakeups.closed,
                origin=origin,
                ended=watcher.poke,
            )
            stack.callback(wakeups.answer(slot).join, 10)  # It hands its task back, to be run by the next server.
    stack.callback(wakeups.close)
    stack.callback(stop.set)
    sweep = upkeep.Sweep(settings, engine, wakeups.send, origin)
    upkeep.repeat(stop, sweep.pause, sweep)
    return Backend(settings, engine, wakeups, watcher, helpers, origin), stop
