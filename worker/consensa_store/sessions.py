"""The sessions of browsers. Each stands for one key, and ends with it. As of a key, only a hash is stored."""

import secrets

from sqlalchemy import Connection, bindparam, select

from consensa_store.database import now
from consensa_store.keys import Caller, digest
from consensa_store.tables import api_keys, sessions

LIFETIME = 30 * 86_400
"""In seconds."""

_CALLER = (
    select(*api_keys.c["project", "id", "scope"])
    .join(sessions, sessions.c.key_id == api_keys.c.id)
    .where(sessions.c.digest == bindparam("digest"), sessions.c.expires_at > now(), api_keys.c.revoked_at.is_(None))
)


def begin(db: Connection, key_id: str) -> str:
    """The new session's token, which cannot be had again. Sessions that have expired are dropped on the way."""
    db.execute(sessions.delete().where(sessions.c.expires_at < now()))
    token = secrets.token_urlsafe(32)
    db.execute(sessions.insert().values(digest=digest(token), key_id=key_id, expires_at=now() + LIFETIME))
    return token


def holder_of(db: Connection, token: str) -> Caller | None:
    """None if the session is unknown or has ended, or its key is revoked."""
    row = db.execute(_CALLER, {"digest": digest(token)}).first()
    return None if row is None else Caller(*row)


def end(db: Connection, token: str) -> None:
    db.execute(sessions.delete().filter_by(digest=digest(token)))
