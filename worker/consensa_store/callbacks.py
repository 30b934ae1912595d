"""The outbox of callbacks. A row is written in the transaction that ends its job, and sent afterwards."""

import base64
import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Connection, Engine, select
from sqlalchemy.exc import IntegrityError

from consensa.batches import BatchBrief
from consensa.callbacks import Delivery, Event
from consensa.errors import InvalidInput
from consensa.ids import new_id
from consensa.jobs import JobBrief
from consensa.tagging import Label, Page
from consensa_store import resources
from consensa_store.database import now
from consensa_store.tables import callbacks, signing_secrets

MOST_ATTEMPTS = 35
"""Pauses double from a second to an hour, so these span about a day."""


@dataclass(frozen=True)
class Letter:
    id: str
    project: str
    url: str
    body: str
    attempts: int


class DeliverySearch(resources.Paging):
    about: Label | None = None
    state: Label | None = None


def check_url(url: str | None, allowed: list[str]) -> None:
    """Refuse an address off the allow-list. It is parsed by the library that will send to it."""
    if url is None:
        return
    import httpx  # A job's subprocess has no other use for it.

    try:
        parsed = httpx.URL(url)
        host = f"[{parsed.host}]" if ":" in parsed.host else parsed.host
    except (httpx.InvalidURL, ValueError) as error:
        raise InvalidInput("invalid_parameter", f"`callback_url` is not an address: {error}.") from error
    port = parsed.port if parsed.port is not None else {"http": 80, "https": 443}.get(parsed.scheme)
    if host not in allowed and f"{host}:{port}" not in allowed:
        raise InvalidInput(
            "callback_host_not_allowed",
            f"`callback_url` names {host!r}, which is not on the operator's allow-list (CONSENSA_CALLBACK_HOSTS).",
        )


def write(db: Connection, project: str, url: str, about: JobBrief | BatchBrief) -> None:
    type = f"{'job' if isinstance(about, JobBrief) else 'batch'}.{about.state}"
    body = Event(type=type, timestamp=datetime.now(UTC), data=about).model_dump_json()
    row = {"id": new_id("msg"), "project": project, "about": about.id, "url": url, "body": body}
    db.execute(callbacks.insert().values(state="pending", attempts=0, due_at=now(), created_at=now()), row)


def take(engine: Engine, lease: float) -> Letter | None:
    """The callback that is due longest. If its sender dies, it falls due again after `lease` seconds."""
    due = select(callbacks.c.id).where(callbacks.c.due_at <= now()).order_by(callbacks.c.due_at).limit(1)
    with engine.begin() as db:
        if db.scalar(due) is None:
            return None
        taken = (
            callbacks.update()
            .where(callbacks.c.id == due.with_for_update(skip_locked=True).correlate(None).scalar_subquery())
            .values(due_at=now() + lease, attempts=callbacks.c.attempts + 1)
        )
        row = db.execute(taken.returning(*callbacks.c["id", "project", "url", "body", "attempts"])).first()
    return None if row is None else Letter(*row)


def settle(db: Connection, letter: Letter, error: str | None) -> None:
    state = "delivered" if error is None else "pending" if letter.attempts < MOST_ATTEMPTS else "abandoned"
    due_at = now() + min(2 ** (letter.attempts - 1), 3600) if state == "pending" else None
    mine = callbacks.update().filter_by(id=letter.id, attempts=letter.attempts)
    db.execute(mine.values(state=state, due_at=due_at, last_error=error))


def page(db: Connection, project: str, search: DeliverySearch) -> Page[Delivery]:
    return resources.page(db, callbacks, project, search, lambda row: Delivery.model_validate(row._asdict()))


def signing_secret(engine: Engine, project: str, renew: bool = False) -> str:
    """The project's own, made on first use."""
    fresh = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    stored = select(signing_secrets.c.secret).filter_by(project=project)
    with suppress(IntegrityError), engine.begin() as db:
        if db.scalar(stored) is None:
            db.execute(signing_secrets.insert().values(project=project, secret=fresh))
        elif renew:
            db.execute(signing_secrets.update().filter_by(project=project).values(secret=fresh))
    with engine.connect() as db:
        return str(db.scalar(stored))
