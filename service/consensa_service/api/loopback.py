"""The guard of a server that needs no key, and so must answer this machine alone."""

import ipaddress

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from consensa.errors import Forbidden
from consensa_service.api.problems import respond


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class LoopbackOnly:
    """Keeps web pages away from a keyless server.

    A page of another site gives itself away by its Origin or, if its name was rebound to this machine, by Host. Its
    images, scripts and frames carry no Origin, and are known by Sec-Fetch-Site. Only its links may be followed.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            host = headers.get("host", "")
            name, _, port = host.rpartition(":")
            if not is_loopback(name if port.isdigit() else host):
                app = respond(Forbidden("foreign_host", "This server answers at localhost alone.").problem)
            elif headers.get("origin", f"http://{host}") != f"http://{host}" or _is_embedded_elsewhere(scope, headers):
                app = respond(Forbidden("foreign_origin", "This server does not answer other sites' pages.").problem)
        await app(scope, receive, send)


def _is_embedded_elsewhere(scope: Scope, headers: Headers) -> bool:
    is_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link
