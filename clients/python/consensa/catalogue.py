"""The kinds that a server runs, as it describes them."""

from typing import Any

from pydantic import BaseModel, Field


class Kind(BaseModel):
    """All that is needed to make a form for one kind of job."""

    name: str
    description: str
    parameters: dict[str, Any] = Field(
        description="A JSON Schema. A parameter that takes datasets lists their types in `x-dataset-types`, and one "
        "that takes finished jobs lists their kinds in `x-job-kinds`. `x-saved-models` says that it takes those too."
    )
    example: dict[str, Any] = Field(description="Parameters. A kind's name stands for a finished job of that kind.")
