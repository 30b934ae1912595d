"""Connections and transactions, on Postgres or SQLite alike. `postgres.py` and `sqlite.py` hold what differs."""

import re
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, cast

import pydantic_core
from sqlalchemy import ColumnElement, Connection, Double, Engine, Update, event, exc, select, text
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

from consensa.errors import ConsensaError, Unavailable
from consensa_store import postgres, sqlite
from consensa_store.settings import Settings

OUTAGES = (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError)
"""What a database that is down, restarting or overloaded raises. A fault that will not pass is a `ConsensaError`."""

MOST_CONNECTIONS = 15
"""Of one process."""

_KEPT_CONNECTIONS = 10
_OPTIONS: dict[str, Any] = {
    "hide_parameters": True,
    "pool_size": _KEPT_CONNECTIONS,
    "max_overflow": MOST_CONNECTIONS - _KEPT_CONNECTIONS,
    "pool_use_lifo": True,
    "json_serializer": lambda value: pydantic_core.to_json(value, inf_nan_mode="null").decode(),
}
_connections_of: dict[str, threading.Semaphore] = defaultdict(lambda: threading.Semaphore(4))
"""A project's transactions can wait for one another, so each project gets only a part of a process's pool."""


def connect(settings: Settings) -> Engine:
    if settings.database_url:
        engine = postgres.connect(settings.database_url, settings.lease, **_OPTIONS)
    else:
        engine = sqlite.connect(settings.data_dir, **_OPTIONS)
    event.listen(engine, "handle_error", partial(_name_a_lasting_fault, engine))
    return engine


def schema_outdated() -> Unavailable:
    return Unavailable("schema_outdated", "The database's schema is not this version's. Run `consensa migrate`.")


def _name_a_lasting_fault(engine: Engine, context: ExceptionContext) -> Exception | None:
    """What is no outage gets an error of its own, so that nobody waits for it to pass."""
    error = context.original_exception
    if getattr(error, "sqlstate", None) in ("42P01", "42703"):
        return schema_outdated()
    if re.match(r"no such (table|column)|table \w+ has no column", str(error)):
        return schema_outdated()
    dialect = sqlite if engine.dialect.name == "sqlite" else postgres
    if named := dialect.name_fault(engine, error):
        return cast(ConsensaError, named)
    if isinstance(context.sqlalchemy_exception, OUTAGES) and not dialect.will_pass(error):
        return ConsensaError("database_error", f"The database refused: {str(error).splitlines()[0]}.")
    return None


def reading(engine: Engine) -> Connection:
    """A connection for single queries, which saves the two round trips of a transaction."""
    db = engine.connect()
    return db.execution_options(isolation_level="AUTOCOMMIT") if engine.dialect.name == "postgresql" else db


@contextmanager
def writing(engine: Engine) -> Iterator[Connection]:
    """A transaction that reads before it writes. SQLite has no row locks, so there it takes the write lock first."""
    with engine.begin() as db:
        if engine.dialect.name == "sqlite":
            db.exec_driver_sql("BEGIN IMMEDIATE")
        yield db


@contextmanager
def in_project(engine: Engine, project: str, alone: bool = False) -> Iterator[Connection]:
    """A transaction during which nobody else deletes anything of the project. One that deletes runs `alone`."""
    with _connections_of[project], writing(engine) as db:
        if engine.dialect.name == "postgresql":
            lock = "pg_advisory_xact_lock" if alone else "pg_advisory_xact_lock_shared"
            db.execute(text(f"SELECT {lock}(1, hashtext(:project))"), {"project": project})
        yield db


class UpdateReturning:
    """An update of a table with an `id`, which gives these columns of the rows that it changed.

    SQLite before 3.35 has no RETURNING. There the rows are looked up before and after, under the write lock.
    """

    def __init__(self, update: Update, *columns: ColumnElement[Any]) -> None:
        self._update, self._columns, self._returning = update, columns, update.returning(*columns)

    def rows(self, db: Connection, parameters: dict[str, Any] | None = None) -> Sequence[Any]:
        if db.dialect.update_returning:
            return db.execute(self._returning, parameters).all()
        if not cast(sqlite3.Connection, db.connection).in_transaction:
            db.exec_driver_sql("BEGIN IMMEDIATE")
        id, which = self._update.table.c.id, self._update.whereclause
        assert which is not None
        ids = db.scalars(select(id).where(which), parameters).all()
        db.execute(self._update, parameters)
        return db.execute(select(*self._columns).where(id.in_(ids))).all()

    def first(self, db: Connection, parameters: dict[str, Any] | None = None) -> Any:
        """The first row, or None."""
        return next(iter(self.rows(db, parameters)), None)


class now(FunctionElement[float]):
    """Unix seconds on the database's clock, the only one that all workers share."""

    type = Double()
    inherit_cache = True


@compiles(now, "postgresql")
def _postgres_now(*_: Any, **__: Any) -> str:
    return "CAST(EXTRACT(EPOCH FROM clock_timestamp()) AS DOUBLE PRECISION)"


@compiles(now, "sqlite")
def _sqlite_now(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400.0)"
