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
from consensa.errors import ConsensaError, Forbidden, InvalidInput, TooLarge, disk_errors
from consensa.jobs import DryRun, Envelope
from consensa.kinds import KINDS
from consensa.local import IDS_ONLY
from consensa.recipes import Recipe
from consensa.validation import dataset_fields, dataset_types, invalid_parameters, named_dataset_fields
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
    _stored: dict[str, str] = field(default_factory=dict)
    """The inline datasets' ids, by their JSON or a sample's name. Jobs of one batch that send the same share it."""
    _recipes: dict[str, Recipe] = field(default_factory=dict)
    """Kept so that a name means one version throughout a batch."""

    @property
    def project(self) -> str:
        return self.caller.project

    def dry_run(self, fields: dict[str, Any]) -> DryRun:
        """What the job would be. Its inline datasets are read, and then deleted."""
        try:
            spec = self._order(fields).spec
            if isinstance(spec, ConsensaError):
                raise spec
            with self._submitter() as submitter:
                return submitter.dry_run(spec)
        finally:
            deletion.discard_inline(self.backend.engine, self.project, list(self._stored.values()))

    def job(self, fields: dict[str, Any]) -> str:
        def create() -> str:
            order = self._order(fields)
            if isinstance(order.spec, ConsensaError):
                raise order.spec
            with self._submitter() as submitter:
                id, backlog = submitter.submit(order, self.once)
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
        orders = {position: self._order(fields) for position, fields in requests.items()}
        with self._submitter() as submitter:
            id = submitter.submit_batch(orders, envelope, self.once, retry_of)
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
            deletion.discard_inline(self.backend.engine, self.project, list(self._stored.values()))
            if id := self._earlier(table):  # A twin of this request got in first.
                return id
            raise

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

    def _order(self, request: Any) -> JobRequest:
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
                recipe_intake.check_reading(self.backend.engine, self.project, saved, fields)
            fields.pop("recipe", None)
            kind = fields.get("kind")
            if not isinstance(kind, str) or kind not in KINDS:
                raise InvalidInput("invalid_parameter", f"`kind` must be one of {', '.join(KINDS)}.")
            for name in (name for name in dataset_fields(kind) if name in fields):
                if name in named_dataset_fields(kind) and isinstance(fields[name], dict):
                    fields[name] = {key: self._by_id(kind, name, entry, sent) for key, entry in fields[name].items()}
                else:
                    fields[name] = self._by_id(kind, name, fields[name], sent)
            return JobRequest(fields, envelope, KINDS[kind].model_validate(fields, context=IDS_ONLY), sent, recipe)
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

    def _by_id(self, kind: str, name: str, value: Any, sent: list[str]) -> Any:
        """The value, with each inline dataset or sample stored and replaced by its id, which is added to `sent`."""
        if isinstance(value, str) and not value.startswith("ds_") and value in samples.names():
            if value not in self._stored:
                call = StoreSample(Filing(self.project, inline=True), value)
                self._stored[value] = self.backend.helpers.call(call).id
            sent.append(self._stored[value])
            return sent[-1]
        if isinstance(value, list):
            return [self._by_id(kind, name, entry, sent) for entry in value]
        if not isinstance(value, dict):
            return value
        types = dataset_types(KINDS[kind].model_fields[name])
        table = inline.Inline.model_validate(value if "table" in types else {"type": types[0], **value})
        if (key := table.model_dump_json()) not in self._stored:
            self._stored[key] = self._store(table)
        sent.append(self._stored[key])
        return sent[-1]

    def _store(self, table: inline.Inline) -> str:
        if len(content := table.content()) > inline.MOST_BYTES:
            raise TooLarge("inline_limit", f"An inline dataset may have {inline.MOST_BYTES:,} bytes. Upload this one.")
        with disk_errors(), scratch_file() as path:
            path.write_bytes(content)
            return self.backend.helpers.call(StoreUpload(Filing(self.project, inline=True), path, table.options())).id
