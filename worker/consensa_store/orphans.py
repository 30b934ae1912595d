"""Chunks that belong to nothing: those of an upload that is still being written, and those of what was deleted.

Their owners are listed, so that the chunks can be written or deleted a few at a time, and none outlives a crash.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import BinaryIO

from sqlalchemy import Connection, Engine, bindparam, func, select

from consensa.errors import ConsensaError, Unavailable
from consensa_store import blobs, space
from consensa_store.database import OUTAGES, now, reading, writing
from consensa_store.steps import ROWS, in_steps
from consensa_store.tables import chunks, orphans

_DELETE_CHUNK = chunks.delete().filter_by(**{name: bindparam(f"its_{name}") for name in ("owner", "name", "position")})


def write(db: Connection, owner: str, name: str, source: BinaryIO) -> None:
    """Store a blob chunk by chunk, so that no other writer waits for all of it. The last chunk is not committed.

    The caller ends with `adopt` and a commit or, on any failure, with a rollback and `purge`.
    """
    db.execute(orphans.insert().values(id=owner, touched_at=now()))
    for position, data in enumerate(blobs.in_chunks(source)):
        if position:
            db.commit()
            if not db.execute(orphans.update().filter_by(id=owner).values(touched_at=now())).rowcount:
                raise Unavailable("interrupted", "Storing the file stood still for too long. Send it again.")
        blobs.put_chunk(db, owner, name, position, data)


def adopt(db: Connection, owner: str) -> None:
    """The owner's chunks now belong to a row that this transaction adds."""
    db.execute(orphans.delete().filter_by(id=owner))


def abandon(db: Connection, owners: Collection[str]) -> None:
    """The owners' rows are deleted in this transaction. `purge` deletes their chunks afterwards."""
    if owners:
        db.execute(orphans.insert().values(touched_at=now()), [{"id": owner} for owner in owners])


def purge(engine: Engine, owners: Collection[str]) -> int:
    """Delete the chunks of those of the owners that are orphans, and return how many bytes they held."""
    sizes: list[int] = []
    with reading(engine) as db:
        listed = db.scalars(select(orphans.c.id).where(orphans.c.id.in_(owners))).all()
    if listed:
        in_steps(engine, partial(_purge_some, engine, listed, sizes))
    return sum(sizes)


@contextmanager
def purged_on_failure(engine: Engine, owner: str) -> Iterator[None]:
    """Around the writing of an owner's chunks. If that fails, the space that they took is given back at once."""
    try:
        yield
    except Exception:
        with suppress(*OUTAGES, ConsensaError):  # Then the API's tidying will do it.
            if purge(engine, [owner]):
                space.give_back(engine)
        raise


def purge_stale(engine: Engine, seconds: float) -> None:
    """Finish what a process left undone, at least so long ago, when it died."""
    stale = select(orphans.c.id).where(orphans.c.touched_at < now() - seconds).limit(ROWS)
    while True:
        with reading(engine) as db:
            owners = db.scalars(stale).all()
        if not owners:
            return
        if purge(engine, owners):
            space.give_back(engine)


def _purge_some(engine: Engine, owners: Collection[str], sizes: list[int]) -> bool:
    """Delete about one full chunk's worth, and note its size. Returns whether more is left."""
    most = 4 * ROWS
    stored = select(*chunks.c["owner", "name", "position"], func.length(chunks.c.data).label("size"))
    with writing(engine) as db:
        rows = db.execute(stored.where(chunks.c.owner.in_(owners)).limit(most)).all()
        doomed, size = list[dict[str, object]](), 0
        for row in rows:
            if doomed and size + row.size > blobs.CHUNK_BYTES:
                break
            doomed.append({"its_owner": row.owner, "its_name": row.name, "its_position": row.position})
            size += row.size
        if doomed:
            db.execute(_DELETE_CHUNK, doomed)
        more = len(doomed) < len(rows) or len(rows) == most
        if not more:
            db.execute(orphans.delete().where(orphans.c.id.in_(owners)))
    sizes.append(size)
    return more
