"""Writing the body of an upload to disk as it arrives."""

import asyncio
import hashlib
import tempfile
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from pathlib import Path
from typing import Annotated, Any, cast

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from consensa.errors import InvalidInput
from consensa_service.api.requests import bounded
from consensa_service.validation import takes_list

_BLOCK = 2**21


def _scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="consensa-") as folder:
        yield Path(folder, "upload")


Scratch = Annotated[Path, Depends(_scratch)]
"""A path for the request's use. It is removed after the answer has gone, since that takes a while for a large file."""


async def spool(request: Request, path: Path, limit: int, query: type[BaseModel]) -> tuple[dict[str, Any], str]:
    """Returns the fields of `query` that a form gave with the file, and the file's SHA-256."""
    body = cast(AsyncGenerator[bytes, None], bounded(request, limit, "upload_limit"))
    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        return {}, await _write(body, path)
    try:
        form = await MultiPartParser(request.headers, body, max_files=1, max_fields=256).parse()
    except (MultiPartException, ValueError, LookupError) as error:
        raise InvalidInput("unreadable_file", f"The form cannot be read: {error}") from error
    try:
        file = next((value for value in form.values() if isinstance(value, UploadFile)), None)
        if file is None:
            raise InvalidInput("unreadable_file", "The form holds no file.")
        options: dict[str, Any] = {"filename": (file.filename or "").encode(errors="replace").decode()[-255:] or None}
        for name, field in query.model_fields.items():
            if words := [word for word in form.getlist(name) if word and word is not file]:
                options[name] = words if takes_list(field) else words[-1]

        async def pieces() -> AsyncIterator[bytes]:
            while piece := await file.read(_BLOCK):
                yield piece

        return options, await _write(pieces(), path)
    finally:
        await form.close()


async def _write(pieces: AsyncIterator[bytes], path: Path) -> str:
    """Each block is hashed and written on two threads while the next arrives, so a slow disk stalls no request."""
    digest, block, size = hashlib.sha256(), list[bytes](), 0
    with path.open("wb") as file:

        async def flush(data: bytes) -> None:
            await asyncio.gather(run_in_threadpool(digest.update, data), run_in_threadpool(file.write, data))

        flushing = asyncio.create_task(asyncio.sleep(0))
        try:
            async for piece in pieces:
                block.append(piece)
                if (size := size + len(piece)) >= _BLOCK:
                    await flushing
                    flushing, block, size = asyncio.create_task(flush(b"".join(block))), [], 0
        finally:
            await flushing
        await flush(b"".join(block))
    return digest.hexdigest()
