"""The headers and query parameters that several routes take."""

import re
from typing import Annotated

from fastapi import Depends, Header, Query, Request
from pydantic import AfterValidator

LONGEST_WAIT = 300


async def _preferences(
    request: Request,
    _: Annotated[
        str, Header(alias="prefer", description=f"`wait=N` waits up to N seconds ({LONGEST_WAIT} at most) for the end.")
    ] = "",
) -> str:
    return ", ".join(request.headers.getlist("prefer"))


def _unquoted(key: str) -> str:
    """The header's specification has the key in double quotes, and most callers send it bare."""
    quoted = re.fullmatch(r'"((?:[^"\\]|\\["\\])+)"', key)
    return re.sub(r"\\(.)", r"\1", quoted[1]) if quoted else key


Prefer = Annotated[str, Depends(_preferences)]
IdempotencyKey = Annotated[
    str,
    Header(
        max_length=255,
        pattern=r"^[ -~]*$",
        description="The same request with the same key returns what it created the first time.",
    ),
    AfterValidator(_unquoted),
]
Cascade = Annotated[bool, Query(description="Cancel and delete the jobs that stand in the way.")]


def seconds_to_wait(prefer: str) -> int:
    asked = re.search(r'\bwait\s*=\s*"?([0-9]{1,9})', prefer, re.IGNORECASE)
    return min(int(asked[1]), LONGEST_WAIT) if asked else 0
