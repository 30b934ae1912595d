"""What datasets, jobs and batches have in common: an owner, labels, an idempotency key and a place in a list."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import ColumnElement, Connection, Insert, Row, Select, Table, bindparam, select, tuple_

from consensa.errors import InvalidInput, NotFound
from consensa.paging import Page
from consensa.tagging import Label, Labels
from consensa_store import tables, word_search
from consensa_store.database import now

T = TypeVar("T")

NOUNS = {
    "files": "file",
    "datasets": "dataset",
    "jobs": "job",
    "batches": "batch",
    "models": "model",
    "recipes": "recipe",
}


@dataclass(frozen=True)
class Once:
    """An idempotency key, and a hash of the request that it came with."""

    key: str
    fingerprint: str


def once(key: str, *request: Any) -> Once | None:
    """Requests are the same if their JSON is, whatever its spacing or the order of its fields."""
    return Once(key, hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()) if key else None


class Paging(BaseModel):
    model_config = ConfigDict(extra="forbid")

    limit: int = Field(100, ge=1, le=1000)
    cursor: str | None = Field(
        None, pattern=r"^[0-9]{1,12}\.[0-9]{1,12}_[a-z0-9_]{1,64}$", description="The last page's `next_cursor`."
    )
    created_after: datetime | None = Field(None, description="From this date or time on; UTC unless it names a zone.")
    created_before: datetime | None = Field(None, description="Up to this date or time, which is left out.")


class Search(Paging):
    q: str | None = Field(
        None,
        max_length=255,
        pattern=r"^[^\x00]*$",
        description="A few words. Each must be part of its names or labels, or the start of its id.",
    )
    external_id: Label | None = None
    tag: list[Label] = Field([], max_length=32, description="Repeat it for what has all of the tags.")


def new_row(id: str, project: str, labels: Labels, once: Once | None = None) -> dict[str, Any]:
    return {
        "id": id,
        "project": project,
        "external_id": labels.external_id,
        "tags": list(dict.fromkeys(labels.tags)),
        "idempotency_key": once and once.key,
        "fingerprint": once and once.fingerprint,
    }


@cache
def _insertion(table: Table) -> Insert:
    return table.insert().values(created_at=now())


def insert(db: Connection, table: Table, rows: Sequence[dict[str, Any]]) -> None:
    db.execute(_insertion(table), rows)
    if tags := [{"owner": row["id"], "tag": tag} for row in rows for tag in row["tags"]]:
        db.execute(tables.tags.insert(), tags)


@cache
def _by(table: Table, column: str) -> Select[Any]:
    return select(table).where(table.c.project == bindparam("project"), table.c[column] == bindparam("value"))


def find(db: Connection, table: Table, project: str, id: str) -> Row[Any]:
    """Another project's row is as absent as one that never was."""
    row = db.execute(_by(table, "id"), {"project": project, "value": id}).first() if id.isprintable() else None
    if row is None:
        noun = NOUNS[table.name]
        raise NotFound(f"{noun}_not_found", f"There is no {noun} {id[:100]!r}.")
    return row


def with_key(db: Connection, table: Table, project: str, key: str) -> Row[Any] | None:
    return db.execute(_by(table, "idempotency_key"), {"project": project, "value": key}).first()


def earlier(db: Connection, table: Table, project: str, once: Once | None) -> str | None:
    """The id of what the same request has already created."""
    if once is None:
        return None
    row = with_key(db, table, project, once.key)
    if row and row.fingerprint != once.fingerprint:
        raise InvalidInput("idempotency_key_reused", f"This Idempotency-Key came with another request, for {row.id}.")
    return row.id if row else None


def page(
    db: Connection,
    table: Table,
    project: str,
    asked: Paging,
    shown: Callable[[Row[Any]], T],
    *only: ColumnElement[bool],
) -> Page[T]:
    """Newest first. Each further field of `asked` that is set gives the values of the column of its name."""
    query = select(table).where(table.c.project == project, *only)
    for name, value in asked:
        if value and name in table.c:
            query = query.where(table.c[name].in_(value if isinstance(value, list) else [value]))
    if isinstance(asked, Search):
        for tag in asked.tag:
            query = query.where(table.c.id.in_(select(tables.tags.c.owner).filter_by(tag=tag)))
        for word in word_search.words_of(asked.q or ""):
            query = query.where(word_search.matching(table, project, word))
    if asked.created_after:
        query = query.where(table.c.created_at >= _unix_seconds(asked.created_after))
    if asked.created_before:
        query = query.where(table.c.created_at < _unix_seconds(asked.created_before))
    if asked.cursor:
        time, _, id = asked.cursor.partition("_")
        query = query.where(tuple_(table.c.created_at, table.c.id) < (float(time), id))
    rows = db.execute(query.order_by(table.c.created_at.desc(), table.c.id.desc()).limit(asked.limit + 1)).all()
    cursor = f"{rows[-2].created_at!r}_{rows[-2].id}" if len(rows) > asked.limit else None
    return Page(items=[shown(row) for row in rows[: asked.limit]], next_cursor=cursor)


def _unix_seconds(time: datetime) -> float:
    """Half a microsecond early, since a stored time is shown rounded to microseconds."""
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp() - 5e-7
