"""A request as a Python script. Whatever a user wrote goes through `repr`."""

from typing import Any

from consensa.kinds import KINDS
from consensa_service.repetition.sources import Source


def script_for(request: dict[str, Any], sources: dict[str, Source], url: str) -> str:
    spec = KINDS[request["kind"]]
    names = [name for name in request if name in spec.model_fields and name != "kind"]
    lines = [
        f"from consensa import Client, {spec.__name__}",
        "",
        f"client = Client({url!r})",
        f"spec = {spec.__name__}(",
        *(f"    {name}={_expression(request[name], sources)}," for name in names),
        ")",
        "result = client.run(spec)",
        "result.save('results')",
    ]
    return "\n".join(lines) + "\n"


def _expression(value: Any, sources: dict[str, Source]) -> str:
    if isinstance(value, list):
        return "[" + ", ".join(_expression(entry, sources) for entry in value) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_expression(entry, sources)}" for key, entry in value.items()) + "}"
    if (source := sources.get(value)) is None:
        return repr(value)
    arguments = [repr(source.name), *(f"{name}={option!r}" for name, option in source.options.items())]
    return f"client.{'sample' if source.is_sample else 'upload'}({', '.join(arguments)})"
