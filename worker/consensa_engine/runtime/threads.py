"""Work spread over plain threads.

BLAS runs on one thread and pieces of work are fixed in advance, so no answer depends on the thread count.
"""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numpy as np

T = TypeVar("T")
R = TypeVar("R")

_inside = threading.local()
_threads = os.cpu_count() or 1


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, initializer=_join_pool)


def _join_pool() -> None:
    _inside.pool = True
    np.seterr(all="ignore")  # The engine expects inf and NaN, and NumPy keeps this setting for each thread.


if hasattr(os, "register_at_fork"):  # A forked child has none of its parent's threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


def use_threads(threads: int) -> None:
    global _threads
    _threads = threads


def thread_count() -> int:
    """The threads that a `parallel_map` from here would use."""
    return 1 if hasattr(_inside, "pool") else _threads


def parallel_map(function: Callable[[T], R], values: Iterable[T]) -> list[R]:
    """`function` of each value, in order. A call from inside another one runs on its caller's thread."""
    values = list(values)
    if thread_count() == 1 or len(values) < 2:
        return [function(value) for value in values]
    return list(_pool(_threads).map(function, values))


def in_blocks(function: Callable[[int, int], R], count: int, size: int) -> list[R]:
    """`function(start, stop)` over `range(count)`, cut into blocks of `size`, or of 1 if that is less."""
    size = max(size, 1)
    return parallel_map(lambda start: function(start, min(start + size, count)), range(0, count, size))
