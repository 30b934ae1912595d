"""The built-in amino-acid descriptor sets."""

from typing import Annotated

from fastapi import APIRouter, Path

from consensa.schemas.descriptors import DescriptorSet
from consensa_analysis.data import descriptor_sets
from consensa_service.api.access import Project

router = APIRouter(prefix="/v1", tags=["datasets"])


@router.get("/descriptor-sets")
def list_descriptor_sets(_: Project) -> list[DescriptorSet]:
    """The 13 sets of van Westen et al. 2013, with their values and citations."""
    return descriptor_sets.every()


@router.get("/descriptor-sets/{name}")
def get_descriptor_set(
    _: Project, name: Annotated[str, Path(openapi_examples={"vhse": {"value": "vhse"}})]
) -> DescriptorSet:
    return descriptor_sets.get(name)
