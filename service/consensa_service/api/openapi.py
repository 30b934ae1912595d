"""The OpenAPI document. The kinds' schemas are added on first request, which keeps them out of start-up."""

from typing import Any

from fastapi import FastAPI
from pydantic.json_schema import models_json_schema

from consensa.batches import BatchRequest
from consensa.callbacks import Event
from consensa.errors import Problem
from consensa.inline import Inline
from consensa.jobs import Envelope
from consensa.kinds import KINDS
from consensa.models import ModelRequest
from consensa.recipes import RecipeRequest
from consensa.spec_fields import dataset_fields
from consensa_service.api import examples
from consensa_service.api.examples import Examples
from consensa_service.api.uploads import UploadQuery

_REFERENCE = "#/components/schemas/{model}"
_RECIPE = {"type": "string", "description": "A saved recipe, NAME or NAME@VERSION, that gives what is left out here."}


def install(app: FastAPI) -> None:
    plain = app.openapi

    def openapi() -> dict[str, Any]:
        return app.openapi_schema or _completed(plain())

    app.openapi = openapi  # type: ignore[method-assign]


def _completed(document: dict[str, Any]) -> dict[str, Any]:
    results = list(dict.fromkeys(spec.result_type() for spec in KINDS.values()))
    models = [*KINDS.values(), *results, Inline, Envelope, BatchRequest, ModelRequest, RecipeRequest, Event, Problem]
    models.append(UploadQuery)
    by_model, definitions = models_json_schema([(model, "validation") for model in models], ref_template=_REFERENCE)
    references = {model: reference for (model, _), reference in by_model.items()}
    schemas = document["components"]["schemas"] = definitions["$defs"] | document["components"]["schemas"]

    def schema_of(model: Any) -> Any:
        return schemas[references[model]["$ref"].rpartition("/")[2]]

    for kind, spec in KINDS.items():
        schema = schema_of(spec)
        schema["required"] = ["kind", *schema.get("required", [])]
        schema["properties"] |= schema_of(Envelope)["properties"] | {"recipe": _RECIPE}
        for name in dataset_fields(kind):
            schema["properties"][name] = _or_inline(schema["properties"][name], references[Inline])
    mapping = {kind: references[spec]["$ref"] for kind, spec in KINDS.items()}
    job = {
        "oneOf": [{"$ref": to} for to in mapping.values()],
        "discriminator": {"propertyName": "kind", "mapping": mapping},
    }
    paths = document["paths"]
    paths["/v1/jobs"]["post"]["requestBody"] = _body(job, *examples.jobs())
    paths["/v1/batches"]["post"]["requestBody"] = _body(references[BatchRequest], examples.BATCHES)
    paths["/v1/models"]["post"]["requestBody"] = _body(references[ModelRequest], later=examples.LATER_MODELS)
    result = paths["/v1/jobs/{id}/result"]["get"]["responses"]["200"]
    result["content"]["application/json"]["schema"] = {"anyOf": [references[model] for model in results]}
    ended = {"summary": "A job or batch has ended", "requestBody": _body(references[Event])}
    document["webhooks"] = {"ended": {"post": ended | {"responses": {"2XX": {"description": "Delivered."}}}}}
    return document


def _or_inline(schema: dict[str, Any], inline: dict[str, Any]) -> dict[str, Any]:
    """The schema, with an inline dataset allowed wherever it allows an id."""
    if "anyOf" in schema:
        return schema | {"anyOf": [_or_inline(option, inline) for option in schema["anyOf"]]}
    if schema.get("type") == "array":
        return schema | {"items": _or_inline(schema["items"], inline)}
    if schema.get("type") == "object":
        return schema | {"additionalProperties": _or_inline(schema["additionalProperties"], inline)}
    if schema.get("type") != "string":
        return schema
    notes = {name: value for name, value in schema.items() if name in ("title", "description", "x-dataset-types")}
    return notes | {"anyOf": [{name: value for name, value in schema.items() if name not in notes}, inline]}


def _body(schema: dict[str, Any], now: Examples | None = None, later: Examples | None = None) -> dict[str, Any]:
    """`later` are kept apart from `examples`, which run as they stand. The page at `/docs` shows both."""
    content: dict[str, Any] = {"schema": schema}
    if now:
        content["examples"] = now
    if later:
        content["x-later-examples"] = later
    return {"required": True, "content": {"application/json": content}}
