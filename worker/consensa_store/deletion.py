"""Deleting datasets, jobs and batches with all that they store: on request, or by age."""

from collections.abc import Collection, Iterator
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Engine, Select, String, Table, exists, select, union

from consensa.errors import Conflict
from consensa.wording import listing
from consensa_store import jobs as job_store
from consensa_store import resources
from consensa_store.database import in_project, now, shrink
from consensa_store.tables import batches, callbacks, chunks, datasets, job_inputs, jobs, models, tags

_AT_ONCE = 10_000
"""Ids in one statement, which both databases limit."""
_CASCADE = "Add `cascade=true` to cancel and delete those too."
_UNUSED_INLINE = datasets.c.inline & ~exists().where(job_inputs.c.input_id == datasets.c.id)


def delete(engine: Engine, table: Table, project: str, id: str, cascade: bool) -> None:
    """Without `cascade`, refuse if that would end an unfinished job or take another job's input away."""
    with in_project(engine, project, alone=True) as db:
        resources.find(db, table, project, id)
        own = {id} | set(db.scalars(select(jobs.c.id).filter_by(batch=id)))
        doomed, newest = set(own), own
        while newest := _among(db, select(job_inputs.c.job_id), job_inputs.c.input_id, newest) - doomed:
            doomed |= newest
        _spare_models(db, doomed)
        if not cascade and doomed != own:
            raise Conflict("in_use", f"{id} is in use by the jobs {listing(sorted(doomed - own))}. {_CASCADE}")
        running = _among(db, select(jobs.c.id).where(jobs.c.finished_at.is_(None)), jobs.c.id, doomed)
        if not cascade and running:
            raise Conflict("in_use", f"The jobs {listing(sorted(running))} have not ended. {_CASCADE}")
        for some in _slices(running):
            job_store.end(db, jobs.c.id.in_(some), "cancelled")
        _remove(db, doomed)
    shrink(engine)


def discard_inline(engine: Engine, project: str, ids: Collection[str]) -> None:
    """Delete those of these inline datasets that no job uses, as after a refusal."""
    if ids:
        with in_project(engine, project, alone=True) as db:
            _remove(db, _unused_inline(db, ids))


def drop_stray_inline(engine: Engine, seconds: float) -> None:
    """Delete the inline datasets of this age whose request was cut off before it had made a job."""
    stray = select(datasets.c.project, datasets.c.id).where(_UNUSED_INLINE, datasets.c.created_at < now() - seconds)
    with engine.connect() as db:
        rows = db.execute(stray).all()
    for project, id in rows:
        discard_inline(engine, project, [id])


def expire(engine: Engine, seconds: float) -> int:
    """Delete what is older than this and not in use, and return how many things that was.

    A job's age counts from its end, or its batch's. What a remaining job has as an input stays, and so
    do the job and the dataset of a saved model.
    """
    cutoff, count = now() - seconds, 0
    in_recent_batch = exists().where(batches.c.id == jobs.c.batch, (batches.c.finished_at < cutoff).is_not(True))
    old = {
        jobs: (jobs.c.finished_at < cutoff) & ~in_recent_batch,
        batches: (batches.c.finished_at < cutoff) & ~exists().where(jobs.c.batch == batches.c.id),
        datasets: datasets.c.created_at < cutoff,
    }
    with engine.connect() as db:
        projects = db.scalars(union(*(select(table.c.project).where(aged) for table, aged in old.items()))).all()
    for project in projects:
        for table, aged in old.items():
            unused = ~exists().where(job_inputs.c.input_id == table.c.id) & ~_in_a_model(table)
            due = select(table.c.id).where(table.c.project == project, aged, unused).limit(200)
            while True:
                with in_project(engine, project, alone=True) as db:
                    if not (ids := db.scalars(due).all()):
                        break
                    _remove(db, ids)
                count += len(ids)
    with engine.begin() as db:
        db.execute(callbacks.delete().where(callbacks.c.created_at < cutoff, callbacks.c.due_at.is_(None)))
    shrink(engine)
    return count


def _in_a_model(table: Table) -> ColumnElement[bool]:
    column = models.c.dataset if table is datasets else models.c.job
    return exists().where(column == table.c.id, models.c.deleted_at.is_(None))


def _spare_models(db: Connection, doomed: Collection[str]) -> None:
    """No cascade takes a saved model with it."""
    references = select(models.c.name + "@" + models.c.version.cast(String)).filter_by(deleted_at=None)
    if held := _among(db, references, models.c.job, doomed) | _among(db, references, models.c.dataset, doomed):
        raise Conflict("in_use", f"The saved models {listing(sorted(held))} need this. Delete them first.")


def _remove(db: Connection, ids: Collection[str]) -> None:
    """A callback that is still to be sent stays, so that its receiver learns of the end."""
    inputs = _among(db, select(job_inputs.c.input_id), job_inputs.c.job_id, ids)
    for some in _slices(ids):
        for column in (jobs.c.id, batches.c.id, datasets.c.id, chunks.c.owner, tags.c.owner):
            db.execute(column.table.delete().where(column.in_(some)))
        db.execute(callbacks.delete().where(callbacks.c.about.in_(some), callbacks.c.due_at.is_(None)))
    if orphans := _unused_inline(db, inputs):
        _remove(db, orphans)


def _unused_inline(db: Connection, ids: Collection[str]) -> set[str]:
    return _among(db, select(datasets.c.id).where(_UNUSED_INLINE), datasets.c.id, ids)


def _among(db: Connection, query: Select[Any], column: Column[Any], ids: Collection[str]) -> set[str]:
    return {found for some in _slices(ids) for found in db.scalars(query.where(column.in_(some)))}


def _slices(ids: Collection[str]) -> Iterator[list[str]]:
    ordered = sorted(ids)
    return (ordered[start : start + _AT_ONCE] for start in range(0, len(ordered), _AT_ONCE))
