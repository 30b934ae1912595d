"""Batches, and the summary of their jobs."""

from collections import Counter
from collections.abc import Collection
from typing import Any, get_args

from sqlalchemy import ColumnElement, Connection, Row, case, exists, select

from consensa.batches import Batch, BatchBrief, BatchJob, BatchState
from consensa.errors import Conflict
from consensa.jobs import Envelope, JobBrief, State
from consensa.kinds import KINDS
from consensa.paging import Page
from consensa_store import callbacks, resources
from consensa_store.database import UpdateReturning, now
from consensa_store.resources import Search
from consensa_store.tables import batches, jobs


class BatchSearch(Search):
    state: BatchState | None = None


def brief(db: Connection, project: str, id: str) -> BatchBrief:
    return _brief(resources.find(db, batches, project, id))


def get(db: Connection, project: str, id: str) -> Batch:
    head = brief(db, project, id)
    columns = [jobs.c.position.label("index"), *(jobs.c[name] for name in JobBrief.model_fields)]
    rows = db.execute(select(*columns).filter_by(batch=id).order_by(jobs.c.position)).mappings()
    members = [BatchJob.model_validate(dict(row)) for row in rows]
    states = Counter(job.state for job in members)
    return Batch(
        **head.model_dump(),
        counts={state: states[state] for state in get_args(State)},
        jobs=members,
        failures=[job for job in members if job.state == "failed"],
    )


def page(db: Connection, project: str, search: BatchSearch, only_kind: str | None = None) -> Page[BatchBrief]:
    only = {None: [], "running": [batches.c.unfinished > 0], "finished": [batches.c.unfinished == 0]}[search.state]
    if only_kind:
        only.append(~_holds_another_kind(only_kind))
    return resources.page(db, batches, project, search, _brief, *only)


def holds_only(db: Connection, project: str, id: str, kind: str) -> bool:
    """Whether the batch has no job of another kind."""
    return not db.scalar(
        select(batches.c.id).where(batches.c.id == brief(db, project, id).id, _holds_another_kind(kind))
    )


def _holds_another_kind(kind: str) -> ColumnElement[bool]:
    """An entry that names no known kind does not count."""
    return exists().where(jobs.c.batch == batches.c.id, jobs.c.kind.in_([name for name in KINDS if name != kind]))


def unfinished(db: Connection, ids: Collection[str]) -> set[str]:
    return set(db.scalars(select(batches.c.id).where(batches.c.id.in_(ids), batches.c.unfinished > 0)))


def failed_requests(db: Connection, project: str, id: str) -> tuple[Envelope, dict[int, dict[str, Any]]]:
    """The batch's envelope, and by their places the requests that would repeat its failed jobs."""
    envelope = Envelope.model_validate(resources.find(db, batches, project, id), from_attributes=True)
    rows = db.execute(select(jobs).filter_by(batch=id, state="failed").order_by(jobs.c.position)).mappings().all()
    if not rows:
        raise Conflict("nothing_to_retry", f"No job of batch {id} has failed.")
    beside = (*Envelope.model_fields, "recipe")
    return envelope, {row["position"]: {name: row[name] for name in beside} | row["spec"] for row in rows}


def count_ended(db: Connection, id: str, count: int, with_warnings: int = 0) -> None:
    """The row's lock makes jobs that end at once take turns, so exactly one of them finishes the batch."""
    left = batches.c.unfinished - count
    counted = batches.update().filter_by(id=id).values(unfinished=left, finished_at=case((left == 0, now())))
    counted = counted.values(with_warnings=batches.c.with_warnings + with_warnings)
    (row,) = UpdateReturning(counted, *batches.c).rows(db)
    if row.unfinished == 0 and row.callback_url:
        callbacks.write(db, row.project, row.callback_url, _brief(row))


def _brief(row: Row[Any]) -> BatchBrief:
    return BatchBrief.model_validate({**row._mapping, "state": "running" if row.unfinished else "finished"})
