"""A semaphore for threads, at whose places projects take turns."""

import itertools
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager


class FairSemaphore:
    """A free place goes to the project that holds the fewest, and of those to the one that has waited longest for one.

    A project holds `most_each` at most, so the rest stay free for others.
    """

    def __init__(self, places: int, most_each: int) -> None:
        self._places, self._most_each = places, most_each
        self._in_use: Counter[str] = Counter()
        self._last_served: dict[str, int] = {}
        self._waiting: dict[int, str] = {}
        """The projects, by their tickets."""
        self._tickets, self._changed = itertools.count(), threading.Condition()

    @property
    def running(self) -> int:
        with self._changed:
            return self._in_use.total()

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    @contextmanager
    def place(self, project: str, wait: bool = True) -> Iterator[bool]:
        """Hold a place. Without `wait`, this gives False if none is free."""
        with self._changed:
            ticket = next(self._tickets)
            self._waiting[ticket] = project
            placed = self._changed.wait_for(lambda: self._next_ticket() == ticket, None if wait else 0)
            del self._waiting[ticket]
            if placed:
                self._in_use[project] += 1
                self._last_served[project] = next(self._tickets)
            self._changed.notify_all()
        try:
            yield placed
        finally:
            with self._changed:
                self._in_use[project] -= placed
                self._changed.notify_all()

    def _next_ticket(self) -> int | None:
        if self._in_use.total() >= self._places:
            return None
        eligible = [
            (self._in_use[project], self._last_served.get(project, -1), ticket)
            for ticket, project in self._waiting.items()
            if self._in_use[project] < self._most_each
        ]
        return min(eligible)[-1] if eligible else None
