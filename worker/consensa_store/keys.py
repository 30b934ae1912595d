"""API keys. A key is 256 random bits, so a plain SHA-256 of it is safe to store."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Connection, bindparam, func, select

from consensa.errors import Forbidden, NotFound
from consensa.ids import new_id
from consensa.sessions import Scope
from consensa_store.database import UpdateReturning, now
from consensa_store.tables import api_keys

DEFAULT_PROJECT = "default"

_CALLER = select(*api_keys.c["project", "id", "scope"]).filter_by(digest=bindparam("digest"), revoked_at=None)


@dataclass(frozen=True)
class Caller:
    """Whose request it is, and what they may do."""

    project: str
    key: str | None = None
    """The key's id. None on a server that needs no key."""
    scope: Scope = "full"

    @property
    def only_kind(self) -> str | None:
        """The one kind of job that the caller may submit and see, if there is such a limit."""
        return "assign" if self.scope == "assign" else None

    def out_of_scope(self) -> Forbidden:
        return Forbidden("key_scope", f"This key is limited to `{self.scope}` jobs.")


@dataclass(frozen=True)
class Key:
    id: str
    project: str
    name: str
    scope: Scope
    created_at: datetime
    revoked: bool


def create(db: Connection, project: str, name: str = "", scope: Scope = "full") -> tuple[str, str]:
    """The new key's id, and its secret, which cannot be had again."""
    id, secret = new_id("key"), f"csa_{secrets.token_urlsafe(32)}"
    row = {"id": id, "project": project, "name": name, "scope": scope, "digest": digest(secret)}
    db.execute(api_keys.insert().values(created_at=now()), row)
    return id, secret


def holder_of(db: Connection, secret: str) -> Caller | None:
    """None if the key is unknown or revoked."""
    row = db.execute(_CALLER, {"digest": digest(secret)}).first()
    return None if row is None else Caller(*row)


def every(db: Connection) -> list[Key]:
    return [
        Key(row.id, row.project, row.name, row.scope, datetime.fromtimestamp(row.created_at, UTC), bool(row.revoked_at))
        for row in db.execute(select(api_keys).order_by(api_keys.c.created_at))
    ]


def revoke(db: Connection, key: str) -> str:
    """`key` is its id, or the secret itself, which is all that the finder of a leaked one has. Returns the id."""
    named = api_keys.update().where((api_keys.c.id == key) | (api_keys.c.digest == digest(key)))
    revoked = named.values(revoked_at=func.coalesce(api_keys.c.revoked_at, now()))
    if (row := UpdateReturning(revoked, api_keys.c.id).first(db)) is None:
        raise NotFound("key_not_found", "There is no such key; `consensa keys list` shows the ids.")
    return str(row.id)


def digest(secret: str) -> str:
    """What is stored in place of a secret."""
    return hashlib.sha256(secret.encode()).hexdigest()
