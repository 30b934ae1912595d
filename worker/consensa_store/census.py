"""Totals over all projects, for the operator's metrics."""

from dataclasses import dataclass
from typing import Any, get_args

from sqlalchemy import ColumnElement, Connection, Select, case, func, select

from consensa.callbacks import DeliveryState
from consensa.jobs import State
from consensa_store import chores, sqlite, tables
from consensa_store.database import now
from consensa_store.tables import callbacks, datasets, jobs, orphans, tasks


@dataclass(frozen=True)
class Gauge:
    name: str
    meaning: str
    labels: list[str]
    values: dict[tuple[str, ...], float]


def take(db: Connection) -> list[Gauge]:
    def by_state(name: str, meaning: str, state: ColumnElement[Any], states: tuple[str, ...]) -> Gauge:
        rows = select(state.label("state")).subquery()
        counts = dict(db.execute(select(rows.c.state, func.count()).group_by(rows.c.state)).all())
        return Gauge(name, meaning, ["state"], {(each,): counts.get(each, 0) for each in states})

    def single(name: str, meaning: str, query: Select[Any]) -> Gauge:
        return Gauge(name, meaning, [], {(): db.scalar(query) or 0})

    def age(name: str, meaning: str, time: ColumnElement[float], which: ColumnElement[bool]) -> Gauge:
        return single(f"oldest_{name}_seconds", meaning, select(now() - func.min(time)).where(which))

    task = case((tasks.c.lease_ends_at.is_not(None), "running"), (tasks.c.quick, "waiting_small"), else_="waiting")
    chore = case((chores.RUNNING, "running"), (chores.WAITING, "waiting"))
    gauges = [
        by_state("jobs", "Stored jobs.", jobs.c.state, get_args(State)),
        by_state("tasks", "A job has one, or several if split.", task, ("running", "waiting_small", "waiting")),
        by_state("chores", "Large files that the workers read or make.", chore, ("running", "waiting")),
        by_state("callbacks", "Stored callbacks.", callbacks.c.state, get_args(DeliveryState)),
        age("queued_job", "The age of the oldest queued job.", jobs.c.created_at, jobs.c.state == "queued"),
        age("waiting_chore", "The age of the oldest waiting chore.", tables.chores.c.created_at, chores.WAITING),
        age("due_callback", "How late the most overdue callback is.", callbacks.c.due_at, callbacks.c.due_at < now()),
        single("datasets", "Stored datasets.", select(func.count()).select_from(datasets)),
        single("orphans", "Things that are half stored or half deleted.", select(func.count()).select_from(orphans)),
        single("lost_attempts", "Attempts that jobs lost with a worker.", select(func.sum(jobs.c.lost_attempts))),
    ]
    if db.dialect.name == "sqlite":
        gauges.append(Gauge("disk_free_bytes", "On the database's disk.", [], {(): sqlite.free_bytes(db.engine)}))
    return gauges
