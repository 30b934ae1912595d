"""Telling slots that work waits.

The database is the queue. A message carries no job: it wakes a slot, which claims the best tasks until none is
left. So a message that is lost, late or repeated does no harm, and order does not depend on the broker.
"""

import logging
import threading
from collections.abc import Callable
from dataclasses import astuple, replace

from consensa_store.scheduling import Backlog
from consensa_worker.slot import Slot

MOST_CALLS = 64
"""Unanswered calls in one lane."""

log = logging.getLogger(__name__)


class Wakeups:
    """Wake-up calls that wait to be taken by slots. Sending one never blocks, whatever the slots are doing."""

    def __init__(self, most: int = MOST_CALLS) -> None:
        self.closed = False
        self._most, self._calls, self._changed = most, Backlog(), threading.Condition()

    def send(self, backlog: Backlog) -> None:
        with self._changed:
            pairs = zip(astuple(self._calls), astuple(backlog), strict=True)
            self._calls = Backlog(*(min(before + added, self._most) for before, added in pairs))
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self.closed = True
            self._changed.notify_all()

    def forward(self, publish: Callable[[Backlog], None]) -> None:
        """Pass all calls on, from a thread of its own."""

        def take() -> None:
            while True:
                with self._changed:
                    self._changed.wait_for(lambda: self.closed or self._calls != Backlog())
                    calls, self._calls = self._calls, Backlog()
                if self.closed:
                    return
                try:
                    publish(calls)
                except Exception as error:
                    log.warning("The broker did not answer, so the sweep will send them again: %s", error)

        threading.Thread(target=take, daemon=True).start()

    def answer(self, slot: Slot) -> threading.Thread:
        """Have a slot of this process answer one call after another."""

        def take() -> None:
            while not self.closed:
                with self._changed:
                    self._changed.wait_for(
                        lambda: self.closed or self._calls.quick or (self._calls.long and slot.lane == "any")
                    )
                    if self._calls.quick:
                        self._calls = replace(self._calls, quick=self._calls.quick - 1)
                    else:
                        self._calls = replace(self._calls, long=self._calls.long - 1)
                try:
                    slot.drain()
                except Exception:
                    log.exception("A task was dropped; the sweep will take it back")

        thread = threading.Thread(target=take, daemon=True)
        thread.start()
        return thread
