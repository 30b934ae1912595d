"""A file that the server keeps as it was sent, so that it can be read again in another way."""

from datetime import datetime

from pydantic import BaseModel, Field


class KeptFile(BaseModel):
    """It is deleted with the last dataset that was read from it or, if none was, after a day."""

    id: str
    filename: str
    size: int = Field(description="In bytes.")
    sha256: str
    created_at: datetime
