"""A small file sent inside its job, in place of a dataset's id."""

import csv
import io
from typing import Self

from pydantic import Field, model_validator

from consensa.datasets import Upload
from consensa.errors import TooLarge

MOST_BYTES = 2**20
FILENAME = "inline.csv"
"""Of one that is sent without a name."""


def too_large() -> TooLarge:
    return TooLarge("inline_limit", f"An inline dataset may have {MOST_BYTES:,} bytes. Upload this one.")


class Inline(Upload):
    """Give `text` or `rows`, of 1 MiB at most. The other fields are those of an upload."""

    text: str | None = Field(None, description="The file's content.", examples=["id,x,y\na,0,0\nb,0,1\nc,5,5\n"])
    rows: list[list[str | int | float | None]] | None = Field(
        None, description="A table, whose first row is the header. null is a missing value."
    )

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if (self.text is None) == (self.rows is None):
            raise ValueError("An inline dataset needs either `text` or `rows`")
        return self

    def content(self) -> bytes:
        """The file that it stands for."""
        if self.text is not None:
            return self.text.encode()
        table = io.StringIO()
        csv.writer(table).writerows(self.rows or [])
        return table.getvalue().encode()

    def options(self) -> Upload:
        given = self.model_dump(exclude={"text", "rows"}, exclude_none=True)
        return Upload.model_validate({"filename": FILENAME, **given, "encoding": "utf_8"})
