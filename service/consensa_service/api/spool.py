"""Writing the body of an upload to disk as it arrives."""

import asyncio
import shutil
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from consensa.errors import InvalidInput, spool_full
from consensa.spec_fields import takes_list
from consensa.validation import validated
from consensa_service.api.bodies import bounded
from consensa_worker.scratch import scratch_file

M = TypeVar("M", bound=BaseModel)

_BLOCK = 2**21


def _scratch() -> Iterator[Path]:
    with scratch_file() as path:
        yield path


Scratch = Annotated[Path, Depends(_scratch)]
"""A path for the request's use. It is removed after the answer has gone, since that takes a while for a large file."""


async def spool(request: Request, path: Path, limit: int, query: M) -> M:
    """Write the uploaded file to `path`. Returns `query` with the options that a form gave beside the file."""
    if shutil.disk_usage(path.parent).free < int(request.headers.get("content-length", 0)) <= limit:
        raise spool_full()
    body = cast(AsyncGenerator[bytes, None], bounded(request, limit, "upload_limit"))
    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        await _write(body, path)
        return query
    try:
        form = await MultiPartParser(request.headers, body, max_files=1, max_fields=256).parse()
    except (MultiPartException, ValueError, LookupError) as error:
        raise InvalidInput("unreadable_file", f"The form cannot be read: {error}") from error
    try:
        file = next((value for value in form.values() if isinstance(value, UploadFile)), None)
        if file is None:
            raise InvalidInput("unreadable_file", "The form holds no file.")
        options: dict[str, Any] = {"filename": (file.filename or "").encode(errors="replace").decode()[-255:] or None}
        for name, field in type(query).model_fields.items():
            if words := [word for word in form.getlist(name) if word and word is not file]:
                options[name] = words if takes_list(field) else words[-1]

        async def pieces() -> AsyncIterator[bytes]:
            while piece := await file.read(_BLOCK):
                yield piece

        await _write(pieces(), path)
        return validated(type(query), options | query.model_dump(exclude_defaults=True))
    finally:
        await form.close()


async def _write(pieces: AsyncIterator[bytes], path: Path) -> None:
    """Each block is written on a thread while the next arrives, so a slow disk stalls no request."""
    block, size, writing = list[bytes](), 0, asyncio.create_task(asyncio.sleep(0))
    with path.open("wb") as file:
        try:
            async for piece in pieces:
                block.append(piece)
                if (size := size + len(piece)) >= _BLOCK:
                    await writing
                    writing, block, size = asyncio.create_task(run_in_threadpool(file.writelines, block)), [], 0
        finally:
            await writing
        await run_in_threadpool(file.writelines, block)
