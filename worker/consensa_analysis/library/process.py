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
from consensa_engine.runtime.threads import using_threads

_turn = threading.RLock()


def current_limits() -> Limits:
    """Read again only when one of their environment variables has changed."""
    return _limits(tuple(os.environ.get(f"CONSENSA_{name.upper()}") for name in Limits.model_fields))


@lru_cache(1)
def _limits(_variables: tuple[str | None, ...]) -> Limits:
    return Limits()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _limit_blas() -> Any:
    """Some builds keep this limit for the whole process, and others for each thread."""
    return _blas().limit(limits=1)


@cache
def _first_process() -> int:
    return os.getpid()


@contextmanager
def computing() -> Iterator[None]:
    """The engine's own threads, BLAS on one, no floating-point warnings, and errors with their codes.

    Calls from several threads take turns: each uses every core, and changes settings that the process shares.
    """
    if os.getpid() != _first_process():
        raise RuntimeError(
            "This process was forked from one that had used Consensa, whose thread pools do not survive a fork. "
            "Start it with multiprocessing's 'spawn' method, or with joblib."
        )
    threads = using_threads(current_limits().threads, _limit_blas)
    with _turn, _limit_blas(), threads, np.errstate(all="ignore"), coded_errors():
        yield
