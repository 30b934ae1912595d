"""`consensa data`: list, prune, delete and back up what is stored."""

from argparse import Namespace
from pathlib import Path

from sqlalchemy import Engine

from consensa.errors import InvalidInput
from consensa_service import upkeep
from consensa_service.commands.storage import opened_database, settings_of
from consensa_store import deletion, inventory, retention, sqlite
from consensa_store.database import connect
from consensa_store.settings import Settings


def main(arguments: Namespace) -> None:
    settings = settings_of(arguments)
    if arguments.action == "backup":
        _back_up(settings, arguments.file)
        return
    with opened_database(settings) as engine:
        {"list": _list, "prune": _prune, "delete": _delete}[arguments.action](engine, arguments)


def _list(engine: Engine, arguments: Namespace) -> None:
    with engine.connect() as db:
        entries = inventory.entries(db, arguments.project)
    for entry in entries:
        print(entry.id, entry.project, f"{entry.created_at:%Y-%m-%d}", _megabytes(entry.size), entry.about, sep="\t")
    print(f"{_megabytes(sum(entry.size for entry in entries))} in all.")


def _prune(engine: Engine, arguments: Namespace) -> None:
    if not arguments.older_than >= 0:
        raise InvalidInput("invalid_parameter", "`--older-than` takes a number of days, from 0.")
    before = _stored_bytes(engine)
    upkeep.drop_leftovers(engine)
    count = retention.expire(engine, arguments.older_than * upkeep.DAY, arguments.project)
    freed = max(before - _stored_bytes(engine), 0)
    print(f"Deleted {count:,} of the files, datasets, jobs and batches, and freed {_megabytes(freed)}.")


def _delete(engine: Engine, arguments: Namespace) -> None:
    for id in arguments.ids:
        with engine.connect() as db:
            table, project = inventory.locate(db, id)
        deletion.delete(engine, table, project, id, arguments.cascade)
        print(f"Deleted {id}.")


def _back_up(settings: Settings, target: Path) -> None:
    """The database is not migrated first, since a backup is what one makes before an upgrade."""
    if settings.database_url:
        raise InvalidInput("invalid_parameter", "The data is in Postgres, so back it up with pg_dump.")
    if not (settings.data_dir / sqlite.FILE).exists():
        raise InvalidInput("invalid_parameter", f"{settings.data_dir} holds no database. Name it with `--data-dir`.")
    sqlite.back_up(connect(settings), target)
    print(f"Wrote {target}. It holds secrets, so only you can read it.")


def _stored_bytes(engine: Engine) -> int:
    with engine.connect() as db:
        return inventory.total_size(db)


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.2f} MB"
