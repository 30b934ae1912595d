"""What several routes read from a request: a bounded body, an idempotency key, and how long to wait."""

import asyncio
import codecs
import re
import time
from collections.abc import AsyncIterator, Callable
from typing import Annotated, Any, TypeVar

import anyio
import pydantic_core
from fastapi import Depends, Header, Query, Request
from pydantic import AfterValidator, BaseModel, ValidationError

from consensa.errors import InvalidInput, RequestTimeout, TooLarge
from consensa.validation import invalid_parameters
from consensa_service.api.inline_size import InlineGuard

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)

LONGEST_WAIT = 300
DEEPEST_JSON = 16
_LEAST_PROGRESS = 16 * 2**10
"""The bytes that a body must gain within each timeout, so that dripping does not keep a request open."""
_THREADS_EACH = 16


async def _preferences(
    request: Request,
    _: Annotated[
        str, Header(alias="prefer", description=f"`wait=N` waits up to N seconds ({LONGEST_WAIT} at most) for the end.")
    ] = "",
) -> str:
    return ", ".join(request.headers.getlist("prefer"))


def _unquoted(key: str) -> str:
    """The header's specification has the key in double quotes, and most callers send it bare."""
    quoted = re.fullmatch(r'"((?:[^"\\]|\\["\\])+)"', key)
    return re.sub(r"\\(.)", r"\1", quoted[1]) if quoted else key


Prefer = Annotated[str, Depends(_preferences)]
IdempotencyKey = Annotated[
    str,
    Header(
        max_length=255,
        pattern=r"^[ -~]*$",
        description="The same request with the same key returns what it created the first time.",
    ),
    AfterValidator(_unquoted),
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
    try:
        return model.model_validate(json_object(body))
    except ValidationError as error:
        raise invalid_parameters(error.errors()) from error


def documented_body(model: type[BaseModel], example: dict[str, Any]) -> dict[str, Any]:
    """`openapi_extra` for a route that parses its own body. `openapi.py` must list the model."""
    schema = {"$ref": f"#/components/schemas/{model.__name__}"}
    content = {"schema": schema, "example": example}
    return {"requestBody": {"required": True, "content": {"application/json": content}}}


def _too_deep() -> InvalidInput:
    return InvalidInput("json_too_deep", f"The JSON is nested more than {DEEPEST_JSON} levels deep.")


class RequestThreads:
    """Threads for work that may wait. Each project has its own for each sort of request, so none takes another's."""

    def __init__(self) -> None:
        self._limiters: dict[tuple[str, ...], anyio.CapacityLimiter] = {}

    @property
    def waiting(self) -> int:
        return sum(limiter.statistics().tasks_waiting for limiter in list(self._limiters.values()))

    def of(self, *sort: str) -> anyio.CapacityLimiter:
        if sort not in self._limiters:
            self._limiters[sort] = anyio.CapacityLimiter(_THREADS_EACH)
        return self._limiters[sort]


async def slowly(request: Request, work: Callable[..., T], *arguments: Any, large: bool = False) -> T:
    """Run what may wait for a subprocess or a lock. `large` keeps it from the threads of its route's small work."""
    sort = request.state.project, request.scope["route"].name, "large" if large else "small"
    return await anyio.to_thread.run_sync(work, *arguments, limiter=request.app.state.request_threads.of(*sort))
