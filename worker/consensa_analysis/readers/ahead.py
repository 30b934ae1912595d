"""Working on a stream's next pieces while the caller uses the last."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

from consensa_engine.runtime.threads import thread_count

T = TypeVar("T")
R = TypeVar("R")


def map_ahead(function: Callable[[T], R], values: Iterable[T]) -> Iterator[R]:
    """As `map`, on up to four threads. The first result is made alone, so a short stream starts no thread."""
    values, threads = iter(values), min(thread_count(), 4)
    yield from map(function, islice(values, 1 if threads > 1 else None))
    with ThreadPoolExecutor(threads) as pool:
        started = (pool.submit(function, value) for value in values)
        pending = deque(islice(started, threads))
        while pending:
            pending.extend(islice(started, 1))
            yield pending.popleft().result()
