"""The settings and the database, as a command's flags choose them."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from consensa.errors import Unavailable
from consensa_store.settings import Settings

if TYPE_CHECKING:
    from sqlalchemy import Engine


def settings_of(arguments: Namespace) -> Settings:
    return Settings(data_dir=arguments.data_dir) if arguments.data_dir else Settings()


@contextmanager
def opened_database(settings: Settings) -> Iterator["Engine"]:
    """For a command that works on the database itself. Outside production it is migrated first, as by a server."""
    from consensa_migrations import upgrade
    from consensa_store.database import connect

    with plain_errors():
        engine = connect(settings)
        if not settings.production:
            upgrade(engine)
        yield engine
        engine.dispose()


@contextmanager
def plain_errors() -> Iterator[None]:
    """What the database refuses becomes one line."""
    from sqlalchemy.exc import DBAPIError

    try:
        yield
    except DBAPIError as error:
        raise Unavailable("database_unavailable", f"The database refused: {error.orig}") from error
