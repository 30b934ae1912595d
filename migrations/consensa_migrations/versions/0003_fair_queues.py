"""Fair turns for tasks, chores, receivers of callbacks, datasets that share their data, and orphaned chunks."""

import re

from alembic import op
from sqlalchemy import JSON, Column, Double, Integer, String, text

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _tasks()
    _chores()
    _callbacks()
    _datasets()
    for table in ("datasets", "jobs", "batches"):
        _unquote_keys(table)


def _tasks() -> None:
    """A rank was 0 or 1 for a single job, 2 + its position for a batch's, and the largest integer for a spare task."""
    op.add_column("tasks", Column("project", String, nullable=False, server_default=""))
    op.add_column("tasks", Column("turn", Double, nullable=False, server_default="0"))
    op.add_column("tasks", Column("lane", String))
    op.add_column("tasks", Column("host", String))
    op.execute(
        "UPDATE tasks SET project = (SELECT project FROM jobs WHERE jobs.id = tasks.job_id), "
        "turn = CASE WHEN rank = 2147483647 THEN 1e15 ELSE 0.1 * rank END, "
        "rank = CASE WHEN rank = 2147483647 THEN 3 WHEN rank > 2 THEN 2 ELSE rank END"
    )
    op.drop_index("tasks_in_order", "tasks")
    op.drop_index("tasks_by_lane", "tasks")
    op.create_index("tasks_in_turn", "tasks", ["project", "turn", "id"])
    op.create_index("tasks_by_rank", "tasks", ["project", "quick", "rank", "turn", "id"])
    op.create_index("tasks_by_lane", "tasks", ["lane", "project"])
    op.create_table(
        "shares",
        Column("project", String, primary_key=True),
        Column("used_small", Double, nullable=False),
        Column("used_any", Double, nullable=False),
    )
    op.execute("INSERT INTO shares SELECT DISTINCT project, 0, 0 FROM tasks")


def _chores() -> None:
    op.create_table(
        "chores",
        Column("id", String, primary_key=True),
        Column("project", String, nullable=False),
        Column("subject", String, unique=True),
        Column("call", JSON, nullable=False),
        Column("turn", Integer, nullable=False),
        Column("attempt", Integer, nullable=False),
        Column("lease_ends_at", Double, nullable=False),
        Column("wanted_until", Double, nullable=False),
        Column("outcome", JSON(none_as_null=True)),
        Column("created_at", Double, nullable=False),
    )


def _callbacks() -> None:
    op.add_column("callbacks", Column("receiver", String, nullable=False, server_default=""))
    db = op.get_bind()
    for id, url in db.execute(text("SELECT id, url FROM callbacks WHERE due_at IS NOT NULL")).all():
        receiver = "".join(re.findall(r"^https?://[^/?#]*", url))
        db.execute(text("UPDATE callbacks SET receiver = :receiver WHERE id = :id"), {"receiver": receiver, "id": id})
    op.create_index("callbacks_by_receiver", "callbacks", ["project", "receiver", "due_at"])


def _datasets() -> None:
    op.add_column("datasets", Column("data_owner", String, nullable=False, server_default=""))
    op.add_column("datasets", Column("reading_key", String))
    op.execute("UPDATE datasets SET data_owner = id")
    op.create_index("datasets_by_data_owner", "datasets", ["data_owner"])
    op.create_index("datasets_by_reading", "datasets", ["project", "reading_key", "sha256"])
    op.create_table("orphans", Column("id", String, primary_key=True), Column("touched_at", Double, nullable=False))
    op.execute("INSERT INTO orphans SELECT id, created_at FROM uploads")
    op.drop_table("uploads")


def _unquote_keys(table: str) -> None:
    """A quoted idempotency key is now the same as the bare one, and must still find what it created."""
    db = op.get_bind()
    quoted = db.execute(text(f"SELECT id, project, idempotency_key FROM {table} WHERE idempotency_key LIKE '\"%\"'"))
    unquote = text(
        f"UPDATE {table} SET idempotency_key = :key WHERE id = :id "
        f"AND NOT EXISTS (SELECT 1 FROM {table} WHERE project = :project AND idempotency_key = :key)"
    )
    for id, project, key in quoted.all():
        if inner := re.fullmatch(r'"((?:[^"\\]|\\["\\])+)"', key):
            db.execute(unquote, {"id": id, "project": project, "key": re.sub(r"\\(.)", r"\1", inner[1])})
