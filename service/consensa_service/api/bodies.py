"""Reading a request's body, within the limits on its size, its time and its depth."""

import asyncio
import codecs
import time
from collections.abc import AsyncIterator
from typing import Any, TypeVar

import pydantic_core
from fastapi import Request
from pydantic import BaseModel

from consensa.errors import InvalidInput, RequestTimeout, TooLarge
from consensa.validation import validated
from consensa_service.api.inline_size import InlineGuard

M = TypeVar("M", bound=BaseModel)

DEEPEST_JSON = 16
_LEAST_PROGRESS = 16 * 2**10
"""The bytes that a body must gain within each timeout, so that dripping does not keep a request open."""


async def bounded(request: Request, limit: int, setting: str) -> AsyncIterator[bytes]:
    """The body as it arrives. One that declares a length past the limit is refused before it is read."""
    refusal = TooLarge(setting, f"The body is past the limit of {limit:,} bytes (CONSENSA_{setting.upper()}).")
    if int(request.headers.get("content-length", 0)) > limit:
        raise refusal
    pieces, timeout = request.stream(), request.app.state.backend.settings.body_timeout
    size, size_due, seconds_left = 0, _LEAST_PROGRESS, timeout
    while True:
        began = time.monotonic()
        try:
            async with asyncio.timeout(seconds_left):
                piece = await anext(pieces, None)
        except TimeoutError as error:
            detail = f"The body stood still for {timeout:g} s (CONSENSA_BODY_TIMEOUT)."
            raise RequestTimeout("body_timeout", detail) from error
        if piece is None:
            return
        size, seconds_left = size + len(piece), seconds_left - (time.monotonic() - began)
        if size > limit:
            raise refusal
        if size >= size_due:
            size_due, seconds_left = size + _LEAST_PROGRESS, timeout
        yield piece


async def body_of(request: Request) -> bytes:
    """A JSON body. One with an inline dataset that is far too large is refused as soon as that shows."""
    pieces, guard = [], InlineGuard()
    async for piece in bounded(request, request.app.state.backend.settings.request_limit, "request_limit"):
        guard.check(piece)
        pieces.append(piece)
    return b"".join(pieces)


def json_object(body: bytes) -> dict[str, Any]:
    try:
        fields = pydantic_core.from_json(body.removeprefix(codecs.BOM_UTF8), allow_inf_nan=False)
    except ValueError as error:
        if "recursion" in str(error):
            raise _too_deep() from error
        raise InvalidInput("invalid_json", f"The body is not JSON: {error}.") from error
    if not isinstance(fields, dict):
        raise InvalidInput("invalid_json", "The body must be a JSON object.")
    level: list[Any] = [fields]
    for _ in range(DEEPEST_JSON):
        entries = (entry for outer in level for entry in (outer.values() if isinstance(outer, dict) else outer))
        level = [entry for entry in entries if isinstance(entry, dict | list)]
    if level:
        raise _too_deep()
    return fields


def parsed(body: bytes, model: type[M]) -> M:
    return validated(model, json_object(body))


def documented_body(model: type[BaseModel], example: dict[str, Any]) -> dict[str, Any]:
    """`openapi_extra` for a route that parses its own body. `openapi.py` must list the model."""
    schema = {"$ref": f"#/components/schemas/{model.__name__}"}
    content = {"schema": schema, "example": example}
    return {"requestBody": {"required": True, "content": {"application/json": content}}}


def _too_deep() -> InvalidInput:
    return InvalidInput("json_too_deep", f"The JSON is nested more than {DEEPEST_JSON} levels deep.")
