"""A model's fields, listed in its docstring, so that `help` and a notebook's `?` show what is declared once."""

import inspect
import re
import textwrap
from typing import Any

from pydantic import BaseModel
from pydantic.fields import FieldInfo

_SECTION = re.compile(r"(?:^|\n\n)(?=\w+\n-{3,}\n)")
"""Where a numpydoc section begins."""


def with_fields(model: type[BaseModel], heading: str) -> str:
    """The model's own docstring, with a numpydoc section of its fields before any other section."""
    fields = {name: field for name, field in model.model_fields.items() if name != "kind" and not field.exclude}
    entries = [_entry(name, field, with_default=heading == "Parameters") for name, field in fields.items()]
    prose, *sections = _SECTION.split(inspect.cleandoc(model.__doc__ or ""))
    listed = "\n".join([heading, "-" * len(heading), *entries])
    return "\n\n".join([prose, listed, *sections]).strip()


def prose_of(docstring: str) -> str:
    """What stands before the first section: all that the API's reference and the command line show."""
    return _SECTION.split(docstring)[0]


def keep_prose(schema: dict[str, Any]) -> None:
    """A `json_schema_extra` for a model whose docstring has sections."""
    if prose := prose_of(schema.pop("description", "")):
        schema["description"] = prose


def _entry(name: str, field: FieldInfo, with_default: bool) -> str:
    if with_default and not field.is_required():
        default = field.get_default(call_default_factory=True)
        name += " : optional" if default is None or isinstance(default, BaseModel) else f" : default {default!r}"
    return "\n".join(
        [name, *textwrap.wrap(field.description or "", 100, initial_indent="    ", subsequent_indent="    ")]
    )
