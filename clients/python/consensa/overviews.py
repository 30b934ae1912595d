"""The part of a result that does not grow with its items."""

from pydantic import BaseModel, Field

from consensa.results import File

OVERVIEW = "overview.json"
"""Its name among a job's files. No result lists it."""


class Overview(BaseModel):
    """What a page needs in order to show a result of any kind and size."""

    summary: list[str]
    warnings: list[str]
    files: list[File]
    sizes: dict[int, int] = Field(
        description="The items in each cluster, in order; -1 is noise. Empty unless the result gives each item's."
    )
    is_clustering: bool = Field(description="Whether the job found those clusters itself.")
    of_compounds: bool = Field(description="Whether it describes them as clusters of molecules.")
    new_dataset: str | None = Field(description="The id of the dataset that the job made, if any.")
