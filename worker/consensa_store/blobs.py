"""Bytes kept as chunk rows in the database, under the dataset or job that owns them."""

import sqlite3
from collections.abc import Collection, Iterator
from io import BytesIO
from typing import BinaryIO, cast

from sqlalchemy import Connection, Engine, Integer, bindparam, exists, func, literal_column, select

from consensa.errors import NotFound
from consensa_store import space
from consensa_store.database import reading
from consensa_store.tables import chunks

CHUNK_BYTES = 4 * 2**20

DATA = "data"
"""The name of a dataset's parsed contents."""
RESULT = "result"
"""The name of a job's result, as JSON."""
REPORT = "report.html"
UPLOAD = "upload"
"""The name of a file as it was uploaded: a kept one, or one that waits for a worker to read it."""

_PIECE = "piece/"
_DERIVED = chunks.c.name.startswith("file/") | (chunks.c.name == REPORT)
_INSERT = chunks.insert()
_KEY: dict[str, object] = {name: bindparam(name) for name in ("owner", "name", "position")}
_DATA = select(chunks.c.data).filter_by(**_KEY).execution_options(binary=True)
_ROWID = select(literal_column("rowid", Integer)).select_from(chunks).filter_by(**_KEY)


def artifact(name: str) -> str:
    """The name of something that a runner kept."""
    return f"artifact/{name}"


def file(name: str) -> str:
    """The name of a file that was derived on request."""
    return f"file/{name}"


def piece(start: int) -> str:
    """The name of what one part of a split job computed."""
    return f"{_PIECE}{start}"


def in_chunks(source: bytes | BinaryIO) -> Iterator[bytes]:
    """The last chunk is always short, if need be empty, so a blob that is cut off cannot pass for a whole one."""
    reader = BytesIO(source) if isinstance(source, bytes) else source
    while len(data := reader.read(CHUNK_BYTES)) == CHUNK_BYTES:
        yield data
    yield data


def put(db: Connection, owner: str, name: str, source: bytes | BinaryIO) -> None:
    for position, data in enumerate(in_chunks(source)):
        put_chunk(db, owner, name, position, data)


def put_chunk(db: Connection, owner: str, name: str, position: int, data: bytes) -> None:
    space.require(db, len(data), large=len(data) == CHUNK_BYTES)
    db.execute(_INSERT, {"owner": owner, "name": name, "position": position, "data": data})


def job_size(db: Connection, job_id: str) -> int:
    """The bytes of a job's result and artifacts."""
    size = select(func.sum(func.length(chunks.c.data))).where(chunks.c.owner == job_id, ~_DERIVED)
    return int(db.scalar(size) or 0)


def drop_files(db: Connection, job_id: str) -> None:
    """Delete the files and the report that were made of a job. They are made again on request."""
    db.execute(chunks.delete().where(chunks.c.owner == job_id, _DERIVED))


def drop_pieces(db: Connection, job_ids: Collection[str]) -> None:
    db.execute(chunks.delete().where(chunks.c.owner.in_(job_ids), chunks.c.name.startswith(_PIECE)))


def has(db: Connection, owner: str, name: str) -> bool:
    return bool(db.scalar(select(exists().where(chunks.c.owner == owner, chunks.c.name == name))))


def stream(engine: Engine, owner: str, name: str) -> Iterator[bytes]:
    """One chunk at a time. No connection is held between chunks, so a slow reader blocks nobody."""
    position, more = 0, True
    while more:
        with reading(engine) as db:
            data = _chunk(db, {"owner": owner, "name": name, "position": position})
        if data is None:
            raise NotFound("deleted", f"{owner} was deleted while it was being read, or has no {name}.")
        yield data
        position, more = position + 1, len(data) == CHUNK_BYTES


def read(engine: Engine, owner: str, name: str) -> bytes:
    return b"".join(stream(engine, owner, name))


def _chunk(db: Connection, key: dict[str, object]) -> bytes | None:
    """SQLite's blob interface is several times quicker than a query, which makes two more copies."""
    if db.dialect.name != "sqlite":
        return cast(bytes | None, db.scalar(_DATA, key))
    db.exec_driver_sql("BEGIN")  # Or else the row could be deleted, and its number reused, between the two steps.
    if (row := db.scalar(_ROWID, key)) is None:
        return None
    with cast(sqlite3.Connection, db.connection).blobopen(chunks.name, "data", row, readonly=True) as blob:
        return blob.read()
