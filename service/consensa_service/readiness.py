"""Whether the database and the broker can be used."""

from contextlib import suppress

from sqlalchemy import Engine

from consensa.errors import database_down
from consensa_migrations import is_current
from consensa_store.database import OUTAGES, schema_outdated
from consensa_store.settings import Settings
from consensa_worker import broker


def check_at_start(engine: Engine) -> None:
    """Refuse to start on another version's schema. A database that is down is waited for."""
    with suppress(*OUTAGES):
        _check_schema(engine)


def _check_schema(engine: Engine) -> None:
    if not is_current(engine):
        raise schema_outdated()


def check(settings: Settings, engine: Engine) -> None:
    try:
        _check_schema(engine)
    except OUTAGES as error:
        raise database_down() from error
    if settings.broker_url:
        broker.queue_lengths(settings)
