"""Room on the database's disk: asked for before anything is stored, and given back after a deletion."""

from collections.abc import Callable
from typing import TypeVar

from sqlalchemy import Connection, Engine

from consensa.errors import StorageFull
from consensa_store import postgres, sqlite

T = TypeVar("T")


def require(db: Connection, size: int, large: bool = False) -> None:
    """Raise `StorageFull` unless so many bytes, a chunk's at most, can be stored and still leave room to delete.

    A part of something `large` must also leave room for everyone's small work.
    """
    (sqlite if db.dialect.name == "sqlite" else postgres).require_space(db, size, large)


def give_back(engine: Engine) -> None:
    (sqlite if engine.dialect.name == "sqlite" else postgres).give_space_back(engine)


def even_if_full(engine: Engine, write: Callable[[], T]) -> T:
    """Do a write that ends or frees something. If the disk is full, make what room can be made, and repeat it."""
    try:
        return write()
    except StorageFull:
        give_back(engine)
        return write()
