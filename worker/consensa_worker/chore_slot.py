"""A worker's slot for chores: the large uploads and files that an API has left to the workers."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Engine

from consensa.errors import ConsensaError, StorageFull, Unavailable, disk_errors
from consensa_store import blobs, chores, space
from consensa_store.chores import Chore
from consensa_store.database import OUTAGES
from consensa_store.leases import MOST_ATTEMPTS
from consensa_store.settings import Settings
from consensa_worker import logs
from consensa_worker.scratch import scratch_file
from consensa_worker.subprocesses.calls import RenderFile, StoreUpload
from consensa_worker.subprocesses.pool import Crashed, Pool
from consensa_worker.uploads import discarding_on_failure

CHORE_CALL = TypeAdapter[StoreUpload | RenderFile](StoreUpload | RenderFile)

log = logging.getLogger(__name__)


class _GivenUp(Exception):
    """The chore is no longer this slot's, or the worker is stopping."""


@dataclass(frozen=True)
class ChoreSlot:
    settings: Settings
    engine: Engine
    runners: Pool
    stopping: Callable[[], bool]

    def drain(self) -> None:
        """Do chores until none waits. One that an outage interrupts is claimed again when its lease ends."""
        try:
            while not self.stopping():
                with self.engine.begin() as db:
                    chore = chores.claim(db, self.settings.lease)
                if chore is None:
                    return
                with logs.about(chore_id=chore.id):
                    self._execute(chore)
        except (*OUTAGES, ConsensaError) as error:
            log.warning("The database did not answer: %s", error)

    def _execute(self, chore: Chore) -> None:
        began = time.monotonic()
        try:
            outcome = {"answer": self._answer(chore)}
        except (_GivenUp, Unavailable):
            with self.engine.begin() as db:
                chores.hold(db, chore, lease=0)
            return
        except ConsensaError as error:
            outcome = {"problem": error.problem.model_dump()}
        space.even_if_full(self.engine, partial(self._finish, chore, outcome))
        log.info("Did a chore", extra={"fields": {"seconds": round(time.monotonic() - began, 4)}})

    def _answer(self, chore: Chore) -> Any:
        if chore.attempt > MOST_ATTEMPTS:
            raise Crashed("crashed", f"The worker stopped {MOST_ATTEMPTS} times while it worked on the file.")
        call, renew = CHORE_CALL.validate_python(chore.call), partial(self._renew, chore)
        if isinstance(call, RenderFile):
            return self.runners.call(call, renew)
        with disk_errors(), scratch_file() as path:
            self._fetch(chore, path)
            # With a key, an attempt that follows one which got as far as storing makes no second dataset.
            with discarding_on_failure(self.engine, replace(call, path=path, key=call.key or chore.id)) as attempt:
                return self.runners.call(attempt, renew).model_dump(mode="json")

    def _fetch(self, chore: Chore, path: Path) -> None:
        with path.open("wb") as file:
            for piece in blobs.stream(self.engine, chore.id, blobs.UPLOAD):
                file.write(piece)
                self._renew(chore)

    def _renew(self, chore: Chore, _: object = None) -> None:
        if self.stopping():
            raise _GivenUp
        with suppress(*OUTAGES, StorageFull), self.engine.begin() as db:
            if not chores.hold(db, chore, self.settings.lease):
                raise _GivenUp

    def _finish(self, chore: Chore, outcome: dict[str, Any]) -> None:
        with self.engine.begin() as db:
            chores.finish(db, chore, outcome)
