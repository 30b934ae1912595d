"""The fewest parameters that resolve to a job's spec."""

from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from consensa.checking import Lookup
from consensa.errors import ConsensaError
from consensa.jobs import Job
from consensa.kinds import KINDS, parse_spec
from consensa.local import IDS_ONLY


def shortest_request(job: Job, lookup: Lookup) -> dict[str, Any]:
    """Drop one parameter after another, as long as the spec comes out the same without it."""
    try:
        spec = parse_spec(job.spec)
    except (ValidationError, TypeError):  # A batch keeps a request that was refused, as it was sent.
        return job.spec
    wanted = spec.model_dump(mode="json")

    def suffices(request: dict[str, Any]) -> bool:
        try:
            resolved = KINDS[job.kind].model_validate(request, context=IDS_ONLY).resolve(lookup)
        except (ValidationError, ConsensaError):
            return False
        return resolved.model_dump(mode="json") == wanted

    request = spec.model_dump(mode="json", exclude_defaults=True)
    while (shorter := next(filter(suffices, _each_without_one(request)), None)) is not None:
        request = shorter
    return {"kind": job.kind, **request}


def _each_without_one(fields: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for name, value in fields.items():
        yield {other: fields[other] for other in fields if other != name}
        if isinstance(value, dict):
            yield from (fields | {name: rest} for rest in _each_without_one(value))
