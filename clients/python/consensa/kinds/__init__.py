"""The job kinds. Each module here declares one, and is named after it."""

from collections.abc import Iterator, Mapping
from functools import cache
from pkgutil import iter_modules, resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from consensa.spec import Spec

DECLARATIONS = {kind: f"{__name__}.{kind}:{kind.title().replace('_', '')}" for _, kind, _ in iter_modules(__path__)}
"""Where each kind's class is."""

_load = cache(resolve_name)


class _Kinds(Mapping[str, "type[Spec[Any]]"]):
    """The classes by kind. Each is imported when it is first looked up."""

    def __getitem__(self, kind: str) -> "type[Spec[Any]]":
        spec: type[Spec[Any]] = _load(DECLARATIONS[kind])
        return spec

    def __iter__(self) -> Iterator[str]:
        return iter(DECLARATIONS)

    def __len__(self) -> int:
        return len(DECLARATIONS)


KINDS = _Kinds()


def parse_spec(fields: dict[str, Any]) -> "Spec[Any]":
    """The spec of a stored job."""
    return KINDS[fields["kind"]].model_validate(stored_parameters(fields))


def stored_parameters(fields: dict[str, Any]) -> dict[str, Any]:
    """A stored job's parameters, as a request for the same job."""
    return fields | {"preprocess": stored_preprocess(fields)} if "preprocess" in fields else fields


def stored_preprocess(fields: dict[str, Any]) -> dict[str, Any]:
    """A stored job's `preprocess`. One that was stored before `auto` existed took the named steps alone."""
    return {"auto": False, **fields["preprocess"]} if "preprocess" in fields else {}
