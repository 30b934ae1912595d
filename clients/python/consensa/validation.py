"""Reading pydantic: what a field holds, and its complaints as one message that names each parameter."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from pydantic.fields import FieldInfo

from consensa.datasets import DatasetType
from consensa.errors import InvalidInput
from consensa.kinds import KINDS

_PLACES = {"body", "query", "path", "header", *KINDS}


def dataset_types(field: FieldInfo) -> list[DatasetType]:
    """Empty unless the field holds dataset ids."""
    extra: Any = field.json_schema_extra or {}
    return list(extra.get("x-dataset-types", []))


@cache
def dataset_fields(kind: str) -> list[str]:
    """The kind's parameters that take dataset ids, and so inline datasets."""
    return [name for name, about in KINDS[kind].model_fields.items() if dataset_types(about)]


@cache
def named_dataset_fields(kind: str) -> list[str]:
    """Those of them that take datasets by name."""
    return [name for name in dataset_fields(kind) if takes_names(KINDS[kind].model_fields[name])]


def takes_list(field: FieldInfo) -> bool:
    """Whether the field accepts a list."""
    return '"array"' in json.dumps(TypeAdapter(field.annotation or Any).json_schema())


def takes_names(field: FieldInfo) -> bool:
    """Whether the field holds datasets, each under a name."""
    return bool(dataset_types(field)) and '"object"' in json.dumps(TypeAdapter(field.annotation or Any).json_schema())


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
