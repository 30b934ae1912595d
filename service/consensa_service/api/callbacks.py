"""The record of callbacks, and the secret that signs them."""

from typing import Annotated

from fastapi import APIRouter, Query, Request

from consensa.callbacks import Cancellation, Cancelled, Delivery, SigningSecret
from consensa.paging import Page
from consensa_service.api.access import BackendOf, Project
from consensa_service.api.threads import in_thread
from consensa_store import callbacks
from consensa_store.database import reading

router = APIRouter(prefix="/v1/callbacks", tags=["callbacks"])


@router.get("")
def list_callbacks(
    backend: BackendOf, project: Project, search: Annotated[callbacks.DeliverySearch, Query()]
) -> Page[Delivery]:
    """What has been sent, what is still being tried, and the last error of each."""
    with reading(backend.engine) as db:
        return callbacks.page(db, project, search)


@router.post("/cancel")
async def cancel_callbacks(
    request: Request, backend: BackendOf, project: Project, which: Annotated[Cancellation, Query()]
) -> Cancelled:
    """Stop sending the pending callbacks that match, or all the project's."""
    return Cancelled(cancelled=await in_thread(request, callbacks.cancel, backend.engine, project, which))


@router.get("/secret")
def get_signing_secret(backend: BackendOf, project: Project) -> SigningSecret:
    """The secret with which a receiver verifies this project's callbacks."""
    return SigningSecret(secret=callbacks.signing_secret(backend.engine, project))


@router.post("/secret")
def renew_signing_secret(backend: BackendOf, project: Project) -> SigningSecret:
    """Replace the secret. Every later attempt is signed with the new one."""
    return SigningSecret(secret=callbacks.signing_secret(backend.engine, project, renew=True))
