"""A server that lives as long as one command, so that `run` takes the same path with and without a URL."""

import os
import secrets
import socket
import threading
from argparse import Namespace
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager

from consensa import Client
from consensa_service.commands.storage import plain_errors, settings_of
from consensa_store.settings import Settings
from consensa_worker.subprocesses.calls import LoadDrawing, LoadKind, LoadReaders
from consensa_worker.subprocesses.pool import Pool


def client_for(arguments: Namespace) -> AbstractContextManager[Client]:
    """A client of the server that `CONSENSA_URL` names, or else of a private one."""
    return Client() if os.environ.get("CONSENSA_URL") else embedded_client(arguments)


@contextmanager
def embedded_client(arguments: Namespace) -> Iterator[Client]:
    """Most of a small run is spent on imports, so they are spread over the cores and repeated as little as can be.

    One subprocess reads the input, runs the job and draws. It starts before this process loads the server. The
    others only help to draw, and start once this process has left them a core.
    """
    settings = embedded_settings(arguments)
    if arguments.command != "run":  # It may need no subprocess, so none is started ahead.
        with closing(Pool(settings, [[]])) as pool, _client(settings, pool) as client:
            yield client
        return
    running = LoadKind(arguments.kind)
    others = min(settings.helpers, settings.threads) - 1
    with closing(Pool(settings, [[LoadReaders(), running], *[[running, LoadDrawing()]] * others])) as pool:
        pool.start(1)
        with _client(settings, pool) as client:
            pool.start(pool.size)
            yield client


def embedded_settings(arguments: Namespace) -> Settings:
    """The command's, without any Postgres or Redis that the environment names."""
    return settings_of(arguments).model_copy(update={"database_url": None, "broker_url": None})


@contextmanager
def _client(settings: Settings, pool: Pool) -> Iterator[Client]:
    with plain_errors(), served(settings, pool) as (url, key), Client(url, key) as client:
        yield client


@contextmanager
def served(settings: Settings, pool: Pool) -> Iterator[tuple[str, str]]:
    """The address of a server on loopback, and the key without which it serves nobody."""
    import uvicorn

    from consensa_service.api.access import Access
    from consensa_service.api.app import create_app
    from consensa_service.backend import command_backend

    with command_backend(settings, pool) as backend, socket.create_server(("127.0.0.1", 0)) as listener:
        # asyncio does not do this for a socket that it is handed, and an answer's body would then wait 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        key = secrets.token_urlsafe(32)
        # The thread lasts until the process ends. uvloop could crash then, by calling into a finalised interpreter.
        app = create_app(backend, Access(secret=key))
        config = uvicorn.Config(app, loop="asyncio", log_level="error", ws="none", timeout_keep_alive=75)
        threading.Thread(target=uvicorn.Server(config).run, args=[[listener.dup()]], daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}", key
