"""The kinds of job, with their parameters."""

from functools import cache

from fastapi import APIRouter

from consensa.catalogue import Kind
from consensa.kinds import KINDS
from consensa_service.api.access import Project

router = APIRouter(prefix="/v1/kinds", tags=["jobs"])


@router.get("")
def list_kinds(_: Project) -> list[Kind]:
    """Every kind, with the schema of its parameters."""
    return _catalogue()


@cache
def _catalogue() -> list[Kind]:
    kinds = []
    for name, spec in KINDS.items():
        schema = spec.model_json_schema()
        kinds.append(Kind(name=name, description=schema["description"], parameters=schema, example=spec.example))
    return kinds
