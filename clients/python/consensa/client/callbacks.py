"""The client's methods for callbacks."""

from collections.abc import Iterator
from typing import Any

from consensa.callbacks import Cancellation, Cancelled, Delivery, SigningSecret
from consensa.client.connection import Connection
from consensa.paging import Page


class CallbackMethods(Connection):
    def callbacks(self, **filters: Any) -> Iterator[Delivery]:
        """Newest first. The filters are `about`, which is a job's or a batch's id, and `state`."""
        return self._every(Page[Delivery], "/v1/callbacks", filters)

    def cancel_callbacks(self, *, id: str | None = None, about: str | None = None, url: str | None = None) -> int:
        """Stop sending pending callbacks: those that match all that is given or, with nothing given, every one.

        Parameters
        ----------
        id
            A callback's id.
        about
            A job's id, or a batch's, which covers its jobs too.
        url
            The exact `callback_url`.

        Returns
        -------
        int
            How many were cancelled.
        """
        which = Cancellation(id=id, about=about, url=url).model_dump(exclude_none=True)
        return self._ask(Cancelled, "POST", "/v1/callbacks/cancel", params=which).cancelled

    def signing_secret(self) -> str:
        """The secret with which to verify this project's callbacks."""
        return self._ask(SigningSecret, "GET", "/v1/callbacks/secret").secret
