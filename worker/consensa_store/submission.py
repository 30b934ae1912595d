"""Checking specs against their inputs, and recording them as queued jobs."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from consensa.checking import Lookup, accept
from consensa.errors import ConsensaError, QueueFull, StorageFull, Unavailable, internal_error
from consensa.ids import new_id
from consensa.jobs import DryRun, Envelope, JobBrief
from consensa.spec import Spec
from consensa_store import batches, blobs, callbacks, datasets, jobs, models, resources, scheduling, space, tables
from consensa_store.database import now
from consensa_store.resources import Once
from consensa_store.scheduling import Backlog
from consensa_store.settings import Settings


@dataclass(frozen=True)
class JobRequest:
    """One job that was asked for."""

    fields: dict[str, Any]
    """As they were sent, but with ids for the inline datasets."""
    envelope: Envelope
    spec: Spec[Any] | ConsensaError
    """Or why the fields make none."""
    inline: Sequence[str] = ()
    recipe: str | None = None
    """NAME@VERSION of the recipe that filled the fields."""


@dataclass(frozen=True)
class Submitter:
    """Records one project's jobs. `db` is a transaction `in_project`, so no input can vanish meanwhile."""

    db: Connection
    settings: Settings
    project: str
    origin: str | None = None
    key: str | None = None
    """The id of the API key."""

    def dry_run(self, spec: Spec[Any]) -> DryRun:
        """Check a job as `submit` does, and record nothing."""
        return accept(spec, self._inputs()).as_dry_run(self.settings.memory_limit)

    def submit(self, request: JobRequest, once: Once | None = None) -> tuple[str, Backlog]:
        """The job's id, and the task that waits. A job that cannot work is refused."""
        check_room(self.db, self.settings, self.project, 1)
        inputs = self._inputs()
        row = self._row(request, once) | self._checked(request, inputs)
        return row["id"], self._record([row], [(row["id"], id) for id in inputs.used], batched=False)

    def submit_batch(
        self,
        requests: Mapping[int, JobRequest],
        envelope: Envelope,
        once: Once | None = None,
        retry_of: str | None = None,
    ) -> str:
        """The batch's id. A job that cannot work is recorded as failed."""
        check_room(self.db, self.settings, self.project, len(requests))
        inputs = self._inputs()
        batch, rows, uses = new_id("batch"), [], list[tuple[str, str]]()
        for position, request in requests.items():
            row, inputs.used = self._row(request), dict.fromkeys(request.inline)
            row.update(batch=batch, position=position)
            row["tags"] = list(dict.fromkeys([*row["tags"], *envelope.tags]))
            try:
                row |= self._checked(request, inputs)
            except Exception as error:
                row |= {"state": "failed", "error": refusal(error).problem.model_dump()}
            rows.append(row)
            uses += [(row["id"], id) for id in inputs.used]
        head = {"callback_url": envelope.callback_url, "retry_of": retry_of, "unfinished": len(rows)}
        resources.insert(self.db, tables.batches, [resources.new_row(batch, self.project, envelope, once) | head])
        self._record(rows, uses, batched=True)
        if refused := [row for row in rows if row["error"]]:
            self.db.execute(tables.jobs.update().filter_by(batch=batch, state="failed").values(finished_at=now()))
            for row in refused:
                if row["callback_url"]:
                    callbacks.write(self.db, self.project, row["callback_url"], JobBrief.model_validate(row))
            batches.count_ended(self.db, batch, len(refused))
        return batch

    def _inputs(self) -> Lookup:
        return lookup_in(self.db, self.settings, self.project)

    def _row(self, request: JobRequest, once: Once | None = None) -> dict[str, Any]:
        kind = request.fields.get("kind")
        return resources.new_row(new_id("job"), self.project, request.envelope, once) | {
            "kind": kind[:64] if isinstance(kind, str) and kind.isprintable() else "",
            "state": "queued",
            "progress": 0,
            "spec": request.fields,
            "inputs": [],
            "seconds": 0,
            "error": None,
            "callback_url": request.envelope.callback_url,
            "batch": None,
            "position": None,
            "lost_attempts": 0,
            "submitted_by": self.key,
            "recipe": request.recipe,
        }

    def _checked(self, request: JobRequest, inputs: Lookup) -> dict[str, Any]:
        if isinstance(request.spec, ConsensaError):
            raise request.spec
        accepted = accept(request.spec, inputs)
        return {
            "spec": accepted.spec.model_dump(mode="json"),
            "inputs": [record.model_dump() for record in accepted.inputs],
            "seconds": float(accepted.cost.seconds),
        }

    def _record(self, rows: list[dict[str, Any]], uses: list[tuple[str, str]], batched: bool) -> Backlog:
        space.require(self.db, min(2000 * len(rows), blobs.CHUNK_BYTES))
        resources.insert(self.db, tables.jobs, rows)
        if uses:
            self.db.execute(tables.job_inputs.insert(), [{"job_id": job, "input_id": used} for job, used in uses])
        estimates = {row["id"]: row["seconds"] for row in rows if not row["error"]}
        return scheduling.enqueue(self.db, self.project, estimates, batched, self.origin) if estimates else Backlog()


def lookup_in(db: Connection, settings: Settings, project: str) -> Lookup:
    """What a project's specs are checked against."""
    find_dataset = partial(datasets.get, db, project)
    find_job = partial(jobs.succeeded, db, project)
    find_model = partial(models.get, db, project)
    return Lookup(find_dataset, find_job, settings.memory_limit, settings.job_threads, find_model)


def refusal(error: Exception) -> ConsensaError:
    """Why one job was not accepted. Trouble with the database is raised, since it is no fault of that job."""
    if isinstance(error, SQLAlchemyError | Unavailable | StorageFull):
        raise error
    if isinstance(error, ConsensaError):
        return error
    logging.getLogger(__name__).error("Checking a job failed", exc_info=error)
    return internal_error()


def check_room(db: Connection, settings: Settings, project: str, count: int) -> None:
    if (waiting := jobs.count_unfinished(db, project)) + count > settings.queue_limit:
        raise QueueFull(
            "queue_limit",
            f"The project has {waiting:,} unfinished jobs, and {count:,} more would pass the limit of "
            f"{settings.queue_limit:,} (CONSENSA_QUEUE_LIMIT). Try again when some have ended.",
        )
