"""Validating a request, with pydantic's complaints as one message that names each parameter."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from consensa.errors import InvalidInput
from consensa.kinds import KINDS
from consensa.spec import Spec

M = TypeVar("M", bound=BaseModel)

_PLACES = {"body", "query", "path", "header", *KINDS}


def spec_class(kind: Any) -> type[Spec[Any]]:
    """The class of the kind that a request names."""
    if not isinstance(kind, str) or kind not in KINDS:
        raise InvalidInput("invalid_parameter", f"`kind` must be one of {', '.join(KINDS)}.")
    return KINDS[kind]


def validated(model: type[M], fields: dict[str, Any]) -> M:
    """The fields as the model, or else `InvalidInput`."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise invalid_parameters(error.errors()) from None


def invalid_parameters(errors: Sequence[Mapping[str, Any]]) -> InvalidInput:
    """The coded error for pydantic's complaints, with one sentence for each parameter."""
    # A value that fits no side of a union draws a complaint from each; the one past the type check says most.
    messages: dict[str, str] = {}
    for error in sorted(errors, key=lambda error: error["type"].endswith("_type")):
        steps = [step for step in error["loc"] if isinstance(step, str) and step not in _PLACES]
        name = ".".join(step for step in steps if "[" not in step and not step.startswith("constrained-"))
        message = "No such parameter" if error["type"] == "extra_forbidden" else error["msg"]
        messages.setdefault(name, f"`{name}`: {message}." if name else f"{message}.")
    detail = " ".join(list(messages.values())[:10]).replace("Value error, ", "").replace("..", ".")
    return InvalidInput("invalid_parameter", detail.encode(errors="replace").decode())
