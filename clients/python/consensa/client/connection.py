"""What all of the client's methods share: one server, and its answers as models."""

import json
import os
from collections.abc import Iterator
from typing import Any, Self, TypeVar

from pydantic import BaseModel

from consensa.client.transport import Transport
from consensa.paging import Page

M = TypeVar("M", bound=BaseModel)


class Connection:
    def __init__(self, url: str | None = None, api_key: str | None = None, retry_for: float = 120) -> None:
        url = url or os.environ.get("CONSENSA_URL") or "http://127.0.0.1:8000"
        api_key = api_key or os.environ.get("CONSENSA_API_KEY") or ""
        self._transport = Transport(url.strip(), api_key.strip(), retry_for)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. A later request, such as for a result's table, opens it again."""
        self._transport.close()

    def _ask(self, model: type[M], method: str, path: str, **arguments: Any) -> M:
        return model.model_validate_json(self._transport.request(method, path, **arguments))

    def _list(self, model: type[M], path: str) -> list[M]:
        return [model.model_validate(entry) for entry in json.loads(self._transport.request("GET", path))]

    def _every(self, model: type[Page[M]], path: str, filters: dict[str, Any]) -> Iterator[M]:
        """The entries of a list that comes in pages."""
        query = {name: value for name, value in filters.items() if value is not None}
        while True:
            page = self._ask(model, "GET", path, params=query)
            yield from page.items
            if page.next_cursor is None:
                return
            query["cursor"] = page.next_cursor
