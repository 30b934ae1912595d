"""The top of a file or of a dataset, for a person to look at."""

from pydantic import BaseModel, Field

from consensa.datasets import Role


class Preview(BaseModel):
    """The first rows, as text. A long cell is cut short, and a missing one is empty."""

    columns: list[str] = Field(description="Their names: of a file the first 100,000, of a dataset the first 200.")
    roles: list[Role] | None = Field(None, description="Of each column. Null for a file, which has none until read.")
    rows: list[list[str]]
    n_columns: int = Field(description="How many columns there are in all.")
