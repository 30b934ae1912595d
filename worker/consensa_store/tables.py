"""The schema as the code sees it. Migrations create it; times are Unix seconds on the database's clock."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
)

metadata = MetaData()

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", String, primary_key=True),
    Column("project", String, nullable=False),
    Column("name", String, nullable=False),
    Column("digest", String, nullable=False, unique=True),
    Column("created_at", Double, nullable=False),
    Column("revoked_at", Double),
    Column("scope", String, nullable=False, server_default="full"),
)

sessions = Table(
    "sessions",
    metadata,
    Column("digest", String, primary_key=True, doc="A hash of the cookie's token."),
    Column("key_id", String, nullable=False),
    Column("expires_at", Double, nullable=False),
)

signing_secrets = Table(
    "signing_secrets",
    metadata,
    Column("project", String, primary_key=True),
    Column("secret", String, nullable=False),
)


def _resource(name: str, *columns: Any) -> Table:
    """Something that a project creates, labels, lists and deletes."""
    return Table(
        name,
        metadata,
        Column("id", String, primary_key=True),
        Column("project", String, nullable=False),
        Column("external_id", String),
        Column("tags", JSON, nullable=False),
        Column("idempotency_key", String),
        Column("fingerprint", String, doc="A hash of the request that came with the idempotency key."),
        Column("created_at", Double, nullable=False),
        *columns,
        Index(f"{name}_by_project", "project", "created_at", "id"),
        Index(f"{name}_by_external_id", "project", "external_id"),
        Index(f"{name}_by_idempotency_key", "project", "idempotency_key", unique=True),
    )


files = _resource(
    "files",
    Column("filename", String, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("sha256", String, nullable=False),
)

datasets = _resource(
    "datasets",
    Column("filename", String, nullable=False),
    Column("sha256", String, nullable=False),
    Column("type", String, nullable=False),
    Column("contents", JSON, nullable=False),
    Column("inline", Boolean, nullable=False, doc="It came inside a job, and goes with the last job that uses it."),
    Column("data_owner", String, nullable=False, server_default="", doc="Its id, or that of the same file's first."),
    Column("reading_key", String, doc="A hash of the file's size, the options and the release that read it."),
    Column("file", String, doc="The kept file that it was read from, which goes with the last such dataset."),
    Index("datasets_by_file", "file"),
    Index("datasets_by_data_owner", "data_owner"),
    Index("datasets_by_reading", "project", "reading_key", "sha256"),
)

batches = _resource(
    "batches",
    Column("callback_url", String),
    Column("retry_of", String),
    Column("unfinished", Integer, nullable=False),
    Column("finished_at", Double),
    Column("with_warnings", Integer, nullable=False, server_default="0"),
)

jobs = _resource(
    "jobs",
    Column("kind", String, nullable=False),
    Column("state", String, nullable=False),
    Column("progress", Double, nullable=False),
    Column("stage", String),
    Column("spec", JSON, nullable=False),
    Column("inputs", JSON, nullable=False, doc="The id, name and hash of each dataset, for the provenance."),
    Column("seconds", Double, nullable=False, doc="The work, as estimated at submission."),
    Column("error", JSON(none_as_null=True)),
    Column("callback_url", String),
    Column("batch", String),
    Column("position", Integer),
    Column("lost_attempts", Integer, nullable=False),
    Column("started_at", Double),
    Column("finished_at", Double),
    Column("submitted_by", String, doc="The id of the API key."),
    Column("recipe", String, doc="NAME@VERSION."),
    Column("n_warnings", Integer, nullable=False, server_default="0"),
    Index("jobs_by_batch", "batch", "position"),
    Index("jobs_by_state", "state", "project"),
)


def _versioned(name: str, *columns: Any) -> Table:
    """Something that is saved under a name, in versions that never change."""
    return _resource(
        name,
        Column("name", String, nullable=False),
        Column("version", Integer, nullable=False),
        Column("description", String),
        Column("submitted_by", String),
        Column("deleted_at", Double),
        *columns,
        Index(f"{name}_by_name", "project", "name", "version", unique=True),
    )


models = _versioned(
    "models",
    Column("job", String, nullable=False),
    Column("dataset", String, nullable=False),
    Column("k", Integer),
    Column("contents", JSON, nullable=False),
    Index("models_by_job", "job"),
    Index("models_by_dataset", "dataset"),
)

recipes = _versioned(
    "recipes",
    Column("kind", String, nullable=False),
    Column("parameters", JSON, nullable=False),
    Column("reading", JSON, nullable=False),
)

job_inputs = Table(
    "job_inputs",
    metadata,
    Column("job_id", ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("input_id", String, primary_key=True, doc="A dataset's id, or another job's."),
    Index("job_inputs_by_input", "input_id"),
)

tags = Table(
    "tags",
    metadata,
    Column("owner", String, primary_key=True, doc="The id of anything that has tags."),
    Column("tag", String, primary_key=True),
    Index("tags_by_tag", "tag"),
)

tasks = Table(
    "tasks",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("job_id", ForeignKey("jobs.id", ondelete="CASCADE"), nullable=False),
    Column("origin", String, doc="The `consensa run` that waits for it."),
    Column("project", String, nullable=False, server_default=""),
    Column("rank", Integer, nullable=False, doc="A small job, a long one, a batch's, or a spare for a split job."),
    Column("turn", Double, nullable=False, server_default="0", doc="In its project, the lowest is claimed first."),
    Column("quick", Boolean, nullable=False, doc="The slot kept for small jobs may take it."),
    Column("attempt", Integer, nullable=False, doc="The fence: each claim raises it."),
    Column("losses", Integer, nullable=False),
    Column("lane", String, doc="That of the slot that holds it."),
    Column("host", String, doc="The machine that holds it."),
    Column("pid", Integer, doc="The process that holds it."),
    Column("lease_ends_at", Double, doc="Null while it waits."),
    Index("tasks_by_job", "job_id"),
    Index("tasks_in_turn", "project", "turn", "id"),
    Index("tasks_by_rank", "project", "quick", "rank", "turn", "id"),
    Index("tasks_by_lane", "lane", "project"),
    sqlite_autoincrement=True,
)

shares = Table(
    "shares",
    metadata,
    Column("project", String, primary_key=True),
    Column("used_small", Double, nullable=False, doc="Seconds for which it has held the slots for small jobs."),
    Column("used_any", Double, nullable=False, doc="The same for the other slots."),
)

chores = Table(
    "chores",
    metadata,
    Column("id", String, primary_key=True),
    Column("project", String, nullable=False),
    Column("subject", String, unique=True, doc="The file that an unfinished chore makes, so that it is made once."),
    Column("call", JSON, nullable=False),
    Column("turn", Integer, nullable=False),
    Column("attempt", Integer, nullable=False, doc="The fence: each claim raises it."),
    Column("lease_ends_at", Double, nullable=False),
    Column("wanted_until", Double, nullable=False),
    Column("outcome", JSON(none_as_null=True), doc="The answer, or the problem."),
    Column("created_at", Double, nullable=False),
)

parts = Table(
    "parts",
    metadata,
    Column("job_id", ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("start", Integer, primary_key=True),
    Column("stop", Integer, nullable=False),
    Column("task_id", BigInteger, doc="The task that took it."),
    Column("done", Boolean, nullable=False),
)

callbacks = Table(
    "callbacks",
    metadata,
    Column("id", String, primary_key=True),
    Column("project", String, nullable=False),
    Column("about", String, nullable=False),
    Column("url", String, nullable=False),
    Column("body", String, nullable=False),
    Column("state", String, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("last_error", String),
    Column("due_at", Double),
    Column("created_at", Double, nullable=False),
    Column("receiver", String, nullable=False, server_default="", doc="The URL's scheme, host and port."),
    Index("callbacks_by_receiver", "project", "receiver", "due_at"),
    Index("callbacks_by_due", "due_at"),
    Index("callbacks_by_about", "about"),
    Index("callbacks_by_project", "project", "created_at", "id"),
)

orphans = Table(
    "orphans",
    metadata,
    Column("id", String, primary_key=True, doc="An owner of chunks that are still being written, or being deleted."),
    Column("touched_at", Double, nullable=False),
)

chunks = Table(
    "chunks",
    metadata,
    Column("owner", String, primary_key=True, doc="The id of a file, a dataset, a job, a model or a chore."),
    Column("name", String, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)
