"""What models and recipes share: a name, and numbered versions that never change."""

import re
from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from consensa.tagging import Labels

_NAME = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}"
_REFERENCE = rf"({_NAME})(?:@([1-9][0-9]{{0,8}}))?"


def is_job_id(reference: str) -> bool:
    """Whether this is a job's id, which no name can be mistaken for."""
    return reference.startswith("job_")


def _no_job_id(name: str) -> str:
    if is_job_id(name):
        raise ValueError("A name cannot start with job_, as the ids of jobs do")
    return name


Name = Annotated[str, Field(pattern=rf"^{_NAME}$"), AfterValidator(_no_job_id)]
Reference = Annotated[str, Field(pattern=rf"^{_REFERENCE}$")]
"""`NAME` for the newest version, or `NAME@VERSION`."""


def split_reference(reference: str) -> tuple[str, int | None] | None:
    """The name and the version, if one is given. None for text that is no reference."""
    parts = re.fullmatch(_REFERENCE, reference)
    if parts is None:
        return None
    return parts[1], int(parts[2]) if parts[2] else None


class NewVersion(Labels):
    """What any request for a new version holds."""

    model_config = ConfigDict(extra="forbid")

    name: Name = Field(description="Up to 64 letters, digits and `_.-`. Saving a name again adds a version.")
    description: str | None = Field(None, max_length=2000, pattern=r"^[^\x00]*$", description="Your own note.")


class Version(BaseModel):
    """One saved version."""

    id: str
    name: str
    version: int = Field(description="From 1. A number is never used twice, even after a deletion.")
    description: str | None = None
    external_id: str | None = None
    tags: list[str] = []
    submitted_by: str | None = Field(None, description="The id of the key that saved it.")
    created_at: datetime

    @property
    def reference(self) -> str:
        """`NAME@VERSION`, which always means this version."""
        return f"{self.name}@{self.version}"
