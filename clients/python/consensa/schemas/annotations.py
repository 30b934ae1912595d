"""A second table that describes the items, joined by id."""

from typing import Annotated

from pydantic import BaseModel, Field

from consensa.datasets import Dataset
from consensa.errors import InvalidInput
from consensa.spec import Inputs, upload_as
from consensa.vocabulary import Id
from consensa.wording import listing

AnnotationsId = Annotated[
    Id | None,
    Field(
        description="The id of a table that describes the items, joined by id. The dataset's own annotation "
        "columns are used too.",
        json_schema_extra=upload_as("annotations"),
    ),
]


class Mismatches(BaseModel):
    """The ids that the join could not pair."""

    without_annotations: list[str] = Field([], description="Items that the annotations lack.")
    without_items: list[str] = Field([], description="Rows of the annotations that name no item.")


def by_position(annotations: Dataset, n_items: int) -> bool:
    """A CLS file has no ids: its labels are in the order of the items, so it is refused unless it has as many."""
    positional = bool(annotations.facts.counts.get("by_position"))
    if positional and annotations.n_items != n_items:
        raise InvalidInput(
            "wrong_length",
            f"{annotations.filename} labels {annotations.n_items:,} items by position, but there are {n_items:,}.",
        )
    return positional


def annotations_of(inputs: Inputs, id: str | None, items: Dataset) -> Dataset | None:
    """A file uploaded without a `type` was read as a table, and serves as well."""
    annotations = inputs.dataset(id, "annotations", "table") if id else None
    if annotations:
        by_position(annotations, items.n_items)
    return annotations


def annotations_sentence(known: list[str]) -> str:
    """To follow the message that a column is not among them."""
    return f"The annotations are {listing(known, 20)}." if known else "There are no annotations."
