"""The outbox of callbacks. A row is written in the transaction that ends its job, and sent afterwards."""

import base64
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Connection, Engine, func, select
from sqlalchemy.exc import IntegrityError

from consensa.batches import BatchBrief
from consensa.callbacks import Cancellation, Delivery, Event
from consensa.errors import InvalidInput
from consensa.ids import new_id
from consensa.jobs import JobBrief
from consensa.paging import Page
from consensa.tagging import Label
from consensa_store import resources
from consensa_store.database import UpdateReturning, now, reading
from consensa_store.steps import ROWS, in_steps
from consensa_store.tables import callbacks, jobs, signing_secrets

MOST_ATTEMPTS = 35
"""Pauses double from a second to an hour, so these span about a day."""
_LONGEST_PAUSE = 86_400
"""Whatever a receiver asks for."""


@dataclass(frozen=True)
class Receiver:
    """One project's callbacks to one scheme, host and port. They wait for one another, and for no others."""

    project: str
    address: str


@dataclass(frozen=True)
class Attempt:
    """A callback that is about to be sent."""

    id: str
    project: str
    url: str
    body: str
    number: int


@dataclass(frozen=True)
class Failure:
    """Why an attempt failed, and what the receiver asked for."""

    error: str
    retry_after: float = 0
    gone: bool = False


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
    row["receiver"] = "".join(re.findall(r"^https?://[^/?#]*", url))
    db.execute(callbacks.insert().values(state="pending", attempts=0, due_at=now(), created_at=now()), row)


def receivers_due(engine: Engine) -> list[Receiver]:
    """Those with a callback to send now, the one that has waited longest first."""
    receiver = callbacks.c["project", "receiver"]
    due = select(*receiver).where(callbacks.c.due_at <= now()).group_by(*receiver)
    with reading(engine) as db:
        return [Receiver(*row) for row in db.execute(due.order_by(func.min(callbacks.c.due_at)))]


def take(engine: Engine, receiver: Receiver, lease: float) -> Attempt | None:
    """The receiver's callback that is due longest. If its sender dies, it falls due again after `lease` seconds."""
    due = select(callbacks.c.id).filter_by(project=receiver.project, receiver=receiver.address)
    due = due.where(callbacks.c.due_at <= now()).order_by(callbacks.c.due_at).limit(1)
    taken = (
        callbacks.update()
        .where(callbacks.c.id == due.with_for_update(skip_locked=True).correlate(None).scalar_subquery())
        .values(due_at=now() + lease, attempts=callbacks.c.attempts + 1)
    )
    with engine.begin() as db:
        row = UpdateReturning(taken, *callbacks.c["id", "project", "url", "body", "attempts"]).first(db)
    return None if row is None else Attempt(*row)


def settle(engine: Engine, attempt: Attempt, failure: Failure | None) -> None:
    """Record how an attempt went. A pause that the receiver asks for holds for all that waits for the same URL."""
    this = callbacks.update().filter_by(id=attempt.id, attempts=attempt.number, state="pending")
    with engine.begin() as db:
        if failure is None:
            db.execute(this.values(state="delivered", due_at=None, last_error=None))
            return
        if failure.gone or attempt.number >= MOST_ATTEMPTS:
            db.execute(this.values(state="abandoned", due_at=None, last_error=failure.error))
            return
        asked = min(failure.retry_after, _LONGEST_PAUSE)
        pause = max(min(2 ** (attempt.number - 1), 3600), asked)
        db.execute(this.values(due_at=now() + pause, last_error=failure.error))
        if asked > 0:
            sooner = select(callbacks.c.id).filter_by(project=attempt.project, url=attempt.url)
            sooner = sooner.where(callbacks.c.due_at < now() + asked).with_for_update(skip_locked=True)
            db.execute(
                callbacks.update().where(callbacks.c.id.in_(sooner.correlate(None))).values(due_at=now() + asked)
            )


def cancel(engine: Engine, project: str, which: Cancellation) -> int:
    """Stop sending the pending callbacks that match, and return how many those were."""
    pending = select(callbacks.c.id).filter_by(
        project=project, **which.model_dump(exclude={"about"}, exclude_none=True)
    )
    pending = pending.where(callbacks.c.due_at.is_not(None)).limit(10 * ROWS)
    if which.about:
        members = select(jobs.c.id).filter_by(batch=which.about)
        pending = pending.where((callbacks.c.about == which.about) | callbacks.c.about.in_(members))
    chosen = callbacks.update().where(callbacks.c.id.in_(pending.correlate(None)), callbacks.c.state == "pending")
    counts = []

    def step() -> bool:
        with engine.begin() as db:
            counts.append(db.execute(chosen.values(state="cancelled", due_at=None)).rowcount)
        return counts[-1] > 0

    in_steps(engine, step)
    return sum(counts)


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
