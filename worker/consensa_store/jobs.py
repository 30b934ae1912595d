"""Jobs as their callers see them, and the one way in which a job ends."""

from collections import Counter
from collections.abc import Collection
from typing import Any

from pydantic import Field
from sqlalchemy import ColumnElement, Connection, Engine, Row, bindparam, func, select

from consensa.errors import Conflict, Problem
from consensa.jobs import UNFINISHED, Job, JobBrief, State
from consensa.paging import Page
from consensa.tagging import Label
from consensa_store import batches, blobs, callbacks, resources
from consensa_store.database import UpdateReturning, in_project, now
from consensa_store.resources import Search
from consensa_store.steps import ROWS, in_steps
from consensa_store.tables import job_inputs, jobs, parts, tasks

_BRIEF = [jobs.c[name] for name in (*JobBrief.model_fields, "project", "batch", "callback_url")]
_UNFINISHED = select(jobs.c.id).where(jobs.c.id.in_(bindparam("ids", expanding=True)), jobs.c.finished_at.is_(None))
_COUNT = select(func.count()).where(jobs.c.state.in_(UNFINISHED), jobs.c.project == bindparam("project"))


class JobSearch(Search):
    state: State | None = None
    kind: list[Label] = Field([], max_length=32, description="Repeat it for any of several.")
    input: Label | None = Field(None, description="The id of a dataset or a job that it builds on.")
    batch: Label | None = None
    submitted_by: Label | None = None


def get(db: Connection, project: str, id: str) -> Job:
    return _job(resources.find(db, jobs, project, id))


def page(db: Connection, project: str, search: JobSearch, only_kind: str | None = None) -> Page[Job]:
    only = [jobs.c.kind == only_kind] if only_kind else []
    if search.input:
        only.append(jobs.c.id.in_(select(job_inputs.c.job_id).filter_by(input_id=search.input)))
    return resources.page(db, jobs, project, search, _job, *only)


def succeeded(db: Connection, project: str, id: str) -> Job:
    job = get(db, project, id)
    if job.state != "succeeded":
        cause = f": {job.error.detail}" if job.error else "."
        raise Conflict("no_result", f"Job {id} has no result, since its state is {job.state}{cause}")
    return job


def unfinished(db: Connection, ids: Collection[str]) -> set[str]:
    return set(db.scalars(_UNFINISHED, {"ids": list(ids)}))


def count_unfinished(db: Connection, project: str) -> int:
    return db.scalar(_COUNT, {"project": project}) or 0


def cancel(db: Connection, project: str, id: str) -> Job:
    """End a queued or running job. Its workers see this at their next heartbeat. An ended job stays as it is."""
    end(db, jobs.c.id == get(db, project, id).id, "cancelled")
    return get(db, project, id)


def cancel_batch(engine: Engine, project: str, batch: str) -> None:
    """End the batch's unfinished jobs in steps, beginning with those that would start next."""
    with engine.connect() as db:
        unended = select(jobs.c.id).filter_by(batch=batches.brief(db, project, batch).id, finished_at=None)
        left = list(db.scalars(unended.order_by(jobs.c.position)))

    def step() -> bool:
        with in_project(engine, project, alone=True) as db:
            end(db, jobs.c.id.in_(left[:ROWS]), "cancelled")
        del left[:ROWS]
        return bool(left)

    in_steps(engine, step)


def end(
    db: Connection, which: ColumnElement[bool], state: State, error: Problem | None = None, n_warnings: int = 0
) -> None:
    """End those of the jobs that have not ended, withdraw their tasks, and write their callbacks."""
    values: dict[str, Any] = {"state": state, "stage": None, "finished_at": now(), "n_warnings": n_warnings}
    if state == "succeeded":
        values |= {"progress": 1, "started_at": func.coalesce(jobs.c.started_at, now())}
    if error:
        values["error"] = error.model_dump()
    ended = UpdateReturning(jobs.update().where(which, jobs.c.finished_at.is_(None)).values(values), *_BRIEF).rows(db)
    chosen = select(jobs.c.id).where(which)
    db.execute(tasks.delete().where(tasks.c.job_id.in_(chosen)))
    if split := set(db.scalars(select(parts.c.job_id).where(parts.c.job_id.in_(chosen)))):
        db.execute(parts.delete().where(parts.c.job_id.in_(split)))
        blobs.drop_pieces(db, split)
    for row in ended:
        if row.callback_url:
            callbacks.write(db, row.project, row.callback_url, JobBrief.model_validate(row, from_attributes=True))
    for batch, count in sorted(Counter(row.batch for row in ended if row.batch).items()):
        batches.count_ended(db, batch, count, with_warnings=count if n_warnings else 0)


def _job(row: Row[Any]) -> Job:
    return Job.model_validate(row._asdict())
