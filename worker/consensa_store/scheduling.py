"""Which waiting task is next: projects share the slots, and so do a project's batches and single jobs.

Between projects, the one that holds the fewest slots goes first, and then the one that has used the least time. That
time is measured, so a wrong estimate gains nothing. A project that had nothing waiting joins level with the others.

Within a project, each task has a turn on a clock of estimated work, as in weighted fair queueing. Each batch counts
on from where the others stand, and so do the single jobs. So they advance side by side, and whatever waits comes up.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Row, ScalarSelect, Select, bindparam, case, false, func, select, true
from sqlalchemy.dialects import postgresql, sqlite

from consensa_store.tables import jobs, shares, tasks

Lane = Literal["small", "any"]
"""What a slot takes: small jobs alone, or jobs of any size."""

SMALL_SECONDS = 2.0
"""The most estimated work of a job that may take the slot kept for small ones."""
_TINY_SECONDS = 0.25
"""The same for that slot's batch jobs, which are all that a small job can have to wait for."""
_LEAST_SECONDS = 0.01
"""What any job costs in overhead."""
_LAST_TURN = 1e15

SMALL, LONG, BATCHED, SPARE = range(4)
"""A task's rank. A spare one shares a split job; since it repeats the job's preparation, it has the last turn."""


@dataclass(frozen=True)
class Backlog:
    """How much waits, for each of a worker's three sorts of slot."""

    quick: int = 0
    long: int = 0
    chores: int = 0


_WAITING = func.coalesce(tasks.c.lease_ends_at, 0) <= 0
"""Postgres would take IS NULL for rare in a table that has just filled, and sort its tasks rather than use an index."""
_USED = {"small": shares.c.used_small, "any": shares.c.used_any}


def _first_turn(*conditions: ColumnElement[bool]) -> ScalarSelect[Any]:
    """Written as the first row of an index, which no planner turns into a scan of another project's tasks."""
    return select(tasks.c.turn).where(_WAITING, *conditions).order_by(tasks.c.turn).limit(1).scalar_subquery()


def _end_of_stream(quick: bool, rank: int) -> ScalarSelect[Any]:
    stream = tasks.c.project == bindparam("project"), tasks.c.quick == quick, tasks.c.rank == rank
    last = select(tasks.c.turn + (jobs.c.seconds if rank == LONG else 0)).join_from(tasks, jobs).where(*stream)
    return last.order_by(tasks.c.turn.desc()).limit(1).scalar_subquery()


_OF_PROJECT = tasks.c.project == bindparam("project")
_NOT_SPARE = tasks.c.turn < _LAST_TURN
_CLOCK = select(
    _first_turn(_OF_PROJECT, _NOT_SPARE).label("next"),
    select(func.max(tasks.c.turn)).where(tasks.c.lane == "any", _OF_PROJECT, _NOT_SPARE).scalar_subquery().label("now"),
    _first_turn(_OF_PROJECT, tasks.c.quick == true(), tasks.c.rank == BATCHED).label("tiny_batches"),
    _first_turn(_OF_PROJECT, tasks.c.quick == false(), tasks.c.rank == BATCHED).label("other_batches"),
    _end_of_stream(True, SMALL).label("small_end"),
    _end_of_stream(False, LONG).label("long_end"),
)

_ITS = tasks.c.project == shares.c.project
_ITS_QUICK = select(tasks.c.rank).where(_WAITING, _ITS, tasks.c.quick == true())
_STANDINGS = select(
    shares,
    _first_turn(_ITS).label("next_any"),
    _ITS_QUICK.order_by(tasks.c.rank, tasks.c.turn).limit(1).scalar_subquery().label("next_small"),
    select(func.count()).where(tasks.c.lane == "any", _ITS).scalar_subquery().label("slots"),
)
"""For each project: the turn of its next task, the rank of its next quick one, and the slots that it holds."""


def enqueue(db: Connection, project: str, estimates: dict[str, float], batched: bool, origin: str | None) -> Backlog:
    """Add a task for each job, given its estimated seconds by its id: one single job, or the jobs of one batch."""
    clock = db.execute(_CLOCK, {"project": project}).one()
    present = min((turn for turn in (clock.next, clock.now) if turn is not None), default=0.0)
    if batched:
        ahead = {True: clock.tiny_batches, False: clock.other_batches}
    else:
        ahead = {True: max(clock.small_end or 0, present), False: max(clock.long_end or 0, present)}
    turns = {quick: present if turn is None else turn for quick, turn in ahead.items()}
    rows = []
    for job_id, seconds in estimates.items():
        quick = seconds <= (_TINY_SECONDS if batched else SMALL_SECONDS)
        rank = BATCHED if batched else SMALL if quick else LONG
        # All but a long job pay before their turn, so an endless stream of them moves the clock on to what waits.
        turns[quick] += _LEAST_SECONDS + (0 if rank == LONG else seconds)
        rows.append(_task(job_id, project, rank, turns[quick]) | {"quick": quick, "origin": origin})
    _join_level(db, project)
    db.execute(tasks.insert(), rows)
    n_quick = sum(1 for row in rows if row["quick"])
    return Backlog(n_quick, len(rows) - n_quick)


