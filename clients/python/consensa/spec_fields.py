"""What a kind's parameters take: datasets, finished jobs, a list, or datasets by name."""

import json
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from pydantic.fields import FieldInfo

from consensa.datasets import DatasetType
from consensa.kinds import KINDS


def dataset_types(field: FieldInfo) -> list[DatasetType]:
    """Empty unless the field holds dataset ids."""
    return list(_extra(field).get("x-dataset-types", []))


def implied_reading(types: list[DatasetType]) -> dict[str, Any]:
    """The upload's options for a file given to a parameter of these types. If a table will do, the reader decides."""
    return {} if "table" in types else {"type": types[0]}


@cache
def job_fields(kind: str) -> list[str]:
    """The kind's parameters that name a finished job."""
    return [name for name, about in KINDS[kind].model_fields.items() if "x-job-kinds" in _extra(about)]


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


def _extra(field: FieldInfo) -> Any:
    return field.json_schema_extra or {}
