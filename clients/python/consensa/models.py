"""Finished clusterings under a name, for `assign`."""

from typing import Literal

from pydantic import BaseModel, Field

from consensa.named_versions import NewVersion, Version
from consensa.vocabulary import Id, K


class ModelRequest(NewVersion):
    """Save a finished clustering as the next version of a name."""

    job: Id = Field(description="The id of a finished cluster, consensus, explore, ensemble or linkage_grid job.")
    k: K | None = Field(None, description="Take the job's clusters at this k, one that it tried; by default its own.")


class Move(BaseModel):
    """A sample of both versions that has changed its cluster."""

    id: str
    was: int
    now: int


class Changes(BaseModel):
    """How a version's clusters relate to those of the version before it."""

    since: int = Field(description="That version.")
    matched_by: Literal["ids", "placement", "nothing"] = Field(
        description="ids: the samples that both have. placement: where that version puts this one's samples. "
        "nothing: the two cannot be compared, so every cluster has a new number."
    )
    n_compared: int = Field(description="This version's samples that have a cluster, or are noise, under that one.")
    n_moved: int
    added: list[int] = Field(description="Clusters with a number that no earlier version has used.")
    retired: list[int] = Field(description="That version's clusters which have no match here.")


class ModelContents(BaseModel):
    """What was worked out when a version was saved."""

    sizes: dict[int, int] = Field(description="The training items in each cluster, by the model's numbers.")
    renumbered: dict[int, int] = Field(description="The model's number for each of the job's, where the two differ.")
    changes: Changes | None = Field(description="Null for a first version.")


class ModelVersion(ModelContents, Version):
    """One version of a model. It keeps its job and its dataset from deletion."""

    job: str
    dataset: str = Field(description="The id of the training items.")
    k: int | None = Field(description="As it was asked for; null for the job's own.")


class SavedModel(ModelVersion):
    """A version, with the samples that it moved."""

    moved: list[Move]
