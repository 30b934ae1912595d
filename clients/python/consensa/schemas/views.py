"""Several tables on the same items, joined by id."""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BaseModel, Field

from consensa.datasets import Dataset, Facts
from consensa.errors import InvalidInput
from consensa.jobs import Job
from consensa.preprocess import Preprocessed
from consensa.spec import Inputs
from consensa.vocabulary import Id
from consensa.wording import listing
from consensa.working_sizes import COMPONENTS

ViewName = Annotated[str, Field(min_length=1, max_length=64)]
Views = Annotated[dict[ViewName, Id], Field(min_length=1, max_length=20)]
"""Each view's name, and the id of its table."""


class ViewResult(BaseModel):
    """One view's part in a joint clustering."""

    name: str
    dataset: str
    n_items: int = Field(description="The items that have this view.")
    weight: float = Field(description="Its share of the joint variance. Noise gets next to none.")
    contribution: float | None = Field(description="Its share of the variance between the clusters; null for one.")
    ari_alone: float | None = Field(
        description="Between the joint clusters and as many found in this view alone, over the items that have it."
    )
    lacking: list[str] = Field(description="The items that other views have, and this one has not.")
    only_here: list[str] = Field(description="The items that no other view has.")
    preprocessing: Preprocessed


def check_one_source(dataset: str, views: dict[str, str] | None) -> None:
    """Refuse both, and neither."""
    if bool(dataset) == bool(views):
        raise InvalidInput("invalid_parameter", f"Give `dataset` or `views`{', not both' if dataset else ''}.")


def check_view_names(parameter: str, names: Iterable[str], views: Iterable[str]) -> None:
    known = list(views)
    if unknown := [name for name in names if name not in known]:
        there = f"The views are {listing(known, 20)}." if known else "There are no `views`."
        raise InvalidInput("unknown_view", f"`{parameter}` names {listing(unknown)}, which is no view. {there}")


def joint_dataset(views: list[Dataset]) -> Dataset:
    """The joint points as a job is checked and priced by them. The ids are unknown, so the largest view counts."""
    return views[0].model_copy(
        update={
            "n_items": max(view.n_items for view in views),
            "n_features": sum(min(view.n_features, COMPONENTS) for view in views),
            "items": "rows",
            "annotations": list(dict.fromkeys(name for view in views for name in view.annotations)),
            "facts": Facts(),
        }
    )


def side_by_side(views: list[Dataset]) -> Dataset:
    """The views as one table of all their features."""
    return joint_dataset(views).model_copy(update={"n_features": sum(view.n_features for view in views)})


def clustered_dataset(inputs: Inputs, job: dict[str, Any]) -> Dataset:
    """What a finished job clustered, from its parameters. Views stand as one table of all their features."""
    if views := [inputs.dataset(id, "table") for id in (job.get("views") or {}).values()]:
        return side_by_side(views)
    if job.get("metric") == "gower":
        return inputs.dataset(job["dataset"], "table", "annotations").model_copy(update={"type": "table"})
    return inputs.dataset(job["dataset"], "table", "molecules", "distances", "partitions")


def new_views(inputs: Inputs, views: dict[str, str] | None, job: Job) -> list[Dataset]:
    """The tables of new items, for the views of a finished job. They need not have every view."""
    trained = list(job.spec.get("views") or ())
    if not trained:
        raise InvalidInput("incompatible_model", f"Job {job.id} clustered one dataset, so give `dataset`, not `views`.")
    if not views:
        message = f"Job {job.id} clustered the views {listing(trained, 20)}, so give some or all of them as `views`."
        raise InvalidInput("incompatible_model", message)
    check_view_names("views", views, trained)
    return [inputs.dataset(id, "table") for id in views.values()]
