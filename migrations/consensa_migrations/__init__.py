"""The Alembic migrations, which alone create and change the schema."""

from pathlib import Path

from sqlalchemy import Connection, Engine, inspect, text

from consensa.errors import InvalidInput, Unavailable

_FOLDER = Path(__file__).parent
_LOCK = {
    "postgresql": "SELECT pg_advisory_xact_lock(hashtext('consensa migrations'))",
    "sqlite": "BEGIN IMMEDIATE",
}


def newest() -> str:
    """Revisions are numbered, and each file's name starts with its number."""
    return max(path.name.partition("_")[0] for path in _FOLDER.glob("versions/[0-9]*.py"))


def current(db: Connection) -> str | None:
    migrated = inspect(db).has_table("alembic_version")
    return db.scalar(text("SELECT version_num FROM alembic_version")) if migrated else None


def is_current(engine: Engine) -> bool:
    """Whether the schema is this version's. One that a later version made is refused."""
    with engine.connect() as db:
        revision = current(db)
    if revision is not None and revision > newest():
        raise Unavailable("schema_too_new", "A later version of Consensa has changed this database. Upgrade Consensa.")
    return revision == newest()


def upgrade(engine: Engine, revision: str = "head") -> None:
    """Bring the schema up to a revision, in one transaction. Callers that start at once take turns."""
    if is_current(engine):
        return
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    with engine.begin() as connection:
        connection.exec_driver_sql(_LOCK[engine.dialect.name])
        if engine.dialect.name == "postgresql" and current(connection) is None:
            _check_encoding(connection)
        config.attributes["connection"] = connection
        command.upgrade(config, revision)


def _check_encoding(db: Connection) -> None:
    """Refuse a new database that cannot hold every character. SQL_ASCII stores whatever bytes it is given."""
    encoding = db.scalar(text("SHOW server_encoding"))
    if encoding not in ("UTF8", "SQL_ASCII"):
        raise InvalidInput(
            "database_encoding",
            f"The database's encoding is {encoding}, which cannot hold names such as TNFα. Create one with "
            "`createdb --encoding UTF8 --locale C --template template0 NAME`.",
        )
