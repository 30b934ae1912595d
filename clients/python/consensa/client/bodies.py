"""The JSON of a request for a job."""

from collections.abc import Mapping
from typing import Any

from consensa.client.routes import reference_of
from consensa.errors import InvalidInput
from consensa.jobs import Envelope
from consensa.local import local_inputs
from consensa.recipes import Recipe
from consensa.spec import Spec

Request = Spec[Any] | Mapping[str, Any]
"""A spec, or the JSON of a request, which may hold an inline table."""


def job_body(spec: Request, recipe: Recipe | str | None) -> dict[str, Any]:
    """Beside a recipe, a spec gives only the parameters that were set, so that its defaults override nothing."""
    named = {"recipe": reference_of(recipe)} if recipe else {}
    if not isinstance(spec, Spec):
        return {**spec, **named}
    if local := local_inputs(dict(spec)):
        raise InvalidInput(
            "invalid_parameter",
            f"{local[0]} is in this process, not on the server. Send data with `Client.upload`, or use `consensa.run`.",
        )
    return {"kind": spec.kind, **spec.model_dump(mode="json", exclude_unset=bool(recipe)), **named}


def envelope_body(fields: dict[str, Any]) -> dict[str, Any]:
    return Envelope(**fields).model_dump(exclude_defaults=True)
