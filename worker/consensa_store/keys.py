"""API keys. A key is 256 random bits, so a plain SHA-256 of it is safe to store."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Connection, bindparam, func, select

from consensa.errors import NotFound
from consensa.ids import new_id
from consensa_store.database import now
from consensa_store.tables import api_keys

DEFAULT_PROJECT = "default"

_PROJECT = select(api_keys.c.project).filter_by(digest=bindparam("digest"), revoked_at=None)


@dataclass(frozen=True)
class Key:
    id: str
    project: str
    name: str
    created_at: datetime
    revoked: bool


def create(db: Connection, project: str, name: str = "") -> tuple[str, str]:
    """The new key's id, and its secret, which cannot be had again."""
    id, secret = new_id("key"), f"csa_{secrets.token_urlsafe(32)}"
    db.execute(api_keys.insert().values(id=id, project=project, name=name, digest=_digest(secret), created_at=now()))
    return id, secret


def project_of(db: Connection, secret: str) -> str | None:
    project: str | None = db.scalar(_PROJECT, {"digest": _digest(secret)})
    return project


def every(db: Connection) -> list[Key]:
    return [
        Key(row.id, row.project, row.name, datetime.fromtimestamp(row.created_at, UTC), bool(row.revoked_at))
        for row in db.execute(select(api_keys).order_by(api_keys.c.created_at))
    ]


def revoke(db: Connection, key: str) -> str:
    """`key` is its id, or the secret itself, which is all that the finder of a leaked one has. Returns the id."""
    named = api_keys.update().where((api_keys.c.id == key) | (api_keys.c.digest == _digest(key)))
    id = db.scalar(named.values(revoked_at=func.coalesce(api_keys.c.revoked_at, now())).returning(api_keys.c.id))
    if id is None:
        raise NotFound("key_not_found", "There is no such key; `consensa keys list` shows the ids.")
    return str(id)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
