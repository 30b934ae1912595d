"""Files that are kept as they were sent, and the sessions of browsers."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Column, Double, String

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "files",
        Column("id", String, primary_key=True),
        Column("project", String, nullable=False),
        Column("external_id", String),
        Column("tags", JSON, nullable=False),
        Column("idempotency_key", String),
        Column("fingerprint", String),
        Column("created_at", Double, nullable=False),
        Column("filename", String, nullable=False),
        Column("size", BigInteger, nullable=False),
        Column("sha256", String, nullable=False),
    )
    op.create_index("files_by_project", "files", ["project", "created_at", "id"])
    op.create_index("files_by_external_id", "files", ["project", "external_id"])
    op.create_index("files_by_idempotency_key", "files", ["project", "idempotency_key"], unique=True)
    op.add_column("datasets", Column("file", String))
    op.create_index("datasets_by_file", "datasets", ["file"])
    op.create_table(
        "sessions",
        Column("digest", String, primary_key=True),
        Column("key_id", String, nullable=False),
        Column("expires_at", Double, nullable=False),
    )
