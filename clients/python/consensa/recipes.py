"""Reading options and parameters under a name."""

from typing import Any

from pydantic import Field

from consensa.datasets import Upload
from consensa.named_versions import NewVersion, Version
from consensa.vocabulary import Id


class RecipeRequest(NewVersion):
    """Save a way to read a file and run a job on it, as the next version of a name. Give `kind` or `job`."""

    kind: str | None = Field(None, max_length=64, description="The kind of job.")
    parameters: dict[str, Any] = Field({}, description="Any of the kind's parameters but its datasets.")
    reading: Upload = Field(Upload(), description="Any options of an upload but `filename`.")
    job: Id | None = Field(
        None, description="A finished job whose kind, parameters and reading options are taken. Those given win."
    )


class Recipe(Version):
    """One version of a recipe. Name it as `recipe` in a job or an upload."""

    kind: str
    parameters: dict[str, Any]
    reading: dict[str, Any]


def merged(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """`base` with the fields of `over`. Groups that both have, such as `preprocess`, are merged field by field."""
    nested = {name for name in over if isinstance(base.get(name), dict) and isinstance(over[name], dict)}
    return base | over | {name: merged(base[name], over[name]) for name in nested}
