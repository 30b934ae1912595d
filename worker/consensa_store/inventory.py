"""What is stored and how much room it takes, for the operator."""

from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Connection, Table, func, select

from consensa.errors import NotFound
from consensa_store.tables import batches, chunks, datasets, files, jobs


@dataclass(frozen=True)
class Entry:
    """A kept file, a dataset or a job."""

    id: str
    project: str
    created_at: datetime
    size: int
    """In bytes. Data that several datasets share is counted with the oldest."""
    about: str


def entries(db: Connection, project: str | None = None) -> list[Entry]:
    """Oldest first, of one project or of all."""
    by_owner = select(chunks.c.owner, func.sum(func.length(chunks.c.data))).group_by(chunks.c.owner)
    sizes = dict(db.execute(by_owner).all())
    kind_and_state = jobs.c.kind + ", " + jobs.c.state
    queries = {
        files: select(*files.c["id", "project", "created_at"], files.c.id.label("owner"), files.c.filename),
        datasets: select(*datasets.c["id", "project", "created_at", "data_owner", "filename"]),
        jobs: select(*jobs.c["id", "project", "created_at"], jobs.c.id.label("owner"), kind_and_state),
    }
    listed = []
    for table, query in queries.items():
        chosen = query.where(table.c.project == project) if project else query
        for id, its_project, created_at, owner, about in db.execute(chosen.order_by(table.c.created_at)):
            listed.append(Entry(id, its_project, datetime.fromtimestamp(created_at, UTC), sizes.pop(owner, 0), about))
    return sorted(listed, key=lambda entry: entry.created_at)


def total_size(db: Connection) -> int:
    return int(db.scalar(select(func.sum(func.length(chunks.c.data)))) or 0)


def locate(db: Connection, id: str) -> tuple[Table, str]:
    """The table and the project of a kept file, dataset, job or batch."""
    for table in (files, datasets, jobs, batches):
        if project := db.scalar(select(table.c.project).filter_by(id=id)):
            return table, project
    raise NotFound("not_found", f"Nothing stored has the id {id!r}; `consensa data list` shows the ids.")
