"""Every error leaves as an RFC 9457 problem document."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from consensa.errors import (
    NO_ROOM,
    ConsensaError,
    InvalidInput,
    Problem,
    Unauthorized,
    database_down,
    internal_error,
    spool_full,
)
from consensa.validation import invalid_parameters
from consensa_store.database import OUTAGES

MEDIA_TYPE = "application/problem+json"
_PROBLEM = {
    "description": "A problem.",
    "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
}
RESPONSES: dict[int | str, dict[str, Any]] = {"4XX": _PROBLEM, "5XX": _PROBLEM}
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    408: {"Connection": "close"},
    429: {"Retry-After": "30"},
    503: {"Retry-After": "1"},
}


def respond(problem: Problem, headers: Mapping[str, str] | None = None) -> Response:
    return Response(problem.model_dump_json(), problem.status, headers or _HEADERS.get(problem.status), MEDIA_TYPE)


def install(app: FastAPI) -> None:
    for error in (ConsensaError, RequestValidationError, HTTPException, ClientDisconnect, *OUTAGES):
        app.add_exception_handler(error, _handle)


async def _handle(request: Request, error: Exception) -> Response:
    if isinstance(error, Unauthorized) and _is_followed_link(request):
        return _by_way_of_signing_in(request.scope["path"].removeprefix("/"))
    return response_to(error)


def _is_followed_link(request: Request) -> bool:
    """Browsers send this header when they open a page, over plain HTTP too, and programs do not."""
    headers = request.headers
    return request.method == "GET" and "upgrade-insecure-requests" in headers and "authorization" not in headers


def _by_way_of_signing_in(path: str) -> Response:
    """The application asks for a key if it must, and then opens the path. The address is relative, for a proxy's sake.

    A browser that has signed in comes this way too from another site's link, since its cookie is not sent from there.
    """
    return RedirectResponse(f"{'../' * path.count('/')}#/open?path={quote(path)}", HTTPStatus.SEE_OTHER)


def response_to(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status = HTTPStatus(error.status_code)
        problem = Problem(title=status.phrase, status=status, code=status.name.lower(), detail=error.detail)
        return respond(problem, error.headers)
    if isinstance(error, RequestValidationError):
        error = invalid_parameters(error.errors())
    elif isinstance(error, ClientDisconnect):
        error = InvalidInput("body_cut_short", "The connection closed before the body's end.")
    elif isinstance(error, OUTAGES):
        logging.getLogger(__name__).error("The database did not answer: %s", error)
        error = database_down()
    elif isinstance(error, OSError) and error.errno in NO_ROOM:
        error = spool_full()
    if not isinstance(error, ConsensaError):
        error = internal_error()
    return respond(error.problem)
