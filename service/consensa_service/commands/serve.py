"""`consensa serve`."""

import logging
import signal
import socket
import sys
from argparse import Namespace

import uvicorn

from consensa_service.api import metrics
from consensa_service.api.access import Access
from consensa_service.api.app import create_app
from consensa_service.api.loopback import is_loopback
from consensa_service.backend import server_backend
from consensa_service.commands.storage import plain_errors, settings_of
from consensa_worker import logs

log = logging.getLogger(__name__)


def main(arguments: Namespace) -> None:
    logs.configure()
    # A request passes the GIL on dozens of times, and each time would wait 5 ms for a thread that checks a large batch.
    sys.setswitchinterval(0.0005)
    # uvicorn raises the signal again once it has stopped, which must still let the back end close.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    settings = settings_of(arguments)
    access = Access(keyless=settings.database_url is None and is_loopback(arguments.host))
    with plain_errors(), server_backend(settings) as backend:
        app = create_app(backend, access)
        metrics.install(app, backend)

        class Server(uvicorn.Server):
            async def startup(self, sockets: list[socket.socket] | None = None) -> None:
                await super().startup(sockets)
                mode = "production" if settings.production else "embedded"
                keys = "no key needed" if access.keyless else "API keys needed"
                address = _address(arguments.host, self.servers[0].sockets[0].getsockname()[1])
                log.info("Serving at %s (%s, %s)", address, mode, keys)
                advice = "" if access.keyless else " Sign in with a key from `consensa keys create`."
                if sys.stdout.isatty() or not settings.production:  # A container's one log must stay JSON.
                    print(f"Open {address} in a browser.{advice}", flush=True)

            async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
                backend.watcher.close()
                await super().shutdown(sockets)

        config = uvicorn.Config(
            app,
            arguments.host,
            arguments.port,
            ws="none",
            log_config=None,
            access_log=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=10,
        )
        Server(config).run()


def _address(host: str, port: int) -> str:
    """One that a browser can open. A server that listens at every address is named by its machine."""
    name = socket.gethostname() if host in ("0.0.0.0", "::", "") else host
    return f"http://[{name}]:{port}/" if ":" in name else f"http://{name}:{port}/"
