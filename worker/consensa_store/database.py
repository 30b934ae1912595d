"""Connecting to Postgres or SQLite, and the little that differs between them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import pydantic_core
from sqlalchemy import Connection, Double, Engine, create_engine, event, exc, make_url, text
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

from consensa.errors import Unavailable
from consensa_store.settings import Settings

OUTAGES = (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError)
"""What a database that is down, restarting or overloaded raises."""

_OPTIONS: dict[str, Any] = {
    "hide_parameters": True,
    "pool_size": 10,
    "max_overflow": 5,
    "pool_use_lifo": True,
    "json_serializer": lambda value: pydantic_core.to_json(value, inf_nan_mode="null").decode(),
}


def connect(settings: Settings) -> Engine:
    if settings.database_url:
        url = make_url(settings.database_url).set(drivername="postgresql+psycopg")
        timeouts = {"connect_timeout": 5, "tcp_user_timeout": 60_000, "keepalives_idle": 30}
        engine = create_engine(url, pool_pre_ping=True, connect_args=timeouts, **_OPTIONS)
        event.listen(engine, "connect", partial(_configure_postgres, settings.lease))
        event.listen(engine, "do_execute", _execute_in_binary)
        event.listen(engine, "handle_error", _name_a_wrong_schema)
        return engine
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = settings.data_dir / "consensa.db"
    if not path.exists():  # Closing a descriptor of the file would drop this process's locks on it.
        path.touch(mode=0o600)
    engine = create_engine(make_url("sqlite://").set(database=str(path)), connect_args={"timeout": 120}, **_OPTIONS)
    event.listen(engine, "connect", _configure_sqlite)
    event.listen(engine, "handle_error", _name_a_wrong_schema)
    return engine


def schema_outdated() -> Unavailable:
    return Unavailable("schema_outdated", "The database's schema is not this version's. Run `consensa migrate`.")


def _name_a_wrong_schema(context: ExceptionContext) -> Exception | None:
    """A missing table or column is no outage, so nobody should wait for it to pass."""
    error = context.original_exception
    in_postgres = getattr(error, "sqlstate", None) in ("42P01", "42703")
    in_sqlite = re.match(r"no such (table|column)|table \w+ has no column", str(error))
    return schema_outdated() if in_postgres or in_sqlite else None


def _configure_postgres(lease: float, connection: Any, _: object) -> None:
    """A process that freezes inside a transaction must not keep its locks for ever."""
    connection.execute(f"SET idle_in_transaction_session_timeout = {int(max(lease, 30) * 1000)}")
    connection.commit()


def _execute_in_binary(cursor: Any, statement: str, parameters: Any, context: Any) -> bool | None:
    """Postgres sends bytes as hexadecimal text unless asked otherwise."""
    if context is None or not context.execution_options.get("binary"):
        return None
    cursor.execute(statement, parameters, binary=True)
    return True


def _configure_sqlite(connection: Any, _: object) -> None:
    if connection.execute("PRAGMA page_count").fetchone()[0] == 0:
        connection.executescript("PRAGMA page_size=16384; PRAGMA auto_vacuum=FULL")
    for pragma in ("journal_mode=WAL", "journal_size_limit=33554432", "synchronous=NORMAL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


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
    with writing(engine) as db:
        if engine.dialect.name == "postgresql":
            lock = "pg_advisory_xact_lock" if alone else "pg_advisory_xact_lock_shared"
            db.execute(text(f"SELECT {lock}(1, hashtext(:project))"), {"project": project})
        yield db


def shrink(engine: Engine) -> None:
    """Give SQLite's free pages back to the disk. Postgres's autovacuum reuses its own."""
    if engine.dialect.name == "sqlite":
        with engine.connect() as db:
            db.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").all()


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
