"""Every error leaves as an RFC 9457 problem document."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from consensa.errors import NO_ROOM, ConsensaError, InvalidInput, Problem, database_down, internal_error, spool_full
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


async def _handle(_: Request, error: Exception) -> Response:
    return response_to(error)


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
