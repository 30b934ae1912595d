"""Waiting for jobs and batches to end. One query serves every waiting request."""

import asyncio
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import Engine
from sqlalchemy.exc import SQLAlchemyError

from consensa.errors import ConsensaError
from consensa_store import batches, jobs
from consensa_store.database import reading


@dataclass(frozen=True, eq=False)
class _Waiter:
    id: str
    since: float
    loop: asyncio.AbstractEventLoop
    over: asyncio.Event


class Watcher:
    """Polls ever less often, so that waiting adds a twentieth at most to a job's time.

    Slots of this process `poke` it as they end a job, which needs no fast polling.
    """

    def __init__(self, engine: Engine, poked: bool) -> None:
        self._engine, self._shortest = engine, 0.1 if poked else 0.003
        self._waiters: set[_Waiter] = set()
        self._awake, self._closed = threading.Event(), False
        threading.Thread(target=self._poll, daemon=True).start()

    async def wait(self, id: str, seconds: float) -> None:
        """Return once the job or batch has ended or is gone, the time is up, or the server is stopping."""
        waiter = _Waiter(id, time.monotonic(), asyncio.get_running_loop(), asyncio.Event())
        self._waiters.add(waiter)
        self.poke()
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(0 if self._closed else seconds):
                    await waiter.over.wait()
        finally:
            self._waiters.discard(waiter)

    def poke(self) -> None:
        self._awake.set()

    def close(self) -> None:
        self._closed = True
        self._release(list(self._waiters))
        self.poke()

    def _poll(self) -> None:
        pause = None
        while not self._closed:
            self._awake.wait(pause)
            self._awake.clear()
            waiters, pause = list(self._waiters), None
            if not waiters:
                continue
            try:
                going = self._unfinished({waiter.id for waiter in waiters})
            except (SQLAlchemyError, ConsensaError):
                pause = 0.5
                continue
            self._release([waiter for waiter in waiters if waiter.id not in going])
            youngest = time.monotonic() - max(waiter.since for waiter in waiters)
            pause = min(max(youngest / 20, self._shortest), 0.1)

    def _unfinished(self, ids: set[str]) -> set[str]:
        of_jobs = {id for id in ids if id.startswith("job_")}
        with reading(self._engine) as db:
            going = jobs.unfinished(db, of_jobs) if of_jobs else set()
            return going | batches.unfinished(db, ids - of_jobs) if ids != of_jobs else going

    def _release(self, waiters: list[_Waiter]) -> None:
        for waiter in waiters:
            self._waiters.discard(waiter)
            with suppress(RuntimeError):  # Its loop has closed.
                waiter.loop.call_soon_threadsafe(waiter.over.set)
