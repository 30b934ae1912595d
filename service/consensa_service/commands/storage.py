"""The settings and the database, as a command's flags choose them."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from consensa.errors import Unavailable
from consensa_store.settings import Settings


def settings_of(arguments: Namespace) -> Settings:
    return Settings(data_dir=arguments.data_dir) if arguments.data_dir else Settings()


@contextmanager
def plain_errors() -> Iterator[None]:
    """What the database refuses becomes one line."""
    from sqlalchemy.exc import DBAPIError

    try:
        yield
    except DBAPIError as error:
        raise Unavailable("database_unavailable", f"The database refused: {error.orig}") from error
