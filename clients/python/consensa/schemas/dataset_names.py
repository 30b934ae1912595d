"""Names for the datasets that a job sets side by side."""

from collections.abc import Collection, Sequence
from pathlib import PurePath
from typing import Annotated

from pydantic import Field

from consensa.datasets import Dataset
from consensa.errors import InvalidInput
from consensa.wording import listing

Name = Annotated[str, Field(min_length=1, max_length=255)]


def names_for(datasets: Sequence[Dataset], given: list[str] | None, taken: Collection[str] = ()) -> list[str]:
    """Those given or else the files' stems, which are numbered if they clash."""
    stems = [PurePath(dataset.filename.removesuffix(".gz")).stem[:200] or "table" for dataset in datasets]
    if len(set(stems) - set(taken)) < len(stems):
        stems = [f"{stem} ({number})" for number, stem in enumerate(stems, 1)]
    names = given or stems
    if not len(set(names) - set(taken)) == len(names) == len(datasets):
        other = f", other than {listing(list(taken))}" if taken else ""
        raise InvalidInput("invalid_parameter", f"`names` needs {len(datasets)} different names, one a dataset{other}.")
    return names
