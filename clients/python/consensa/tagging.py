"""The caller's own names for things, and the pages in which things are listed."""

from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, Field

from consensa.datasets import Dataset

T = TypeVar("T")

Label = Annotated[str, Field(min_length=1, max_length=255, pattern=r"^[^\x00-\x1f]+$")]


class Labels(BaseModel):
    """They can be searched for, and change no result."""

    external_id: Label | None = Field(None, description="Your own id for it. It need not be unique.")
    tags: list[Label] = Field([], max_length=32, description="Your own words to find it by.")


class LabelledDataset(Labels, Dataset):
    """A stored, parsed file."""

    file: str | None = Field(None, description="The id of the kept file that it was read from, if there is one.")
    may_be_transposed: bool = Field(
        False, description="The table may be genes × samples, so a clustering is refused until it is read with `items`."
    )


class Page(BaseModel, Generic[T]):
    """Part of a list, newest first."""

    items: list[T]
    next_cursor: str | None = Field(description="Give it as `cursor` for the next page; null on the last one.")
