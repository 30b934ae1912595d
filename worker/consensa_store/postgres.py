"""What is particular to Postgres: its connections, also through a pooler, its errors and its disk."""

import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Engine, create_engine, event, exc, make_url, text

from consensa.errors import ConsensaError, InvalidInput, StorageFull, database_full

_PASSING = ("08", "25006", "25P03", "40", "53", "55P03", "57")
"""SQLSTATEs: a lost connection, a standby, an idle timeout, a deadlock, overload, a lock timeout, a shutdown."""
_WAL_SEGMENT = 16 * 2**20
_ALLOWANCE = 16 * 2**20
"""The bytes that a process stores between two looks at the disk."""
_PROBE = text(
    "WITH filler AS MATERIALIZED (SELECT repeat(repeat('x', 1024), 1024) FROM generate_series(1, :megabytes)) "
    "SELECT count(*) FROM filler"
)


def connect(url: str, lease: float, **options: Any) -> Engine:
    # Without an encoding of our own, a database in SQL_ASCII would answer in bytes.
    arguments = {"client_encoding": "utf8", "connect_timeout": 5, "tcp_user_timeout": 60_000, "keepalives_idle": 30}
    address = make_url(url).set(drivername="postgresql+psycopg")
    engine = create_engine(address, pool_pre_ping=True, connect_args=arguments, **options)
    # A process that freezes inside a transaction must not keep its locks for ever.
    idle_timeout = f"idle_in_transaction_session_timeout = {int(max(lease, 30) * 1000)}"

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        """A pooler such as PgBouncer announces a process id of its own. Behind one, nothing outlives a transaction."""
        (server_pid,) = connection.execute("SELECT pg_backend_pid()").fetchone()
        if server_pid != connection.info.backend_pid:
            connection.prepare_threshold = None
        else:
            connection.execute(f"SET {idle_timeout}")
        connection.commit()

    @event.listens_for(engine, "do_execute")
    def execute(cursor: Any, statement: str, parameters: Any, context: Any) -> bool | None:
        connection = cursor.connection
        pooled = connection.prepare_threshold is None
        if pooled and not connection.autocommit and connection.info.transaction_status.name == "IDLE":
            connection.execute(f"SET LOCAL {idle_timeout}")
        if context is None or not context.execution_options.get("binary"):
            return None
        cursor.execute(statement, parameters, binary=True)  # Otherwise bytes are sent as hexadecimal text.
        return True

    return engine


def name_fault(_: Engine, error: BaseException) -> ConsensaError | None:
    state = getattr(error, "sqlstate", None)
    if state == "53100":
        return database_full()
    if state == "22P05":
        detail = "The database's encoding cannot hold a character of this text. The operator must move it to UTF8."
        return InvalidInput("database_encoding", detail)
    return None


def will_pass(error: BaseException) -> bool:
    """An error without a SQLSTATE comes from the connection, not from the server."""
    state = getattr(error, "sqlstate", None)
    return state is None or state.startswith(_PASSING)


@dataclass
class _Room:
    """What this process knows of the disk."""

    allowance: int = 2**20
    tight_until: float = 0
    """A look that fails fills the disk for a moment, so it is not repeated at once."""


_room = _Room()


def require_space(db: Connection, size: int, large: bool) -> None:
    """Raise `StorageFull` unless the disk has room for these bytes, their log and its next segment.

    Postgres stops altogether when its log finds the disk full, so it must not come to that.
    """
    if size > _room.allowance and time.monotonic() > _room.tight_until:
        try:
            _probe(db, 2 * (_WAL_SEGMENT + _ALLOWANCE))
            _room.allowance = _ALLOWANCE
        except StorageFull:
            _room.tight_until = time.monotonic() + 5
    if size > _room.allowance:
        if large:
            raise database_full()
        allowance = size + 2**18
        _probe(db, _WAL_SEGMENT + 2 * allowance)
        _room.allowance = allowance
    _room.allowance -= size


def _probe(db: Connection, size: int) -> None:
    """No function tells the free space, so a query spills this many bytes to a temporary file, which is not logged."""
    try:
        with db.begin_nested() as probing:
            db.execute(text("SELECT pg_advisory_xact_lock(2, 0)"))  # One at a time, or each would see the other's file.
            db.execute(text("SET LOCAL work_mem = '1MB'"))
            db.execute(_PROBE, {"megabytes": size // 2**20 + 1})
            probing.rollback()
    except exc.OperationalError as error:
        if getattr(error.orig, "sqlstate", None) != "53400":  # `temp_file_limit` says nothing of the disk.
            raise


def give_space_back(engine: Engine) -> None:
    """Free the deleted chunks now, rather than when autovacuum next comes by."""
    with suppress(StorageFull), engine.connect().execution_options(isolation_level="AUTOCOMMIT") as db:
        db.exec_driver_sql("VACUUM (SKIP_LOCKED) chunks")
