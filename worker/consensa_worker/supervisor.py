"""A worker: a process for each slot, started again if it dies."""

import logging
import multiprocessing
import signal
import threading
import time
from multiprocessing.process import BaseProcess

from consensa_store.settings import Settings
from consensa_worker.celery_app import Role, run_slot
from consensa_worker.slot import lanes

log = logging.getLogger(__name__)


def run_worker(settings: Settings) -> None:
    """Until SIGTERM or SIGINT. Then each slot ends or hands back its task."""
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    roles: list[Role] = [*lanes(settings), "chores"]
    slots = [_start(settings, role) for role in roles]
    while not stop.is_set():
        time.sleep(0.25)
        for index, slot in enumerate(slots):
            if not slot.is_alive() and not stop.is_set():
                log.warning("A slot ended with status %s, and is started again", slot.exitcode)
                slots[index] = _start(settings, roles[index])
    for slot in slots:
        slot.terminate()
    deadline = time.monotonic() + settings.shutdown_grace + 15
    for slot in slots:
        slot.join(max(deadline - time.monotonic(), 0))
        slot.kill()
    log.info("Stopped")


def _start(settings: Settings, role: Role) -> BaseProcess:
    """Forking is safe, since this process has no thread, connection or numerical library."""
    slot = multiprocessing.get_context("fork").Process(target=_run, args=(settings, role))
    slot.start()
    return slot


def _run(settings: Settings, role: Role) -> None:
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, signal.SIG_DFL)
    run_slot(settings, role)
