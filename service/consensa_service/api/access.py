"""Who is calling: the project and the scope behind a key or a cookie."""

import secrets
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from consensa.errors import Unauthorized
from consensa_service.api import cookies, scopes
from consensa_service.backend import Backend
from consensa_store import keys, sessions
from consensa_store.database import reading
from consensa_store.keys import Caller


@dataclass(frozen=True)
class Access:
    keyless: bool = False
    """A caller without a key works in the default project."""
    secret: str | None = None
    """A key to the default project that is stored nowhere, for a server that lives as long as one command."""


async def _backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


BackendOf = Annotated[Backend, Depends(_backend)]
_bearer = HTTPBearer(auto_error=False, description="A key from `consensa keys create`.")


async def _authenticate(
    request: Request,
    backend: BackendOf,
    given: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)],
) -> Caller:
    access: Access = request.app.state.access
    if given is None:
        token = cookies.token_of(request)
        if token and (signed_in := await run_in_threadpool(_signed_in, request, backend, token)):
            return signed_in
        if access.keyless:
            return Caller(keys.DEFAULT_PROJECT)
        raise Unauthorized("key_required", "Send an API key, as `Authorization: Bearer KEY`.")
    secret = given.credentials
    if access.secret and secrets.compare_digest(secret.encode(), access.secret.encode()):
        return Caller(keys.DEFAULT_PROJECT)

    def look_up() -> Caller:
        with reading(backend.engine) as db:
            caller = keys.holder_of(db, secret)
        if caller is None:
            raise Unauthorized("key_invalid", "The API key is unknown or revoked.")
        scopes.check(backend.engine, caller, request)
        return caller

    return await run_in_threadpool(look_up)


def _signed_in(request: Request, backend: Backend, token: str) -> Caller | None:
    with reading(backend.engine) as db:
        caller = sessions.holder_of(db, token)
    if caller:
        cookies.check_sender(request)
        scopes.check(backend.engine, caller, request)
    return caller


async def _caller(request: Request, caller: Annotated[Caller, Depends(_authenticate)]) -> Caller:
    request.state.project = caller.project  # For the log.
    return caller


CallerOf = Annotated[Caller, Depends(_caller)]


async def _project(caller: CallerOf) -> str:
    return caller.project


Project = Annotated[str, Depends(_project)]
