"""Serving the application at `/`, and the API's reference at `/docs`. Neither holds any project's data."""

import mimetypes
from pathlib import Path

from fastapi import APIRouter, FastAPI, Response
from fastapi.responses import FileResponse
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

_HERE = Path(__file__).parent
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'"
)

router = APIRouter(include_in_schema=False)


@router.get("/")
async def application() -> Response:
    """Under Trusted Types the browser refuses any text as markup, so a user's text can only be text."""
    policy = f"{_POLICY}; img-src 'self'; require-trusted-types-for 'script'; trusted-types 'none'"
    return FileResponse(_HERE / "index.html", headers={"Content-Security-Policy": policy})


@router.get("/docs")
async def reference() -> Response:
    policy = f"{_POLICY}; img-src 'self' data: blob:"
    return FileResponse(_HERE / "docs.html", headers={"Content-Security-Policy": policy})


class _Assets(StaticFiles):
    """A browser may keep these, but asks each time, so that it never mixes the modules of two releases."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


def install(app: FastAPI) -> None:
    mimetypes.add_type("text/javascript", ".js")  # Windows's registry may call it plain text, which no browser runs.
    app.include_router(router)
    app.mount("/static", _Assets(directory=_HERE / "static"), name="static")
    app.mount("/swagger", _Assets(packages=[("fastapi_offline", "static")]), name="swagger")
