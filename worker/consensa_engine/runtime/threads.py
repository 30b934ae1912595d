"""Work spread over plain threads.

BLAS runs on one thread and pieces of work are fixed in advance, so no answer depends on the thread count.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import numpy as np

T = TypeVar("T")
R = TypeVar("R")

_inside = threading.local()
_threads = os.cpu_count() or 1
_prepare_thread: Callable[[], object] | None = None


@cache
def _pool(threads: int, prepare_thread: Callable[[], object] | None) -> ThreadPoolExecutor:
    def join() -> None:
        _inside.pool = True
        np.seterr(all="ignore")  # The engine expects inf and NaN, and NumPy keeps this setting for each thread.
        if prepare_thread:
            prepare_thread()

    return ThreadPoolExecutor(threads, initializer=join)


def use_threads(threads: int, prepare_thread: Callable[[], object] | None = None) -> None:
    """Spread all further work over this many threads, each of which first calls `prepare_thread`."""
    global _threads, _prepare_thread
    _threads, _prepare_thread = threads, prepare_thread


@contextmanager
def using_threads(threads: int, prepare_thread: Callable[[], object] | None = None) -> Iterator[None]:
    """`use_threads`, for the length of a block."""
    before = _threads, _prepare_thread
    use_threads(threads, prepare_thread)
    try:
        yield
    finally:
        use_threads(*before)


def thread_count() -> int:
    """The threads that a `parallel_map` from here would use."""
    return 1 if hasattr(_inside, "pool") else _threads


def parallel_map(function: Callable[[T], R], values: Iterable[T]) -> list[R]:
    """Call a function on each value, over the engine's threads.

    A call from inside another one runs on its caller's thread.

    Parameters
    ----------
    function
        It gains from threads only as far as it releases the GIL.
    values
        One for each call.

    Returns
    -------
    list
        The answers, in the order of the values.
    """
    values = list(values)
    if thread_count() == 1 or len(values) < 2:
        return [function(value) for value in values]
    ended = threading.Event()

    def unless_ended(value: T) -> R:
        """The pool cancels what is left after an error, but not after Ctrl-C while the calls are being queued."""
        if ended.is_set():
            raise CancelledError
        return function(value)

    try:
        return list(_pool(_threads, _prepare_thread).map(unless_ended, values))
    finally:
        ended.set()


def in_blocks(function: Callable[[int, int], R], count: int, size: int) -> list[R]:
    """`function(start, stop)` over `range(count)`, cut into blocks of `size`, or of 1 if that is less."""
    size = max(size, 1)
    return parallel_map(lambda start: function(start, min(start + size, count)), range(0, count, size))
