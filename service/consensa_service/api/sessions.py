"""Signing a browser in and out."""

from fastapi import APIRouter, Request, Response

from consensa.errors import Unauthorized
from consensa.sessions import Session
from consensa_service.api import cookies
from consensa_service.api.access import BackendOf, CallerOf
from consensa_store import sessions
from consensa_store.keys import Caller

router = APIRouter(prefix="/v1/session", tags=["session"])


@router.get("")
async def get_session(caller: CallerOf) -> Session:
    """The project and the scope of the request's key or cookie."""
    return _session(caller)


@router.post("")
def sign_in(request: Request, response: Response, backend: BackendOf, caller: CallerOf) -> Session:
    """Set a cookie that stands for the request's key, for 30 days or until the key is revoked."""
    if caller.key is None or "authorization" not in request.headers:
        raise Unauthorized("key_required", "To sign in, send an API key, as `Authorization: Bearer KEY`.")
    with backend.engine.begin() as db:
        if earlier := cookies.token_of(request):
            sessions.end(db, earlier)
        token = sessions.begin(db, caller.key)
    cookies.set_token(request, response, token, sessions.LIFETIME)
    return _session(caller)


@router.delete("", status_code=204)
def sign_out(request: Request, response: Response, backend: BackendOf, _: CallerOf) -> None:
    """End the cookie's session. The key stays as it is."""
    if token := cookies.token_of(request):
        with backend.engine.begin() as db:
            sessions.end(db, token)
    cookies.set_token(request, response, "", 0)


def _session(caller: Caller) -> Session:
    return Session(project=caller.project, key=caller.key, scope=caller.scope)
