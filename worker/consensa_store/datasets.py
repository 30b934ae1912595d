"""Stored datasets."""

from dataclasses import dataclass, field
from typing import Any, BinaryIO

from pydantic import Field
from sqlalchemy import Connection, Engine, Row, exists, select
from sqlalchemy.exc import IntegrityError

from consensa.datasets import Contents, DatasetType, LabelledDataset
from consensa.paging import Page
from consensa.schemas.clustering import may_be_transposed
from consensa.tagging import Labels
from consensa_store import blobs, orphans, resources, space
from consensa_store.database import in_project, reading
from consensa_store.resources import Once, Search
from consensa_store.tables import datasets


@dataclass(frozen=True)
class Filing:
    """Whose a new dataset is, and how it came."""

    project: str
    labels: Labels = field(default_factory=Labels)
    once: Once | None = None
    inline: bool = False
    file: str | None = None
    """The id of the kept file that it is read from."""


@dataclass(frozen=True)
class Origin:
    """The file that a dataset was read from."""

    filename: str
    sha256: str
    reading_key: str | None = None
    """A hash of all else that decides what is read: the file's size, the options and the release."""


class DatasetSearch(Search):
    type: list[DatasetType] = Field([], max_length=32, description="Repeat it for any of several.")


def record(db: Connection, id: str, filing: Filing, origin: Origin, contents: Contents, data_owner: str) -> None:
    """Add the row for a dataset whose data is stored under `data_owner`."""
    row = resources.new_row(id, filing.project, filing.labels, filing.once)
    row |= {"filename": origin.filename, "sha256": origin.sha256, "reading_key": origin.reading_key}
    row |= {"file": filing.file, "inline": filing.inline}
    row |= {"type": contents.type, "contents": contents.model_dump(), "data_owner": data_owner}
    resources.insert(db, datasets, [row])


def store(
    engine: Engine, id: str, filing: Filing, origin: Origin, contents: Contents, data: BinaryIO
) -> LabelledDataset:
    """The dataset appears once all its data is stored. After a failure, the caller purges the orphan `id`."""
    try:
        with engine.connect() as db:
            orphans.write(db, id, blobs.DATA, data)
            record(db, id, filing, origin, contents, data_owner=id)
            orphans.adopt(db, id)
            stored = get(db, filing.project, id)
            db.commit()
            return stored
    except IntegrityError as error:
        orphans.purge(engine, [id])
        return _twin(engine, filing, error)


def has_read_alike(db: Connection, project: str, reading_key: str) -> bool:
    """Whether the project has read a file of this size in this way, so that comparing hashes is worth the wait."""
    return bool(db.scalar(select(exists().where(datasets.c.project == project, datasets.c.reading_key == reading_key))))


def store_again(engine: Engine, id: str, filing: Filing, origin: Origin) -> LabelledDataset | None:
    """A new dataset on the data of an earlier one, if the project has read the same file in the same way."""
    same = select(datasets).filter_by(project=filing.project, reading_key=origin.reading_key, sha256=origin.sha256)
    try:
        with in_project(engine, filing.project) as db:
            if (earlier := db.execute(same.limit(1)).first()) is None:
                return None
            space.require(db, 0)
            record(db, id, filing, origin, Contents.model_validate(earlier.contents), earlier.data_owner)
            return get(db, filing.project, id)
    except IntegrityError as error:
        return _twin(engine, filing, error)


def _twin(engine: Engine, filing: Filing, error: IntegrityError) -> LabelledDataset:
    """The dataset of a request with the same idempotency key, which got in first."""
    with reading(engine) as db:
        if (first := resources.earlier(db, datasets, filing.project, filing.once)) is None:
            raise error
        return get(db, filing.project, first)


def get(db: Connection, project: str, id: str) -> LabelledDataset:
    return _dataset(resources.find(db, datasets, project, id))


def with_data_owner(db: Connection, project: str, id: str) -> tuple[LabelledDataset, str]:
    """The dataset, and the owner of the chunks that hold its data."""
    row = resources.find(db, datasets, project, id)
    return _dataset(row), row.data_owner


def page(db: Connection, project: str, search: DatasetSearch) -> Page[LabelledDataset]:
    return resources.page(db, datasets, project, search, _dataset)


def _dataset(row: Row[Any]) -> LabelledDataset:
    dataset = LabelledDataset.model_validate({**row._mapping, **row.contents})
    dataset.may_be_transposed = may_be_transposed(dataset)
    return dataset
