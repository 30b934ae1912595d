"""Headers that keep every answer from other sites' pages, and from shared caches."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send

_DEFAULTS = {
    b"cache-control": b"no-store",
    b"content-security-policy": b"default-src 'none'; frame-ancestors 'none'",
    b"cross-origin-resource-policy": b"same-origin",
    b"referrer-policy": b"same-origin",
    b"x-content-type-options": b"nosniff",
}


class BrowserHeaders:
    """Adds those that the route has not set itself."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_defaults(message: Message) -> None:
            if message["type"] == "http.response.start":
                given = {name for name, _ in message["headers"]}
                lacking = [header for header in _DEFAULTS.items() if header[0] not in given]
                message["headers"] = [*message["headers"], *lacking]
            await send(message)

        await self._app(scope, receive, with_defaults)
