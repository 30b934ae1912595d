"""Long work on the database, done as many short transactions so that other writers get their turns."""

import time
from collections.abc import Callable

from sqlalchemy import Engine

from consensa_store import space

ROWS = 100
"""The jobs, datasets or batches that one step changes."""


def in_steps(engine: Engine, step: Callable[[], bool]) -> None:
    """Call `step`, which is one transaction, until it returns False.

    SQLite has one writer at a time, and those who wait for it poll. So there, a pause follows each step.
    """
    while True:
        began = time.monotonic()
        if not space.even_if_full(engine, step):
            return
        if engine.dialect.name == "sqlite":
            time.sleep(min(2 * (time.monotonic() - began), 0.2))
