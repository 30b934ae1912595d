"""The queue of chores: large files to read or to make, which the API leaves to the workers.

A chore lasts only while a request waits for it. Like a task, it is held under a lease and fenced by its attempt.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, BinaryIO

from sqlalchemy import ColumnElement, Connection, Engine, exists, func, select
from sqlalchemy.exc import IntegrityError

from consensa.ids import new_id
from consensa_store import blobs, orphans, space
from consensa_store.database import UpdateReturning, now, reading
from consensa_store.tables import chores

WANTED_SECONDS = 60
"""A chore is given up this long after the last sign of a request that waits for it."""

_OPEN = chores.c.outcome.is_(None) & (chores.c.wanted_until > now())
RUNNING = _OPEN & (chores.c.lease_ends_at > now())
WAITING = _OPEN & (chores.c.lease_ends_at <= now())


@dataclass(frozen=True)
class Chore:
    """A claimed chore."""

    id: str
    attempt: int
    call: dict[str, Any]


def add(engine: Engine, project: str, call: dict[str, Any], subject: str | None, upload: BinaryIO | None) -> str:
    """The id of the new chore, or of the unfinished one with the same `subject`. `upload` is stored for its worker."""
    id = new_id("chore")
    try:
        with engine.connect() as db:
            if upload:
                orphans.write(db, id, blobs.UPLOAD, upload)
                orphans.adopt(db, id)
            # Projects take turns: a chore comes after its project's last, and never before the first of all.
            first = db.scalar(select(func.min(chores.c.turn)).where(_OPEN)) or 0
            last = db.scalar(select(func.max(chores.c.turn)).where(_OPEN, chores.c.project == project)) or 0
            row = {"id": id, "project": project, "subject": subject, "call": call, "turn": max(first, last + 1)}
            times = {"lease_ends_at": 0, "wanted_until": now() + WANTED_SECONDS, "created_at": now()}
            db.execute(chores.insert().values(attempt=0, **row, **times))
            db.commit()
        return id
    except IntegrityError:
        return (subject and find(engine, subject)) or add(engine, project, call, subject, upload)
    except Exception:
        if orphans.purge(engine, [id]):
            space.give_back(engine)
        raise


def find(engine: Engine, subject: str) -> str | None:
    """The id of the unfinished chore with this subject."""
    with reading(engine) as db:
        id: str | None = db.scalar(select(chores.c.id).filter_by(subject=subject))
    return id


def still_wanted(db: Connection, id: str) -> bool:
    """Keep the chore. False if it is gone."""
    return db.execute(chores.update().filter_by(id=id).values(wanted_until=now() + WANTED_SECONDS)).rowcount == 1


def outcome(db: Connection, id: str) -> dict[str, Any] | None:
    stored: dict[str, Any] | None = db.scalar(select(chores.c.outcome).filter_by(id=id))
    return stored


def any_running(db: Connection) -> bool:
    return bool(db.scalar(select(exists().where(RUNNING))))


def count_waiting(db: Connection) -> int:
    return db.scalar(select(func.count()).where(WAITING)) or 0


def claim(db: Connection, lease: float) -> Chore | None:
    """The next chore that waits, or whose worker has fallen silent."""
    first = select(chores.c.id).where(WAITING).order_by(chores.c.turn, chores.c.created_at).limit(1)
    taken = (
        chores.update()
        .where(chores.c.id == first.with_for_update(skip_locked=True).correlate(None).scalar_subquery())
        .values(attempt=chores.c.attempt + 1, lease_ends_at=now() + lease)
    )
    row = UpdateReturning(taken, *chores.c["id", "attempt", "call"]).first(db)
    return None if row is None else Chore(*row)


def hold(db: Connection, chore: Chore, lease: float) -> bool:
    """Renew the lease, if the claim stands and the chore is still wanted. A lease of 0 hands it back."""
    held = chores.update().filter_by(id=chore.id, attempt=chore.attempt).where(_OPEN)
    return db.execute(held.values(lease_ends_at=now() + lease)).rowcount == 1


def finish(db: Connection, chore: Chore, outcome: dict[str, Any]) -> None:
    db.execute(chores.update().filter_by(id=chore.id, attempt=chore.attempt).values(outcome=outcome, subject=None))


def withdraw(engine: Engine, id: str) -> bool:
    """Delete a chore, with its upload, unless a worker is on it. Returns whether it was deleted."""
    return _delete(engine, (chores.c.id == id) & ~RUNNING)


def drop_unwanted(engine: Engine) -> None:
    with suppress(IntegrityError):  # Another replica is at it.
        _delete(engine, chores.c.wanted_until < now())


def _delete(engine: Engine, which: ColumnElement[bool]) -> bool:
    with engine.begin() as db:
        ids = db.scalars(select(chores.c.id).where(which).with_for_update()).all()
        if ids:
            db.execute(chores.delete().where(chores.c.id.in_(ids)))
            orphans.abandon(db, ids)
    if orphans.purge(engine, ids):
        space.give_back(engine)
    return bool(ids)
