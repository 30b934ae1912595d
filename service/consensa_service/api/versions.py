"""What the routes of models and of recipes share."""

from collections.abc import Callable
from typing import TypeVar

from fastapi import Request, Response

from consensa.named_versions import NewVersion, Version
from consensa_service.api.bodies import body_of, parsed
from consensa_service.api.threads import in_thread
from consensa_store.keys import Caller
from consensa_store.resources import once
from consensa_store.versions import Author

Asked = TypeVar("Asked", bound=NewVersion)
Saved = TypeVar("Saved", bound=Version)


async def save_version(
    request: Request,
    response: Response,
    caller: Caller,
    idempotency_key: str,
    body_model: type[Asked],
    save: Callable[[Author, Asked], Saved],
) -> Saved:
    """Parse the body, `save` it in the caller's name, and give the new version's address as `Location`."""

    def parse_and_save(body: bytes) -> Saved:
        asked = parsed(body, body_model)
        return save(Author(caller.project, caller.key, once(idempotency_key, asked.model_dump())), asked)

    saved = await in_thread(request, parse_and_save, await body_of(request))
    response.headers["Location"] = f"{request.scope['route'].path}/{saved.reference}"
    return saved
