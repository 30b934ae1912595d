"""From the JSON of a request to queued jobs: envelopes, recipes, inline datasets, specs and idempotency."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError
from sqlalchemy import Table
from sqlalchemy.exc import IntegrityError

from consensa import inline
from consensa.batches import BatchRequest
from consensa.datasets import DatasetType
from consensa.errors import ConsensaError, Forbidden, InvalidInput, disk_errors
from consensa.jobs import DryRun, Envelope
from consensa.kinds import KINDS
from consensa.local import IDS_ONLY
from consensa.recipes import Recipe
from consensa.spec_fields import dataset_fields, dataset_types, implied_reading, named_dataset_fields
from consensa.validation import invalid_parameters, spec_class
from consensa_analysis.data import samples
from consensa_service import recipe_intake
from consensa_service.backend import Backend
from consensa_store import batches, callbacks, deletion, jobs, resources, scheduling, tables
from consensa_store.database import in_project, reading
from consensa_store.datasets import Filing
from consensa_store.keys import Caller
from consensa_store.resources import Once
from consensa_store.submission import JobRequest, Submitter, check_room, refusal
from consensa_worker.scratch import scratch_file
from consensa_worker.subprocesses.calls import StoreSample, StoreUpload


@dataclass
class Intake:
    """One request. Each method returns the id of what it created, or of what the same request created before."""

    backend: Backend
    caller: Caller
    once: Once | None
    _inline_ids: dict[str, str] = field(default_factory=dict)
    """The inline datasets' ids, by their JSON or a sample's name. Jobs of one batch that send the same share it."""
    _recipes: dict[str, Recipe] = field(default_factory=dict)
    """Kept so that a name means one version throughout a batch."""

    @property
    def project(self) -> str:
        return self.caller.project

    def dry_run(self, fields: dict[str, Any]) -> DryRun:
        """What the job would be. Its inline datasets are read, and then deleted."""
        try:
            spec = self._job_request(fields).spec
            if isinstance(spec, ConsensaError):
                raise spec
            with self._submitter() as submitter:
                return submitter.dry_run(spec)
        finally:
            self._discard_inline()

    def job(self, fields: dict[str, Any]) -> str:
        def create() -> str:
            request = self._job_request(fields)
            if isinstance(request.spec, ConsensaError):
                raise request.spec
            with self._submitter() as submitter:
                id, backlog = submitter.submit(request, self.once)
            self.backend.wakeups.send(backlog)
            return id

        return self._at_most_once(tables.jobs, create)

    def batch(self, request: BatchRequest) -> str:
        return self._at_most_once(tables.batches, lambda: self._batch(dict(enumerate(request.jobs)), request))

    def retry(self, batch: str) -> str:
        def create() -> str:
            with reading(self.backend.engine) as db:
                envelope, requests = batches.failed_requests(db, self.project, batch)
            return self._batch(requests, envelope, retry_of=batch)

        return self._at_most_once(tables.batches, create)

    def _batch(self, requests: Mapping[int, Any], envelope: Envelope, retry_of: str | None = None) -> str:
        callbacks.check_url(envelope.callback_url, self.backend.settings.callback_hosts)
        with reading(self.backend.engine) as db:
            check_room(db, self.backend.settings, self.project, len(requests))
        jobs_asked = {position: self._job_request(fields) for position, fields in requests.items()}
        with self._submitter() as submitter:
            id = submitter.submit_batch(jobs_asked, envelope, self.once, retry_of)
            backlog = scheduling.backlog(submitter.db, self.backend.origin)
        self.backend.wakeups.send(backlog)
        return id

    @contextmanager
    def _submitter(self) -> Iterator[Submitter]:
        with in_project(self.backend.engine, self.project) as db:
            yield Submitter(db, self.backend.settings, self.project, self.backend.origin, self.caller.key)

    def _at_most_once(self, table: Table, create: Callable[[], str]) -> str:
        if id := self._earlier(table):
            return id
        try:
            return create()
        except (IntegrityError, ConsensaError):
            self._discard_inline()
            if id := self._earlier(table):  # A twin of this request got in first.
                return id
            raise

    def _discard_inline(self) -> None:
        deletion.discard_inline(self.backend.engine, self.project, list(self._inline_ids.values()))

    def _earlier(self, table: Table) -> str | None:
        if self.once is None:
            return None
        with reading(self.backend.engine) as db:
            id, kind = resources.earlier(db, table, self.project, self.once), self.caller.only_kind
            if id and kind and table is tables.jobs:
                self._check_scope(jobs.get(db, self.project, id).kind)
            elif id and kind and not batches.holds_only(db, self.project, id, kind):
                raise self.caller.out_of_scope()
        return id

    def _check_scope(self, kind: Any) -> None:
        """What names no known kind is left to be refused as invalid."""
        if isinstance(kind, str) and kind in KINDS and self.caller.only_kind not in (None, kind):
            raise self.caller.out_of_scope()

    def _job_request(self, request: Any) -> JobRequest:
        """One job's JSON as a spec. If it makes none, the error comes with as much as was understood before it."""
        if not isinstance(request, dict):
            return JobRequest({}, Envelope(), InvalidInput("invalid_json", "A job must be a JSON object."))
        fields, envelope, sent = dict(request), Envelope(), list[str]()
        recipe = None
        self._check_scope(request.get("kind"))
        try:
            given = Envelope.model_validate({name: request[name] for name in Envelope.model_fields if name in request})
            envelope = Envelope(external_id=given.external_id, tags=given.tags)
            callbacks.check_url(given.callback_url, self.backend.settings.callback_hosts)
            envelope, fields = given, {name: request[name] for name in request if name not in Envelope.model_fields}
            if fields.get("recipe") is not None:
                saved = self._recipe(fields["recipe"])
                self._check_scope(saved.kind)
                fields, recipe = recipe_intake.filled(saved, fields), saved.reference
                for name in recipe_intake.named_datasets(fields) if saved.reading else []:
                    recipe_intake.check_reading(self.backend.engine, self.project, saved, self._id_of_name(name, sent))
            fields.pop("recipe", None)
            kind = spec_class(fields.get("kind"))
            self._put_ids(fields, sent)
            return JobRequest(fields, envelope, kind.model_validate(fields, context=IDS_ONLY), sent, recipe)
        except Forbidden:
            raise  # The whole request is refused, so a batch never holds a job that its sender may not see.
        except ValidationError as error:
            return JobRequest(fields, envelope, invalid_parameters(error.errors()), sent, recipe)
        except Exception as error:
            return JobRequest(fields, envelope, refusal(error), sent, recipe)

    def _recipe(self, reference: Any) -> Recipe:
        if str(reference) not in self._recipes:
            self._recipes[str(reference)] = recipe_intake.find(self.backend.engine, self.project, reference)
        return self._recipes[str(reference)]

    def _put_ids(self, fields: dict[str, Any], sent: list[str]) -> None:
        """Store each inline dataset and sample in `fields`, and put its id in its place and in `sent`."""
        kind = fields["kind"]
        for name in (name for name in dataset_fields(kind) if name in fields):
            types = dataset_types(KINDS[kind].model_fields[name])
            if name in named_dataset_fields(kind) and isinstance(fields[name], dict):
                fields[name] = {key: self._by_id(entry, types, sent) for key, entry in fields[name].items()}
            else:
                fields[name] = self._by_id(fields[name], types, sent)

    def _by_id(self, value: Any, types: list[DatasetType], sent: list[str]) -> Any:
        if isinstance(value, str):
            return self._id_of_name(value, sent)
        if isinstance(value, list):
            return [self._by_id(entry, types, sent) for entry in value]
        if not isinstance(value, dict):
            return value
        table = inline.Inline.model_validate(implied_reading(types) | value)
        if (key := table.model_dump_json()) not in self._inline_ids:
            self._inline_ids[key] = self._store(table)
        sent.append(self._inline_ids[key])
        return self._inline_ids[key]

    def _id_of_name(self, name: str, sent: list[str]) -> str:
        """The id of a copy of the sample of this name. Any other text is taken for an id."""
        if name.startswith("ds_") or name not in samples.names():
            return name
        if name not in self._inline_ids:
            self._inline_ids[name] = self.backend.helpers.call(StoreSample(Filing(self.project, inline=True), name)).id
        sent.append(self._inline_ids[name])
        return self._inline_ids[name]

    def _store(self, table: inline.Inline) -> str:
        if len(content := table.content()) > inline.MOST_BYTES:
            raise inline.too_large()
        with disk_errors(), scratch_file() as path:
            path.write_bytes(content)
            return self.backend.helpers.call(StoreUpload(Filing(self.project, inline=True), path, table.options())).id
