"""The threads on which a request waits for a subprocess or a lock."""

from collections.abc import Callable
from typing import Any, TypeVar

import anyio
from fastapi import Request
from fastapi.concurrency import run_in_threadpool

from consensa_service.backend import Backend
from consensa_worker.subprocesses.calls import Call

T = TypeVar("T")
_THREADS_EACH = 16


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


async def in_thread(request: Request, work: Callable[..., T], *arguments: Any, large: bool = False) -> T:
    """Run what may wait for a subprocess or a lock. `large` keeps it from the threads of its route's small work."""
    sort = request.state.project, request.scope["route"].name, "large" if large else "small"
    return await anyio.to_thread.run_sync(work, *arguments, limiter=request.app.state.request_threads.of(*sort))


async def call_helper(request: Request, backend: Backend, call: Call[T]) -> T:
    """Have a subprocess do the call. Large calls wait on other threads than small ones."""
    is_small = await run_in_threadpool(backend.helpers.is_small, call)
    return await in_thread(request, backend.helpers.call, call, large=not is_small)
