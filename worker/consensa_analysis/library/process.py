"""Making the caller's process compute as a server's subprocess does, for the length of a call."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

import numpy as np
import scipy.linalg  # noqa: F401 - SciPy has a BLAS of its own, which must be loaded to be limited.
from threadpoolctl import ThreadpoolController

from consensa_analysis.jobs.errors import coded_errors
from consensa_analysis.jobs.limits import Limits
from consensa_engine.runtime.threads import use_threads


def current_limits() -> Limits:
    """Read again only when one of their environment variables has changed."""
    return _limits(tuple(os.environ.get(f"CONSENSA_{name.upper()}") for name in Limits.model_fields))


@lru_cache(1)
def _limits(_variables: tuple[str | None, ...]) -> Limits:
    return Limits()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


class _OneBlasThread:
    """The setting is the whole process's, so of calls that overlap, the first makes it and the last undoes it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._calls = 0
        self._limiter: Any = None

    def __enter__(self) -> None:
        with self._lock:
            if self._calls == 0:
                self._limiter = _blas().limit(limits=1)
            self._calls += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._calls -= 1
            if self._calls == 0:
                self._limiter.restore_original_limits()


_one_blas_thread = _OneBlasThread()


@contextmanager
def computing() -> Iterator[None]:
    """The engine's own threads, BLAS on one, no floating-point warnings, and errors with their codes."""
    use_threads(current_limits().threads)
    with _one_blas_thread, np.errstate(all="ignore"), coded_errors():
        yield
