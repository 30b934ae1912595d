"""Who is calling: the project and the scope behind a key or a cookie, and the guard for a server that needs none."""

import ipaddress
import secrets
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from consensa.errors import Forbidden, Unauthorized
from consensa_service.api import cookies, scopes
from consensa_service.api.problems import respond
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


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class LoopbackOnly:
    """Keeps web pages away from a keyless server.

    A page of another site gives itself away by its Origin or, if its name was rebound to this machine, by Host. Its
    images, scripts and frames carry no Origin, and are known by Sec-Fetch-Site. Only its links may be followed.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            host = headers.get("host", "")
            name, _, port = host.rpartition(":")
            if not is_loopback(name if port.isdigit() else host):
                app = respond(Forbidden("foreign_host", "This server answers at localhost alone.").problem)
            elif headers.get("origin", f"http://{host}") != f"http://{host}" or _is_embedded_elsewhere(scope, headers):
                app = respond(Forbidden("foreign_origin", "This server does not answer other sites' pages.").problem)
        await app(scope, receive, send)


def _is_embedded_elsewhere(scope: Scope, headers: Headers) -> bool:
    is_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link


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
