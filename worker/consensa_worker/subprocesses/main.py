"""The main loop of a warm subprocess, and the boundary at which its errors become problems."""

import gc
import logging
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, BinaryIO

from consensa.errors import ConsensaError, database_down, disk_errors, internal_error
from consensa_analysis.jobs.compiling import on_compiling
from consensa_analysis.jobs.errors import coded_errors
from consensa_engine.runtime.threads import use_threads
from consensa_store.database import OUTAGES, connect
from consensa_worker import logs
from consensa_worker.subprocesses import calls
from consensa_worker.subprocesses.host import Host
from consensa_worker.subprocesses.pipe import Began, Exempt, read_messages, write_message

_PAUSE = 2
"""Seconds without a request, after which memory is given back."""


def main() -> None:
    """Answer one call after another, until the parent goes away."""
    incoming, replies = _private_pipes()
    lock = threading.Lock()
    requests: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        read_messages(incoming, requests)
        os._exit(0)

    def send(message: object) -> None:
        with lock:
            write_message(replies, message)

    threading.Thread(target=listen, daemon=True).start()
    settings, warm_ups = requests.get()
    logs.configure(logging.WARNING)
    use_threads(settings.job_threads)
    host = Host(settings, connect(settings), send)
    # A first call is not large because it compiles, and killing it would only have the next one compile again.
    with on_compiling(lambda begins: send(Exempt(begins))):
        _answer_forever(requests, warm_ups, host, send)


def _answer_forever(
    requests: SimpleQueue[Any], warm_ups: list[calls.Call[None]], host: Host, send: Callable[[object], None]
) -> None:
    last_type = None
    while True:
        while warm_ups and requests.empty():
            answer(warm_ups.pop(0), host)
        call, log_context = _next_request(requests, host)
        if type(call) is not last_type:
            host.cache.clear()
        last_type = type(call)
        logs.context.set(log_context)
        send(Began(os.getpid()))
        send(_answer_or_error(call, host))


def _private_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move the parent's pipes away from the standard input and output, where native libraries would find them.

    They print to the one. On Windows, SciPy's libraries hang as they load if a thread is waiting on the other.
    """
    incoming, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    os.dup2(2, 1)
    return incoming, replies


def answer(call: calls.Call[Any], host: Host) -> object:
    """Do a call's work. Each imports its own code, since reading, running and drawing need different libraries."""
    match call:
        case calls.RunJob():
            from consensa_worker.subprocesses.run_job import run_claimed_job

            return run_claimed_job(host, call.claim)
        case calls.StoreUpload():
            from consensa_worker.subprocesses.store_upload import store_upload

            return store_upload(host, call)
        case calls.StoreSample():
            from consensa_worker.subprocesses.store_upload import store_sample

            return store_sample(host, call)
        case calls.PreviewFile():
            from consensa_analysis.previews import preview_file
            from consensa_analysis.readers.source import Source

            return preview_file(Source(call.path, call.options, host.settings.upload_limit))
        case calls.PreviewDataset():
            from consensa_analysis.previews import preview_dataset
            from consensa_store.project_storage import ProjectStorage

            return preview_dataset(ProjectStorage(host.engine, call.project), call.id)
        case calls.RenderFile():
            from consensa_worker.subprocesses.render_file import render_file

            render_file(host, call)
        case calls.WriteBatchTable():
            from consensa_worker.subprocesses.batch_table import write_batch_table

            write_batch_table(host, call)
        case calls.SaveModel():
            from consensa_worker.subprocesses.save_model import save_model

            return save_model(host, call)
        case calls.LoadReaders():
            import consensa_analysis.readers.table
            import consensa_worker.subprocesses.store_upload  # noqa: F401
        case calls.LoadKind():
            from consensa_worker.subprocesses.run_job import load_kind

            load_kind(call.kind)
        case calls.LoadDrawing():
            import consensa_analysis.report.canvas  # noqa: F401
    return None


def _next_request(requests: SimpleQueue[Any], host: Host) -> Any:
    with suppress(Empty):
        return requests.get(timeout=_PAUSE)
    host.cache.clear()
    gc.collect()  # An idle process allocates nothing, so the collector would never free the last job's data.
    return requests.get()


def _answer_or_error(call: calls.Call[Any], host: Host) -> object:
    try:
        with coded_errors(), disk_errors():
            return answer(call, host)
    except ConsensaError as error:
        return error.with_traceback(None)
    except OUTAGES as error:
        logging.getLogger(__name__).warning("The database did not answer: %s", error)
        return database_down()
    except Exception:
        logging.getLogger(__name__).exception("%s failed", type(call).__name__)
        return internal_error()


if __name__ == "__main__":
    main()
