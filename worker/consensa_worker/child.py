"""The main loop of a warm subprocess, and the boundary at which its errors become problems."""

import gc
import logging
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pkgutil import resolve_name
from queue import Empty, SimpleQueue
from typing import Any

from consensa.errors import ConsensaError, InvalidInput, database_down, internal_error
from consensa_engine.errors import DataError
from consensa_engine.threads import use_threads
from consensa_store.database import OUTAGES, connect
from consensa_worker import logs
from consensa_worker.host import Host
from consensa_worker.process import Progress, read_messages, write_message

_PAUSE = 2
"""Seconds without a request."""


def main() -> None:
    gc.set_threshold(50_000)  # At Python's default, a full collection would interrupt many a small job.
    # Native libraries print to the standard output, so the replies move to a descriptor of their own.
    replies, lock = os.fdopen(os.dup(1), "wb"), threading.Lock()
    os.dup2(2, 1)
    requests: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        read_messages(sys.stdin.buffer, requests)
        os._exit(0)

    def send(message: object) -> None:
        with lock:
            write_message(replies, message)

    threading.Thread(target=listen, daemon=True).start()
    settings = requests.get()
    logs.configure(logging.WARNING)
    use_threads(settings.job_threads)
    host = Host(settings, connect(settings), send)
    warm_ups, last_target = sys.argv[1:], None
    while True:
        while warm_ups and requests.empty():
            if callable(warm_up := resolve_name(warm_ups.pop(0))):
                warm_up()
        target, arguments, about = _next(requests, host)
        if target != last_target:
            host.kept.clear()
        last_target = target
        logs.context.set(about)
        send(Progress())
        send(_answer(resolve_name(target), host, *arguments))


def _next(requests: SimpleQueue[Any], host: Host) -> Any:
    """The next request. A pause is the time to give memory back."""
    with suppress(Empty):
        return requests.get(timeout=_PAUSE)
    host.kept.clear()
    gc.collect()
    gc.freeze()  # What is left is libraries, which no later collection need search.
    return requests.get()


def _answer(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except ConsensaError as error:
        return error.with_traceback(None)
    except DataError as error:
        return InvalidInput(error.code, f"{str(error).rstrip('.')}.")
    except OUTAGES as error:
        logging.getLogger(__name__).warning("The database did not answer: %s", error)
        return database_down()
    except MemoryError:
        return InvalidInput("memory_limit", "The work needs more memory than the machine has.")
    except Exception:
        logging.getLogger(__name__).exception("%s failed", function.__name__)
        return internal_error()


if __name__ == "__main__":
    main()
