"""Deleting files, datasets, jobs and batches with all that they store.

A deletion goes in steps, each of which takes a few things that nothing builds on. So it holds up nobody, and one that
is cut off leaves all the rest whole.
"""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Engine, Select, Table, exists, select

from consensa.errors import Conflict
from consensa.wording import listing
from consensa_store import blobs, orphans, resources, space
from consensa_store import jobs as job_store
from consensa_store.database import in_project, now, reading
from consensa_store.steps import ROWS, in_steps
from consensa_store.tables import batches, callbacks, datasets, files, job_inputs, jobs, models, tags

_AT_ONCE = 500
"""Ids in one statement, which both databases limit."""
_CASCADE = "Add `cascade=true` to cancel and delete those too."
_UNUSED_INLINE = datasets.c.inline & ~exists().where(job_inputs.c.input_id == datasets.c.id)
UNREAD_FILE = ~exists().where(datasets.c.file == files.c.id)


def delete(engine: Engine, table: Table, project: str, id: str, cascade: bool) -> None:
    """Without `cascade`, refuse if that would end an unfinished job or take another job's input away."""
    with reading(engine) as db:
        resources.find(db, table, project, id)
        _refuse_if_a_model_needs(db, project, id)
        if not cascade:
            _refuse_if_in_use(db, id)
    remove_in_steps(engine, project, partial(_next_to_go, table, id, cascade))


def discard_inline(engine: Engine, project: str, ids: Collection[str]) -> None:
    """Delete those of these inline datasets that no job uses, as after a refusal."""
    if ids:
        remove_in_steps(engine, project, lambda db: set(sorted(_unused_inline(db, ids))[:ROWS]))


def drop_stray_inline(engine: Engine, seconds: float) -> None:
    """Delete the inline datasets of this age whose request was cut off before it had made a job."""
    stray = select(datasets.c.project, datasets.c.id).where(_UNUSED_INLINE, datasets.c.created_at < now() - seconds)
    with engine.connect() as db:
        rows = db.execute(stray).all()
    for project, id in rows:
        discard_inline(engine, project, [id])


def drop_unread_files(engine: Engine, seconds: float) -> None:
    """Delete the kept files of this age of which no dataset was made."""
    unread = select(files.c.id).where(UNREAD_FILE, files.c.created_at < now() - seconds)
    with engine.connect() as db:
        projects = db.scalars(unread.with_only_columns(files.c.project).distinct()).all()
    for project in projects:
        remove_in_steps(engine, project, partial(ids_of, unread.where(files.c.project == project).limit(ROWS)))


def ids_of(query: Select[Any], db: Connection) -> set[str]:
    """A `choose` for `remove_in_steps`, once it has its query."""
    return set(db.scalars(query))


def remove_in_steps(engine: Engine, project: str, choose: Callable[[Connection], set[str]]) -> int:
    """Delete what `choose` names, until it names nothing, and return how many things that was."""
    count = freed = 0

    def step() -> bool:
        nonlocal count, freed
        with in_project(engine, project, alone=True) as db:
            if not (ids := choose(db)):
                return False
            owners = _remove(db, ids)
        count += len(ids)
        freed += sum(orphans.purge(engine, some) for some in _slices(owners))
        return True

    in_steps(engine, step)
    if freed >= blobs.CHUNK_BYTES or (count and engine.dialect.name == "sqlite"):
        space.give_back(engine)
    return count


def in_a_model(table: Table) -> ColumnElement[bool]:
    column = models.c.dataset if table is datasets else models.c.job
    return exists().where(column == table.c.id, models.c.deleted_at.is_(None))


def _refuse_if_a_model_needs(db: Connection, project: str, id: str) -> None:
    """No cascade takes a saved model with it. Each model's inputs are followed back, since they are few."""
    dependants = []
    saved = select(*models.c["name", "version", "job", "dataset"]).filter_by(project=project, deleted_at=None)
    for model in db.execute(saved).all():
        needed = newest = {model.job, model.dataset}
        while newest := _among(db, select(job_inputs.c.input_id), job_inputs.c.job_id, newest) - needed:
            needed = needed | newest
        if id in needed or _among(db, select(jobs.c.id).filter_by(batch=id), jobs.c.id, needed):
            dependants.append(f"{model.name}@{model.version}")
    if dependants:
        raise Conflict("in_use", f"The saved models {listing(sorted(dependants))} need this. Delete them first.")


