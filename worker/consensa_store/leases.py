"""Claim, lease and fence: how a job is run to its end once, whatever happens to its workers.

A task is one worker's hand on a job. An unfinished job has one, or several once it is split; an ended job has
none. Whoever changes a job's tasks locks the job's row first, except `claim`, which waits for no lock.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import Connection, Engine, Update, bindparam, case, exists, func, select

from consensa.errors import ConsensaError, Problem
from consensa_store import jobs as job_store
from consensa_store.database import now, writing
from consensa_store.tables import jobs, tasks

MOST_ATTEMPTS = 3
SMALL_SECONDS = 2.0
"""The most estimated work of a job that goes to the front, and may take the slot kept for small ones."""
_TINY_SECONDS = 0.25
"""The same for that slot's batch jobs, which are all that a small job can have to wait for."""


@dataclass(frozen=True)
class Claim:
    """The right to work on a job. It lapses once the task is claimed again, or the job ends."""

    task_id: int
    attempt: int
    job_id: str
    project: str
    spec: dict[str, Any]
    inputs: list[dict[str, str]]
    seconds: float
    external_id: str | None = None


@dataclass(frozen=True)
class Backlog:
    """The tasks that wait."""

    quick: int = 0
    long: int = 0


def new_task(job_id: str, seconds: float, position: int | None = None, origin: str | None = None) -> dict[str, Any]:
    """Small jobs come first, then long ones, then batches, which take turns by their jobs' positions."""
    quick = seconds <= (SMALL_SECONDS if position is None else _TINY_SECONDS)
    rank = int(not quick) if position is None else 2 + position
    return {"job_id": job_id, "origin": origin, "rank": rank, "quick": quick, "attempt": 0, "losses": 0}


@cache
def _taking(quick_only: bool, origin: str | None) -> Update:
    first = select(tasks.c.id).where(tasks.c.lease_ends_at.is_(None)).order_by(tasks.c.rank, tasks.c.id).limit(1)
    first = first.filter_by(quick=True) if quick_only else first
    first = first.filter_by(origin=origin) if origin else first
    return (
        tasks.update()
        .where(tasks.c.id == first.with_for_update(skip_locked=True).correlate(None).scalar_subquery())
        .values(attempt=tasks.c.attempt + 1, lease_ends_at=now() + bindparam("lease"), pid=bindparam("process"))
        .returning(tasks.c.id, tasks.c.attempt, tasks.c.job_id)
    )


_JOB = select(jobs.c.id).filter_by(id=bindparam("job"))
_LOCK = _JOB.with_for_update(key_share=True)
_NEEDED = jobs.c["project", "spec", "inputs", "seconds", "external_id"]
_STARTED = {"state": "running", "started_at": func.coalesce(jobs.c.started_at, now())}
_START = (
    jobs.update()
    .where(jobs.c.id == _JOB.with_for_update(key_share=True, skip_locked=True).correlate(None).scalar_subquery())
    .values(_STARTED)
    .returning(*_NEEDED)
)
_RENEW = (
    tasks.update()
    .where(tasks.c.id == bindparam("task"), tasks.c.attempt == bindparam("fence"), tasks.c.lease_ends_at.is_not(None))
    .values(lease_ends_at=now() + bindparam("lease"))
)


def claim(db: Connection, lease: float, quick_only: bool = False, origin: str | None = None) -> Claim | None:
    """The first task that waits, if any does. With an `origin`, only one that it submitted."""
    task = db.execute(_taking(quick_only, origin), {"lease": lease, "process": os.getpid()}).first()
    if task is None:
        return None
    job = db.execute(_START, {"job": task.job_id}).first()
    return Claim(*task, *(job or db.execute(select(*_NEEDED).filter_by(id=task.job_id)).one()))


def hold(db: Connection, claim: Claim, lease: float) -> bool:
    """The fence. If the claim stands, it is renewed, and goes on standing until this transaction ends."""
    if db.dialect.name == "postgresql":
        db.execute(_LOCK, {"job": claim.job_id})
    return db.execute(_RENEW, {"task": claim.task_id, "fence": claim.attempt, "lease": lease}).rowcount == 1


def show_progress(db: Connection, claim: Claim, progress: float, stage: str | None) -> None:
    """Of a split job's tasks, the one that is furthest speaks for it."""
    furthest = jobs.update().where(jobs.c.id == claim.job_id, jobs.c.progress <= progress)
    db.execute(furthest.values(progress=progress, stage=stage, **_STARTED))


def succeed(db: Connection, claim: Claim, n_warnings: int = 0) -> None:
    job_store.end(db, jobs.c.id == claim.job_id, "succeeded", n_warnings=n_warnings)


def fail(db: Connection, claim: Claim, problem: Problem) -> None:
    job_store.end(db, jobs.c.id == claim.job_id, "failed", problem)


def leave(db: Connection, claim: Claim) -> None:
    """The job's other tasks will see it to its end."""
    db.execute(tasks.delete().filter_by(id=claim.task_id))


def requeue(db: Connection, job_id: str, task_id: int, lost: bool) -> None:
    """Let a held task wait again. One that was `lost`, rather than handed back, uses up an attempt."""
    rank = case((tasks.c.rank > 1, 1), else_=tasks.c.rank)  # It has had its turn, and may hold a part of its job.
    waiting = tasks.update().filter_by(id=task_id).values(lease_ends_at=None, pid=None, rank=rank)
    waiting = waiting.values(losses=tasks.c.losses + int(lost))
    losses = db.execute(waiting.returning(tasks.c.losses)).scalar_one()
    others = exists().where(tasks.c.job_id == job_id, tasks.c.lease_ends_at.is_not(None))
    idle = {"state": "queued", "progress": 0, "stage": "Restarting"}
    values = {name: case((others, jobs.c[name]), else_=value) for name, value in idle.items()}
    db.execute(jobs.update().filter_by(id=job_id).values(lost_attempts=jobs.c.lost_attempts + int(lost), **values))
    if losses >= MOST_ATTEMPTS:
        error = ConsensaError("worker_lost", f"The job's worker stopped {MOST_ATTEMPTS} times before it finished.")
        job_store.end(db, jobs.c.id == job_id, "failed", error.problem)


def sweep(engine: Engine, lost: Callable[[int, bool], bool], origin: str | None = None) -> list[str]:
    """Take back each task that is `lost(its process, whether its lease has ended)`. Returns their jobs' ids."""
    overdue = (tasks.c.lease_ends_at <= now()).label("overdue")
    held = select(tasks, overdue).where(tasks.c.lease_ends_at.is_not(None))
    with engine.connect() as db:
        rows = db.execute(held.filter_by(origin=origin) if origin else held).all()
    taken = []
    for task in (row for row in rows if lost(row.pid, row.overdue)):
        unchanged = select(tasks.c.id).filter_by(id=task.id, attempt=task.attempt, lease_ends_at=task.lease_ends_at)
        with writing(engine) as db:
            locked = db.scalar(_JOB.with_for_update(key_share=True, skip_locked=True), {"job": task.job_id})
            if locked and db.scalar(unchanged):
                requeue(db, task.job_id, task.id, lost=True)
                taken.append(task.job_id)
    return taken


def backlog(db: Connection, origin: str | None = None) -> Backlog:
    query = select(tasks.c.quick, func.count()).where(tasks.c.lease_ends_at.is_(None)).group_by(tasks.c.quick)
    counts = dict(db.execute(query.filter_by(origin=origin) if origin else query).all())
    return Backlog(counts.get(True, 0), counts.get(False, 0))
