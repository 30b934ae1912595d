"""What several routes read from a request: a bounded body, an idempotency key, and how long to wait."""

import codecs
import re
from collections.abc import AsyncIterator, Callable
from typing import Annotated, Any, TypeVar

import anyio
import pydantic_core
from fastapi import Header, Query, Request
from pydantic import BaseModel, ValidationError

from consensa.errors import InvalidInput, TooLarge
from consensa.validation import invalid_parameters

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)

LONGEST_WAIT = 300
DEEPEST_JSON = 16

Prefer = Annotated[str, Header(description=f"`wait=N` waits up to N seconds ({LONGEST_WAIT} at most) for the end.")]
IdempotencyKey = Annotated[
    str,
    Header(
        max_length=255,
        pattern=r"^[ -~]*$",
        description="The same request with the same key returns what it created the first time.",
    ),
]
Cascade = Annotated[bool, Query(description="Cancel and delete the jobs that stand in the way.")]


def patience(prefer: str) -> int:
    asked = re.search(r'\bwait\s*=\s*"?([0-9]{1,9})', prefer, re.IGNORECASE)
    return min(int(asked[1]), LONGEST_WAIT) if asked else 0


async def bounded(request: Request, limit: int, setting: str) -> AsyncIterator[bytes]:
    """The body as it arrives. One that declares a length past the limit is refused before it is read."""
    refusal = TooLarge(setting, f"The body is past the limit of {limit:,} bytes (CONSENSA_{setting.upper()}).")
    if int(request.headers.get("content-length", 0)) > limit:
        raise refusal
    size = 0
    async for piece in request.stream():
        if (size := size + len(piece)) > limit:
            raise refusal
        yield piece


async def body_of(request: Request) -> bytes:
    limit = request.app.state.backend.settings.request_limit
    return b"".join([piece async for piece in bounded(request, limit, "request_limit")])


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
    try:
        return model.model_validate(json_object(body))
    except ValidationError as error:
        raise invalid_parameters(error.errors()) from error


def documented_body(model: type[BaseModel]) -> dict[str, Any]:
    """`openapi_extra` for a route that parses its own body. `openapi.py` must list the model."""
    schema = {"$ref": f"#/components/schemas/{model.__name__}"}
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


def _too_deep() -> InvalidInput:
    return InvalidInput("json_too_deep", f"The JSON is nested more than {DEEPEST_JSON} levels deep.")


async def slowly(request: Request, work: Callable[..., T], *arguments: Any) -> T:
    """Run what may wait for a subprocess on threads of its own, so that it cannot use up the other requests'."""
    return await anyio.to_thread.run_sync(work, *arguments, limiter=request.app.state.slow_threads)
