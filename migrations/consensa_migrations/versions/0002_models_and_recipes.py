"""Named models and recipes, the scopes of keys, and each job's key, recipe and count of warnings."""

from typing import Any

import pydantic_core
from alembic import op
from sqlalchemy import JSON, Column, Double, Index, Integer, String, text

revision = "0002"
down_revision = "0001"

_STARTS_OF_RESULTS = text(
    "SELECT owner, substr(data, 1, 16384) FROM chunks "
    "WHERE name = 'result' AND position = 0 AND owner > :after ORDER BY owner LIMIT 500"
)
"""A result's JSON begins with its summary and its warnings."""


def upgrade() -> None:
    op.add_column("api_keys", Column("scope", String, nullable=False, server_default="full"))
    op.add_column("jobs", Column("submitted_by", String))
    op.add_column("jobs", Column("recipe", String))
    op.add_column("jobs", Column("n_warnings", Integer, nullable=False, server_default="0"))
    op.add_column("batches", Column("with_warnings", Integer, nullable=False, server_default="0"))
    _versioned(
        "models",
        Column("job", String, nullable=False),
        Column("dataset", String, nullable=False),
        Column("k", Integer),
        Column("contents", JSON, nullable=False),
        Index("models_by_job", "job"),
        Index("models_by_dataset", "dataset"),
    )
    _versioned(
        "recipes",
        Column("kind", String, nullable=False),
        Column("parameters", JSON, nullable=False),
        Column("reading", JSON, nullable=False),
    )
    _count_warnings()


def _versioned(name: str, *columns: Any) -> None:
    op.create_table(
        name,
        Column("id", String, primary_key=True),
        Column("project", String, nullable=False),
        Column("external_id", String),
        Column("tags", JSON, nullable=False),
        Column("idempotency_key", String),
        Column("fingerprint", String),
        Column("created_at", Double, nullable=False),
        Column("name", String, nullable=False),
        Column("version", Integer, nullable=False),
        Column("description", String),
        Column("submitted_by", String),
        Column("deleted_at", Double),
        *columns,
        Index(f"{name}_by_project", "project", "created_at", "id"),
        Index(f"{name}_by_external_id", "project", "external_id"),
        Index(f"{name}_by_idempotency_key", "project", "idempotency_key", unique=True),
        Index(f"{name}_by_name", "project", "name", "version", unique=True),
    )


def _count_warnings() -> None:
    db, after = op.get_bind(), ""
    while rows := db.execute(_STARTS_OF_RESULTS, {"after": after}).all():
        counts = [{"job": job, "count": _warnings_in(bytes(start))} for job, start in rows]
        if warned := [entry for entry in counts if entry["count"]]:
            db.execute(text("UPDATE jobs SET n_warnings = :count WHERE id = :job"), warned)
        after = rows[-1][0]
    op.execute(
        "UPDATE batches SET with_warnings = "
        "(SELECT count(*) FROM jobs WHERE jobs.batch = batches.id AND jobs.n_warnings > 0)"
    )


def _warnings_in(start: bytes) -> int:
    return len(pydantic_core.from_json(start.decode(errors="ignore"), allow_partial=True).get("warnings", []))
