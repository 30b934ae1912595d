"""Stored datasets."""

from dataclasses import dataclass, field
from typing import Any, BinaryIO

from sqlalchemy import Connection, Engine, Row, select
from sqlalchemy.exc import IntegrityError

from consensa.datasets import Contents, DatasetType
from consensa.ids import new_id
from consensa.tagging import LabelledDataset, Labels, Page
from consensa_store import blobs, resources
from consensa_store.database import now
from consensa_store.resources import Once, Search
from consensa_store.tables import chunks, datasets, uploads


@dataclass(frozen=True)
class Filing:
    """Whose a new dataset is, and how it came."""

    project: str
    labels: Labels = field(default_factory=Labels)
    once: Once | None = None
    inline: bool = False


class DatasetSearch(Search):
    type: DatasetType | None = None


def record(db: Connection, id: str, filing: Filing, filename: str, sha256: str, contents: Contents) -> None:
    """Add the row for a dataset whose data is stored."""
    row = resources.new_row(id, filing.project, filing.labels, filing.once)
    row |= {"filename": filename, "sha256": sha256, "inline": filing.inline}
    resources.insert(db, datasets, [row | {"type": contents.type, "contents": contents.model_dump()}])


def store(
    engine: Engine, filing: Filing, filename: str, sha256: str, contents: Contents, data: BinaryIO
) -> LabelledDataset:
    """Commit chunk by chunk, so that no other writer waits for a large table. The dataset appears at the end."""
    id = new_id("ds")
    with engine.connect() as db:
        db.execute(uploads.insert().values(id=id, created_at=now()))
        for row in blobs.rows(id, blobs.DATA, data):
            if row["position"]:
                db.commit()
            db.execute(chunks.insert(), row)
        try:
            record(db, id, filing, filename, sha256, contents)
        except IntegrityError:
            db.rollback()
            db.execute(chunks.delete().filter_by(owner=id))
            if (first := resources.earlier(db, datasets, filing.project, filing.once)) is None:
                raise
            stored = get(db, filing.project, first)
        else:
            stored = get(db, filing.project, id)
        db.execute(uploads.delete().filter_by(id=id))
        db.commit()
    return stored


def drop_abandoned(db: Connection, seconds: float) -> None:
    """Delete the chunks of uploads that began this long ago and never ended."""
    for id in db.scalars(select(uploads.c.id).where(uploads.c.created_at < now() - seconds)).all():
        db.execute(chunks.delete().filter_by(owner=id))
        db.execute(uploads.delete().filter_by(id=id))


def get(db: Connection, project: str, id: str) -> LabelledDataset:
    return _dataset(resources.find(db, datasets, project, id))


def page(db: Connection, project: str, search: DatasetSearch) -> Page[LabelledDataset]:
    return resources.page(db, datasets, project, search, _dataset)


def _dataset(row: Row[Any]) -> LabelledDataset:
    return LabelledDataset.model_validate({**row._mapping, **row.contents})
