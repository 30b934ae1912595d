"""The caller's own names for things: an external id and tags."""

from typing import Annotated

from pydantic import BaseModel, Field

Label = Annotated[str, Field(min_length=1, max_length=255, pattern=r"^[^\x00-\x1f]+$")]


class Labels(BaseModel):
    """They can be searched for, and change no result."""

    external_id: Label | None = Field(None, description="Your own id for it. It need not be unique.")
    tags: list[Label] = Field([], max_length=32, description="Your own words to find it by.")
