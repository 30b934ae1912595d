"""Checking a new recipe, and filling a job or an upload from a saved one."""

from typing import Any

from pydantic import ValidationError
from sqlalchemy import Connection, Engine

from consensa.errors import InvalidInput
from consensa.kinds import KINDS
from consensa.local import IDS_ONLY
from consensa.recipes import Recipe, RecipeRequest, merged
from consensa.schemas.subsets import item_datasets
from consensa.spec_fields import dataset_fields
from consensa.validation import invalid_parameters
from consensa.wording import listing
from consensa_store import datasets, jobs, recipes, resources, tables, versions
from consensa_store.database import in_project, reading
from consensa_store.versions import Author


def save(engine: Engine, author: Author, request: RecipeRequest) -> Recipe:
    """The new version, or the one that the same request saved before."""
    with in_project(engine, author.project, alone=True) as db:
        id = resources.earlier(db, tables.recipes, author.project, author.once)
        id = id or versions.add(db, tables.recipes, author, request, _contents(db, author.project, request))
        return recipes.by_id(db, author.project, id)


def find(engine: Engine, project: str, reference: Any) -> Recipe:
    if not isinstance(reference, str):
        raise InvalidInput("invalid_parameter", "`recipe` must be NAME or NAME@VERSION.")
    with reading(engine) as db:
        return recipes.get(db, project, reference)


def filled(recipe: Recipe, fields: dict[str, Any]) -> dict[str, Any]:
    """A job's fields over the recipe's. Its dataset or views, where inline, are read with the recipe's options."""
    if fields.get("kind", recipe.kind) != recipe.kind:
        raise InvalidInput("invalid_parameter", f"Recipe {recipe.reference} is for `kind` {recipe.kind}.")
    fields = merged({"kind": recipe.kind, **recipe.parameters}, fields)
    if isinstance(fields.get("dataset"), dict):
        fields["dataset"] = recipe.reading | fields["dataset"]
    if isinstance(views := fields.get("views"), dict):
        fields["views"] = {
            name: recipe.reading | view if isinstance(view, dict) else view for name, view in views.items()
        }
    return fields


def named_datasets(fields: dict[str, Any]) -> list[str]:
    """A job's dataset or views, where they are given by an id or a sample's name and so not read with the job."""
    views = fields["views"].values() if isinstance(fields.get("views"), dict) else []
    return [given for given in [fields.get("dataset"), *views] if given and isinstance(given, str)]


def check_reading(engine: Engine, project: str, recipe: Recipe, dataset: str) -> None:
    """Refuse a dataset that was uploaded without one of the recipe's options, as it cannot be read again."""
    with reading(engine) as db:
        stored = datasets.get(db, project, dataset)
    if (record := stored.reading) is None:
        return
    settled = {"type": stored.type, "items": stored.items or "rows"} | record.detected
    lacking = [
        name for name, value in recipe.reading.items() if name not in record.options and settled.get(name) != value
    ]
    if lacking:
        raise InvalidInput(
            "recipe_not_applied",
            f"Dataset {dataset} was uploaded without the recipe's {listing(lacking)}. "
            f"Upload it with `recipe={recipe.reference}`.",
        )


def _contents(db: Connection, project: str, request: RecipeRequest) -> dict[str, Any]:
    kind, parameters = request.kind, request.parameters
    options = request.reading.model_dump(exclude_none=True, exclude={"filename"})
    if request.job:
        job = jobs.succeeded(db, project, request.job)
        if kind not in (None, job.kind):
            raise InvalidInput("invalid_parameter", f"Job {job.id} is a {job.kind}, so leave `kind` out.")
        kind, inputs = job.kind, {"kind", *dataset_fields(job.kind)}
        parameters = merged({name: value for name, value in job.spec.items() if name not in inputs}, parameters)
        options = _shared_options(db, project, item_datasets(job.spec)) | options
        if job.spec.get("feature_list") and "features" not in request.parameters:
            raise InvalidInput(
                "invalid_parameter",
                f"Job {job.id} took its features from a `feature_list`, and a recipe holds no file. Give their names "
                "as `features`; or give an empty `features` here, and the `feature_list` with each job.",
            )
    if kind is None or kind not in KINDS:
        raise InvalidInput("invalid_parameter", f"Give a `job`, or a `kind`: one of {', '.join(KINDS)}.")
    _check_parameters(kind, parameters)
    return {"kind": kind, "parameters": parameters, "reading": options}


def _shared_options(db: Connection, project: str, ids: list[str]) -> dict[str, Any]:
    """The reading options with which all of these datasets were uploaded."""
    each = [record.options if (record := datasets.get(db, project, id).reading) else {} for id in ids]
    return {name: value for name, value in (each or [{}])[0].items() if all(one.get(name) == value for one in each)}


def _check_parameters(kind: str, parameters: dict[str, Any]) -> None:
    """Those that are left out may come with the job, so they are not missed here."""
    if inputs := [name for name in ("kind", *dataset_fields(kind)) if name in parameters]:
        raise InvalidInput("invalid_parameter", f"A recipe's `parameters` cannot hold {listing(inputs)}.")
    try:
        KINDS[kind].model_validate(parameters, context=IDS_ONLY)
    except ValidationError as error:
        if wrong := [entry for entry in error.errors() if entry["type"] != "missing"]:
            raise invalid_parameters(wrong) from error