def _refuse_if_in_use(db: Connection, id: str) -> None:
    its_jobs = select(jobs.c.id).where((jobs.c.id == id) | (jobs.c.batch == id))
    users = select(job_inputs.c.job_id).limit(ROWS)
    direct = db.scalars(users.filter_by(input_id=id)).all()
    if used := set(direct or db.scalars(users.where(job_inputs.c.input_id.in_(its_jobs)))):
        raise _in_use(id, used)
    if running := db.scalars(its_jobs.where(jobs.c.finished_at.is_(None)).limit(ROWS)).all():
        raise Conflict("in_use", f"The jobs {_some(running)} have not ended. {_CASCADE}")


def _in_use(id: str, users: Collection[str]) -> Conflict:
    return Conflict("in_use", f"{id} is in use by the jobs {_some(users)}. {_CASCADE}")


def _some(ids: Collection[str]) -> str:
    """A step's worth of ids may be only a part of them."""
    return listing(sorted(ids)) if len(ids) < ROWS else f"{', '.join(map(repr, sorted(ids)[:3]))} and many more"


def _next_to_go(table: Table, id: str, cascade: bool, db: Connection) -> set[str]:
    """A step's worth of the thing's jobs, or of the jobs that build on it, and at last the thing itself."""
    ids = set(db.scalars(select(jobs.c.id).filter_by(batch=id).limit(ROWS)))
    ids = ids or set(db.scalars(select(table.c.id).filter_by(id=id)))
    while users := _among(db, select(job_inputs.c.job_id).limit(ROWS), job_inputs.c.input_id, ids):
        if not cascade:
            raise _in_use(id, users)
        ids = users
    for its_table in (jobs, datasets):
        if _among(db, select(its_table.c.id).where(in_a_model(its_table)), its_table.c.id, ids):
            raise Conflict("in_use", f"A model that needs {id} was saved meanwhile. Delete it first.")
    return ids


def _remove(db: Connection, ids: Collection[str]) -> list[str]:
    """Delete a step's worth of rows, with their callbacks, sent or not. Returns the owners of the chunks to purge."""
    unfinished = select(jobs.c.id).where(jobs.c.finished_at.is_(None))
    if running := _among(db, unfinished, jobs.c.id, ids):
        job_store.end(db, jobs.c.id.in_(running), "cancelled")
    inputs = _among(db, select(job_inputs.c.input_id), job_inputs.c.job_id, ids)
    job_ids = _among(db, select(jobs.c.id), jobs.c.id, ids)
    for column in (jobs.c.id, batches.c.id):
        db.execute(column.table.delete().where(column.in_(ids)))
    doomed = {*ids, *_unused_inline(db, inputs)}
    data_owners = _among(db, select(datasets.c.data_owner), datasets.c.id, doomed)
    sources = _among(db, select(datasets.c.file).where(datasets.c.file.is_not(None)), datasets.c.id, doomed)
    for some in _slices(doomed):
        for column in (datasets.c.id, tags.c.owner, callbacks.c.about):
            db.execute(column.table.delete().where(column.in_(some)))
    still_shared = _among(db, select(datasets.c.data_owner).distinct(), datasets.c.data_owner, data_owners)
    owners = sorted(job_ids | (data_owners - still_shared) | _remove_files(db, ids, sources))
    orphans.abandon(db, owners)
    return owners


def _remove_files(db: Connection, named: Collection[str], sources: Collection[str]) -> set[str]:
    """Delete the kept files among `named`, and those `sources` whose last dataset has gone. Returns their ids."""
    ids = _among(db, select(files.c.id), files.c.id, named)
    ids |= _among(db, select(files.c.id).where(UNREAD_FILE), files.c.id, sources)
    for some in _slices(ids):
        db.execute(datasets.update().where(datasets.c.file.in_(some)).values(file=None))
        db.execute(files.delete().where(files.c.id.in_(some)))
    return ids


def _unused_inline(db: Connection, ids: Collection[str]) -> set[str]:
    return _among(db, select(datasets.c.id).where(_UNUSED_INLINE), datasets.c.id, ids)


def _among(db: Connection, query: Select[Any], column: Column[Any], ids: Collection[str]) -> set[str]:
    return {value for some in _slices(ids) for value in db.scalars(query.where(column.in_(some)))}


def _slices(ids: Collection[str]) -> list[list[str]]:
    ordered = sorted(ids)
    return [ordered[start : start + _AT_ONCE] for start in range(0, len(ordered), _AT_ONCE)]
