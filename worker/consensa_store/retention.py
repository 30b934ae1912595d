"""Deleting by age."""

from functools import partial

from sqlalchemy import Engine, exists, select, union

from consensa_store import deletion
from consensa_store.database import now
from consensa_store.steps import ROWS, in_steps
from consensa_store.tables import batches, callbacks, datasets, files, job_inputs, jobs


def expire(engine: Engine, seconds: float, only_project: str | None = None) -> int:
    """Delete what is older than this and not in use, and return how many things that was.

    A job's age counts from its end, or its batch's. What a remaining job has as an input stays, and so do the job and
    the dataset of a saved model, and the kept file of a remaining dataset.
    """
    cutoff, count = now() - seconds, 0
    in_recent_batch = exists().where(batches.c.id == jobs.c.batch, (batches.c.finished_at < cutoff).is_not(True))
    old = {
        jobs: (jobs.c.finished_at < cutoff) & ~in_recent_batch,
        batches: (batches.c.finished_at < cutoff) & ~exists().where(jobs.c.batch == batches.c.id),
        datasets: datasets.c.created_at < cutoff,
        files: (files.c.created_at < cutoff) & deletion.UNREAD_FILE,
    }
    with engine.connect() as db:
        projects = db.scalars(union(*(select(table.c.project).where(aged) for table, aged in old.items()))).all()
    for project in [only_project] if only_project else projects:
        for table, aged in old.items():
            unused = ~exists().where(job_inputs.c.input_id == table.c.id) & ~deletion.in_a_model(table)
            due = select(table.c.id).where(table.c.project == project, aged, unused).limit(ROWS)
            count += deletion.remove_in_steps(engine, project, partial(deletion.ids_of, due))
    settled = select(callbacks.c.id).where(callbacks.c.created_at < cutoff, callbacks.c.due_at.is_(None))
    if only_project:
        settled = settled.filter_by(project=only_project)

    def drop_callbacks() -> bool:
        with engine.begin() as db:
            some = settled.limit(10 * ROWS).correlate(None)
            return db.execute(callbacks.delete().where(callbacks.c.id.in_(some))).rowcount > 0

    in_steps(engine, drop_callbacks)
    return count
