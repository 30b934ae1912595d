"""Long work on the database, done as many short transactions so that other writers get their turns."""

import threading
import time
from collections.abc import Callable

from sqlalchemy import Engine

from consensa_store import space

ROWS = 50
"""The jobs, datasets or batches that one step changes."""
_UNPACED_SECONDS = 0.03

_timetable = threading.Lock()
_next_start = 0.0


def in_steps(engine: Engine, step: Callable[[], bool]) -> None:
    """Call `step`, which is a transaction or a few, until it returns False.

    Work that goes on is paced. All of it together takes half of the time, or a third on SQLite, which has one writer.
    """
    began, rest = time.monotonic(), 2 if engine.dialect.name == "sqlite" else 1
    while True:
        step_began = time.monotonic()
        if not space.even_if_full(engine, step):
            return
        if (ended := time.monotonic()) - began > _UNPACED_SECONDS:
            time.sleep(_book(ended, min(ended - step_began, 0.1), rest) - ended)


def _book(earliest: float, seconds: float, rest: int) -> float:
    """The time at which a step of this length may start, after a pause of `rest` times its length."""
    global _next_start
    with _timetable:
        start = max(_next_start, earliest) + rest * seconds
        _next_start = start + seconds
    return start
