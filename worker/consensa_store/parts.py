"""The parts of a split job. Each of its tasks takes one after another, until none is left.

A part stays with the task that took it, so a task that is run again after a crash finds its own part first.
Every function here is called under `leases.hold`.
"""

from typing import BinaryIO

from sqlalchemy import Connection, or_, select

from consensa_store import blobs, scheduling
from consensa_store.leases import Claim
from consensa_store.tables import parts, tasks


def plan(db: Connection, claim: Claim, cuts: list[range]) -> int:
    """Record the parts, unless the job has been cut already. Returns the number of tasks added to share them."""
    if every(db, claim):
        return 0
    rows = [{"job_id": claim.job_id, "start": part.start, "stop": part.stop, "done": False} for part in cuts]
    db.execute(parts.insert(), rows)
    scheduling.enqueue_spares(db, claim.project, claim.job_id, len(cuts) - 1)
    return len(cuts) - 1


def take(db: Connection, claim: Claim) -> range | None:
    mine = or_(parts.c.task_id == claim.task_id, parts.c.task_id.is_(None))
    open_to_me = select(parts.c.start, parts.c.stop).filter_by(job_id=claim.job_id, done=False).where(mine)
    rows = db.execute(open_to_me.order_by(parts.c.start).limit(2)).all()
    if len(rows) == 1:  # Nothing is left for the tasks that no worker has taken up.
        db.execute(tasks.delete().filter_by(job_id=claim.job_id, attempt=0))
    if not rows:
        return None
    db.execute(parts.update().filter_by(job_id=claim.job_id, start=rows[0].start).values(task_id=claim.task_id))
    return range(*rows[0])


def any_untaken(db: Connection, claim: Claim) -> bool:
    return db.scalar(select(parts.c.start).filter_by(job_id=claim.job_id, task_id=None).limit(1)) is not None


def store(db: Connection, claim: Claim, part: range, piece: BinaryIO) -> None:
    blobs.put(db, claim.job_id, blobs.piece(part.start), piece)
    db.execute(parts.update().filter_by(job_id=claim.job_id, start=part.start).values(done=True))


def every(db: Connection, claim: Claim) -> dict[range, bool]:
    """The parts in order, and whether each is done."""
    rows = db.execute(select(parts).filter_by(job_id=claim.job_id).order_by(parts.c.start))
    return {range(row.start, row.stop): row.done for row in rows}


def go_on_alone(db: Connection, claim: Claim) -> None:
    db.execute(tasks.delete().where(tasks.c.job_id == claim.job_id, tasks.c.id != claim.task_id))
