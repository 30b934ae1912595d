"""Claim, lease and fence: how a job is run to its end once, whatever happens to its workers.

A task is what one worker claims of a job. An unfinished job has one, or several once it is split; an ended job has
none. Whoever changes a job's tasks locks the job's row first, except `claim`, which waits for no lock.
"""

import os
import socket
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import Connection, Engine, bindparam, case, exists, func, select

from consensa.errors import ConsensaError, Problem
from consensa_store import jobs as job_store
from consensa_store import scheduling
from consensa_store.database import UpdateReturning, now, writing
from consensa_store.scheduling import Lane
from consensa_store.tables import jobs, parts, tasks

MOST_ATTEMPTS = 3
HOST = socket.gethostname()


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
class Holder:
    """The process that holds a task, and whether its lease has ended."""

    host: str | None
    pid: int
    overdue: bool


@cache
def _taking(lane: Lane, origin: str | None) -> UpdateReturning:
    first = scheduling.next_task(lane, origin).with_for_update(skip_locked=True).correlate(None).scalar_subquery()
    holder = {"lane": lane, "host": HOST, "pid": bindparam("process"), "lease_ends_at": now() + bindparam("lease")}
    taken = tasks.update().where(tasks.c.id == first).values(attempt=tasks.c.attempt + 1, **holder)
    return UpdateReturning(taken, tasks.c.id, tasks.c.attempt, tasks.c.job_id)


_JOB = select(jobs.c.id).filter_by(id=bindparam("job"))
_LOCK = _JOB.with_for_update(key_share=True)
_NEEDED = jobs.c["project", "spec", "inputs", "seconds", "external_id"]
_STARTED = {"state": "running", "started_at": func.coalesce(jobs.c.started_at, now())}
_START = UpdateReturning(
    jobs.update()
    .where(jobs.c.id == _JOB.with_for_update(key_share=True, skip_locked=True).correlate(None).scalar_subquery())
    .values(_STARTED),
    *_NEEDED,
)
_RENEW = (
    tasks.update()
    .where(tasks.c.id == bindparam("task"), tasks.c.attempt == bindparam("fence"), tasks.c.lease_ends_at.is_not(None))
    .values(lease_ends_at=now() + bindparam("lease"))
)


def claim(db: Connection, lease: float, lane: Lane, origin: str | None = None) -> Claim | None:
    """The next task for a slot of this lane, if any waits. With an `origin`, only one that it submitted."""
    for project in scheduling.projects_in_order(db, lane):
        if task := _taking(lane, origin).first(db, {"whose": project, "lease": lease, "process": os.getpid()}):
            job = _START.first(db, {"job": task.job_id})
            return Claim(*task, *(job or db.execute(select(*_NEEDED).filter_by(id=task.job_id)).one()))
    return None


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
    waiting = tasks.update().filter_by(id=task_id)
    db.execute(waiting.values(lease_ends_at=None, lane=None, host=None, pid=None, losses=tasks.c.losses + int(lost)))
    if db.scalar(select(exists().where(parts.c.job_id == job_id, parts.c.task_id == task_id, ~parts.c.done))):
        scheduling.bring_forward(db, task_id)  # The job cannot end without the part that it holds.
    losses = db.execute(select(tasks.c.losses).filter_by(id=task_id)).scalar_one()
    others = exists().where(tasks.c.job_id == job_id, tasks.c.lease_ends_at.is_not(None))
    idle = {"state": "queued", "progress": 0, "stage": "Restarting"}
    values = {name: case((others, jobs.c[name]), else_=value) for name, value in idle.items()}
    db.execute(jobs.update().filter_by(id=job_id).values(lost_attempts=jobs.c.lost_attempts + int(lost), **values))
    if losses >= MOST_ATTEMPTS:
        error = ConsensaError("worker_lost", f"The job's worker stopped {MOST_ATTEMPTS} times before it finished.")
        job_store.end(db, jobs.c.id == job_id, "failed", error.problem)


def sweep(engine: Engine, lost: Callable[[Holder], bool], origin: str | None = None) -> list[str]:
    """Take back each task whose holder is `lost`. Returns their jobs' ids."""
    overdue = (tasks.c.lease_ends_at <= now()).label("overdue")
    held = select(tasks, overdue).where(tasks.c.lease_ends_at.is_not(None))
    with engine.connect() as db:
        rows = db.execute(held.filter_by(origin=origin) if origin else held).all()
    taken = []
    for task in (row for row in rows if lost(Holder(row.host, row.pid, row.overdue))):
        unchanged = select(tasks.c.id).filter_by(id=task.id, attempt=task.attempt, lease_ends_at=task.lease_ends_at)
        with writing(engine) as db:
            locked = db.scalar(_JOB.with_for_update(key_share=True, skip_locked=True), {"job": task.job_id})
            if locked and db.scalar(unchanged):
                requeue(db, task.job_id, task.id, lost=True)
                taken.append(task.job_id)
    return taken
