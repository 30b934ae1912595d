"""Logs as one JSON object a line, each with the ids of the request or job that it is about."""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

context: ContextVar[Mapping[str, str] | None] = ContextVar("log context", default=None)


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **(context.get() or {}),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


def configure(level: int = logging.INFO) -> None:
    """Consensa's own messages from `level` up, and the libraries' warnings, go to the standard error."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Json())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for name in ("consensa_service", "consensa_worker"):
        logging.getLogger(name).setLevel(level)


@contextmanager
def about(**ids: str) -> Iterator[None]:
    """Add these ids to every line that is logged meanwhile."""
    token = context.set({**(context.get() or {}), **ids})
    try:
        yield
    finally:
        context.reset(token)
