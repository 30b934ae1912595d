"""A result as a server would send it: through JSON, so that NumPy's numbers become Python's, and NaN becomes None."""

import math
from collections.abc import Iterator

from pydantic import BaseModel

from consensa.results import Result

_LONG = 10_000


def as_served(result: Result) -> Result:
    """It takes the long lists out of `result`. They go around the JSON, which for a million items takes gigabytes."""
    set_aside = []
    for part in _parts(result):
        set_aside.append({name: value for name, value in part if _is_long_and_plain(value)})
        vars(part).update({name: [] for name in set_aside[-1]})
    served = type(result).model_validate_json(result.model_dump_json())
    for part, lists in zip(_parts(served), set_aside, strict=True):
        vars(part).update(lists)
    return served


def _parts(result: Result) -> Iterator[BaseModel]:
    """The result, and its entries for each k."""
    yield result
    yield from getattr(result, "by_k", None) or []


def _is_long_and_plain(value: object) -> bool:
    """Whether it is a long list that JSON would not change."""
    if not isinstance(value, list) or len(value) < _LONG:
        return False
    types = set(map(type, value))
    return types <= {int, bool, str} or (types <= {float, type(None)} and math.isfinite(sum(filter(None, value))))
