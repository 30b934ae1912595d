"""What a key that is read-only, or limited to `assign`, may ask for. A route that is not named here is closed."""

from fastapi import Request
from sqlalchemy import Engine

from consensa.errors import Forbidden
from consensa_store import batches, jobs
from consensa_store.database import reading
from consensa_store.keys import Caller

_OPEN_TO_ALL = {"get_session", "sign_in", "sign_out", "list_kinds"}
_SECRET_READS = {"get_signing_secret"}
"""The holder of the signing secret can forge callbacks."""

_OPEN_TO_ASSIGN = {
    *("upload_dataset", "submit_job", "submit_batch", "list_jobs", "list_batches"),
    *("keep_file", "get_kept_file", "preview_file", "read_file"),
    *("list_models", "get_model", "list_recipes", "get_recipe"),
}
"""The routes that submit or list jobs keep to `Caller.only_kind` themselves."""
_OF_ONE_JOB = {
    *("get_job", "cancel_job", "get_repetition"),
    *("get_result", "get_overview", "get_answer", "get_file", "get_report"),
}
_OF_ONE_BATCH = {"get_batch", "retry_batch", "cancel_batch", "get_batch_table"}


def check(engine: Engine, caller: Caller, request: Request) -> None:
    """Raise `Forbidden` unless the caller's scope covers the request."""
    route = request.scope["route"].name
    if route in _OPEN_TO_ALL:
        return
    if caller.scope == "read" and (request.method != "GET" or route in _SECRET_READS):
        raise Forbidden("key_scope", "This key is read-only.")
    if caller.only_kind and not _is_within_kind(engine, caller, route, request.path_params.get("id", "")):
        raise caller.out_of_scope()


def _is_within_kind(engine: Engine, caller: Caller, route: str, id: str) -> bool:
    if route in _OF_ONE_JOB:
        with reading(engine) as db:
            return jobs.get(db, caller.project, id).kind == caller.only_kind
    if route in _OF_ONE_BATCH:
        with reading(engine) as db:
            return batches.holds_only(db, caller.project, id, caller.only_kind or "")
    return route in _OPEN_TO_ASSIGN
