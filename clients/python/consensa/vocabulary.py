"""Parameter types that mean the same in every kind."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, GetPydanticSchema, StrictInt, WrapValidator

from consensa.local import id_or_local

Metric = Literal["euclidean", "manhattan", "chebyshev", "pearson", "spearman", "cosine", "jaccard", "hamming"]
Linkage = Literal["single", "complete", "average", "weighted", "ward", "centroid", "median"]
Fingerprint = Literal["ecfp4", "ecfp6", "fcfp4", "fcfp6", "maccs", "crippen"]

Id = Annotated[str, Field(min_length=1, max_length=64, pattern=r"^[\w.-]+$"), WrapValidator(id_or_local)]
"""Of a dataset or a job. In Python the thing itself will do, and for `consensa.run` a path, a frame or an array."""
IdOrEmpty = Annotated[str, Field(max_length=64, pattern=r"^[\w.-]*$"), WrapValidator(id_or_local)]
Fraction = Annotated[float, Field(gt=0, le=1)]
K = Annotated[StrictInt, Field(ge=2, le=60_000)]


def as_list(value: int | Sequence[int] | None) -> list[int]:
    """One k or several, sorted and without repeats."""
    return [] if value is None else [value] if isinstance(value, int) else sorted(set(value))


def _plain(value: Any) -> Any:
    """Ranges and NumPy values as lists and ints."""
    if isinstance(value, range):
        return list(value[:1001])
    return value.tolist() if hasattr(value, "tolist") else value


Ks = Annotated[
    int | Sequence[int],
    GetPydanticSchema(lambda _, handler: handler(K | Annotated[list[K], Field(min_length=1, max_length=1000)])),
    BeforeValidator(_plain),
]