def enqueue_spares(db: Connection, project: str, job_id: str, count: int) -> None:
    """Add tasks by which idle workers join in a split job."""
    db.execute(tasks.insert(), [_task(job_id, project, SPARE, _LAST_TURN) | {"quick": False}] * count)


def _task(job_id: str, project: str, rank: int, turn: float) -> dict[str, Any]:
    return {"job_id": job_id, "project": project, "rank": rank, "turn": turn, "attempt": 0, "losses": 0}


def _join_level(db: Connection, project: str) -> None:
    """Time in which a project asked for nothing is no credit: the others would stand still while it caught up."""
    standings = db.execute(_STANDINGS).mappings().all()
    its = next((row for row in standings if row["project"] == project), None)
    raised = {}
    for lane, column in _USED.items():
        waiting = [row[column.name] for row in standings if row[f"next_{lane}"] is not None]
        level = min(waiting) if waiting else max((row[column.name] for row in standings), default=0.0)
        if its is None or its[column.name] < level:
            raised[column.name] = level
    if its is None:
        insert = sqlite.insert if db.dialect.name == "sqlite" else postgresql.insert
        db.execute(insert(shares).values(project=project, **raised).on_conflict_do_nothing())
    elif raised:
        db.execute(shares.update().where(_UNLOCKED_SHARE).values(raised), {"whose": project})


_UNLOCKED_SHARE = shares.c.project == (
    select(shares.c.project)
    .filter_by(project=bindparam("whose"))
    .with_for_update(skip_locked=True)
    .correlate(None)
    .scalar_subquery()
)
"""Nobody waits for this row, or else one frozen worker would stop all the project's others."""
_CHARGE = {
    lane: shares.update().where(_UNLOCKED_SHARE).values({column: column + bindparam("seconds")})
    for lane, column in _USED.items()
}


def charge(db: Connection, project: str, lane: Lane, seconds: float) -> bool:
    """Count time for which the project held a slot. False if it could not be counted just now."""
    return db.execute(_CHARGE[lane], {"whose": project, "seconds": seconds}).rowcount == 1


def projects_in_order(db: Connection, lane: Lane) -> list[str]:
    """Those with a task for this lane. In the lane for small jobs, single jobs go before batches."""
    standings: Sequence[Row[Any]] = db.execute(_STANDINGS).all()
    if lane == "small":
        waiting = [row for row in standings if row.next_small is not None]
        order = [(row.next_small, row.used_small, row.project) for row in waiting]
    else:
        order = [(row.slots, row.used_any, row.project) for row in standings if row.next_any is not None]
    return [project for *_, project in sorted(order)]


@cache
def next_task(lane: Lane, origin: str | None) -> Select[Any]:
    """The id of the next task of the project `whose`. With an `origin`, only of those that it submitted."""
    query = select(tasks.c.id).where(_WAITING, tasks.c.project == bindparam("whose")).limit(1)
    if origin:
        query = query.filter_by(origin=origin)
    if lane == "small":
        query = query.filter_by(quick=True).order_by(tasks.c.rank)
    return query.order_by(tasks.c.turn, tasks.c.id)


def holds_too_many(db: Connection, project: str) -> bool:
    """Whether another project waits that would still have no more slots than this one, if it got one of them."""
    standings = db.execute(_STANDINGS).all()
    held = sum(row.slots for row in standings if row.project == project)
    return any(row.next_any is not None and row.slots + 2 <= held for row in standings)


def bring_forward(db: Connection, task_id: int) -> None:
    """Give a waiting task its project's next turn."""
    project = db.scalar(select(tasks.c.project).filter_by(id=task_id))
    turn = db.scalar(select(_first_turn(_OF_PROJECT, _NOT_SPARE)), {"project": project})
    if turn is not None:
        db.execute(tasks.update().filter_by(id=task_id).values(turn=turn - _LEAST_SECONDS))


def reclassify_as_long(db: Connection, project: str, job_id: str) -> None:
    """Keep a job that was wrongly taken for small out of that slot, and those of the same kind and estimate."""
    kind, seconds = db.execute(select(jobs.c.kind, jobs.c.seconds).filter_by(id=job_id)).one()
    alike = select(jobs.c.id).filter_by(state="queued", project=project, kind=kind, seconds=seconds)
    moved = select(tasks.c.id).where(_WAITING, tasks.c.quick, tasks.c.job_id.in_(alike) | (tasks.c.job_id == job_id))
    rank = case((tasks.c.rank == SMALL, LONG), else_=tasks.c.rank)
    unlocked = tasks.c.id.in_(moved.with_for_update(skip_locked=True).correlate(None))
    db.execute(tasks.update().where(unlocked).values(quick=False, rank=rank))


def backlog(db: Connection, origin: str | None = None) -> Backlog:
    query = select(tasks.c.quick, func.count()).where(_WAITING).group_by(tasks.c.quick)
    counts = dict(db.execute(query.filter_by(origin=origin) if origin else query).all())
    return Backlog(counts.get(True, 0), counts.get(False, 0))
