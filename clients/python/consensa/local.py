"""Inputs that exist only in the caller's process, and stand in a spec where a server's ids would."""

import os
from typing import Any, Self

from pydantic import BaseModel, ValidationError, ValidationInfo, ValidatorFunctionWrapHandler

from consensa.named_versions import Version

IDS_ONLY = {"ids_only": True}
"""The validation context of a request to a server, in which nothing but an id names an input."""


class LocalInput(str):
    """Text in place of an id, which carries what it stands for.

    Attributes
    ----------
    source
        A path, a frame or an array; or, for a local dataset or result, the storage that holds it under this id.
    """

    source: Any

    @classmethod
    def of(cls, text: str, source: Any) -> Self:
        local = cls(text)
        local.source = source
        return local


def id_or_local(value: Any, validate_id: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
    """Validate a parameter that names an input. A dataset, a job or a result stands for its id."""
    if info.context == IDS_ONLY:
        return validate_id(value)
    if isinstance(value, Version):
        value = value.reference
    if isinstance(value, BaseModel):
        value = value.provenance.job if hasattr(value, "provenance") else getattr(value, "id", value)
    if isinstance(value, LocalInput):
        return value
    if isinstance(value, os.PathLike):
        return LocalInput.of(os.fspath(value), value)
    if hasattr(value, "shape") or (isinstance(value, list) and value):
        return LocalInput.of(f"<{type(value).__name__} at {id(value):#x}>", value)
    try:
        return validate_id(value)
    except ValidationError:
        if value and isinstance(value, str):  # Text that cannot be an id is a path.
            return LocalInput.of(value, value)
        raise


def local_inputs(value: Any) -> list[LocalInput]:
    """Those that a parameter holds, by itself or in its list or dict."""
    if isinstance(value, LocalInput):
        return [value]
    entries = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [local for entry in entries for local in local_inputs(entry)]
