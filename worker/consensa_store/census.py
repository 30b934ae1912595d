"""Totals over all projects, for the operator's metrics."""

from dataclasses import dataclass
from typing import Any, get_args

from sqlalchemy import Connection, Select, case, func, select

from consensa.jobs import State
from consensa_store.database import now
from consensa_store.tables import callbacks, datasets, jobs, tasks


@dataclass(frozen=True)
class Gauge:
    name: str
    meaning: str
    labels: list[str]
    values: dict[tuple[str, ...], float]


def take(db: Connection) -> list[Gauge]:
    def counts(name: str, meaning: str, label: str, column: Any, every: tuple[str, ...]) -> Gauge:
        of = select(column.label("value")).subquery()
        found = dict(db.execute(select(of.c.value, func.count()).group_by(of.c.value)).all())
        return Gauge(name, meaning, [label], {(value,): found.get(value, 0) for value in every})

    def one(name: str, meaning: str, query: Select[Any]) -> Gauge:
        return Gauge(name, meaning, [], {(): db.scalar(query) or 0})

    lane = case((tasks.c.lease_ends_at.is_not(None), "running"), (tasks.c.quick, "waiting_small"), else_="waiting")
    oldest = select(now() - func.min(jobs.c.created_at)).where(jobs.c.state == "queued")
    return [
        counts("jobs", "Stored jobs.", "state", jobs.c.state, get_args(State)),
        counts("tasks", "A job has one, or several if split.", "state", lane, ("running", "waiting_small", "waiting")),
        counts("callbacks", "Stored callbacks.", "state", callbacks.c.state, ("pending", "delivered", "abandoned")),
        one("datasets", "Stored datasets.", select(func.count()).select_from(datasets)),
        one("oldest_queued_job_seconds", "The age of the oldest queued job.", oldest),
        one("lost_attempts", "Attempts that stored jobs lost with a worker.", select(func.sum(jobs.c.lost_attempts))),
    ]
