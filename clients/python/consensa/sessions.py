"""Who a caller is."""

from typing import Literal

from pydantic import BaseModel, Field

Scope = Literal["full", "read", "assign"]


class Session(BaseModel):
    """The project that a key, or the cookie made from it, opens."""

    project: str
    key: str | None = Field(description="The key's id. Null on a server that needs none.")
    scope: Scope
