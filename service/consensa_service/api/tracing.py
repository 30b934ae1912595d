"""Each request gets an id, a line in the log and a measurement; an unforeseen error becomes a problem."""

import logging
import re
import secrets
import time

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from consensa_service.api import problems
from consensa_worker import logs

_USABLE_ID = re.compile(r"[\w.:-]{1,128}", re.ASCII)
_RESOURCE = re.compile(r"/v1/\w+/((job|batch|ds)_[0-9a-f]+)")
_PROBES = {"healthz", "readyz", "metrics"}

log = logging.getLogger(__name__)


class Tracing:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        given = Headers(scope=scope).get("x-request-id", "")
        id = given if _USABLE_ID.fullmatch(given) else f"req_{secrets.token_hex(8)}"
        began, status, subject = time.perf_counter(), 0, scope["path"]

        async def stamped(message: Message) -> None:
            nonlocal status, subject
            if message["type"] == "http.response.start":
                status, subject = message["status"], Headers(raw=message["headers"]).get("location", subject)
                message["headers"] = [*message["headers"], (b"x-request-id", id.encode())]
            await send(message)

        with logs.about(request_id=id):
            try:
                await self._app(scope, receive, stamped)
            except Exception as error:
                log.exception("The request failed")
                if not status:
                    await problems.response_to(error)(scope, receive, stamped)
            return _record(scope, status, subject, time.perf_counter() - began)


def _record(scope: Scope, status: int, subject: str, seconds: float) -> None:
    operation = getattr(scope.get("route"), "name", "other")
    if observe := getattr(scope["app"].state, "observe", None):
        observe(operation, status, seconds)
    if operation in _PROBES and status == 200:
        return
    fields = {"method": scope["method"], "path": scope["path"], "status": status, "seconds": round(seconds, 4)}
    if project := scope.get("state", {}).get("project"):
        fields["project"] = project
    if resource := _RESOURCE.match(subject):
        fields[f"{resource[2].replace('ds', 'dataset')}_id"] = resource[1]
    log.info("Answered", extra={"fields": fields})
