"""The stored form of a dataclass: one line of JSON, then the raw bytes of its arrays.

The line holds the fields, and each array's type and shape. So nothing stored is a pickle, and a table streams in
and out without a full copy in memory.

Releases 0.1.0 and 0.2.0 narrowed large arrays: they stored the values × 10^`decimals` as integers, the least of which
stands for NaN, and apart from them the `misfits`. Those are read, and never written.

Fields are found by name: stored data outlives a release as long as no field is renamed and each new one has a default.
Supported: numeric arrays, nested dataclasses, lists, dicts with text keys, JSON's scalars, and any of these or None.
"""

import hashlib
import io
import json
from collections.abc import Iterable
from dataclasses import dataclass, fields, is_dataclass
from functools import cache, partial
from types import NoneType, UnionType
from typing import Any, BinaryIO, TypeVar, Union, cast, get_args, get_origin, get_type_hints

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints

T = TypeVar("T")


@dataclass(frozen=True)
class Misfits:
    """The values of a narrowed array that its integers could not hold."""

    positions: Ints
    values: Floats


_Waiting = tuple[Array, dict[str, Any], Misfits | None]
"""An array that is yet to be filled, its description in the line of JSON, and its misfits."""

_hints = cache(get_type_hints)


class _Joined(io.RawIOBase):
    """Pieces of bytes, read as one file."""

    def __init__(self, pieces: Iterable[bytes | memoryview]) -> None:
        self._pieces = filter(len, pieces)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._pieces, b""))
        count = min(len(buffer), len(rest))
        buffer[:count] = rest[:count]
        self._rest = rest[count:]
        return count


def stream(value: object) -> BinaryIO:
    """The stored form, as a file that reads straight from the value's arrays."""
    return io.BufferedReader(_Joined(_pieces(value)))


def pack(value: object) -> bytes:
    """The stored form, as bytes."""
    return b"".join(_pieces(value))


def sha256(value: object) -> str:
    """The hash of the stored form, which is not held whole for it."""
    digest = hashlib.sha256()
    for piece in _pieces(value):
        digest.update(piece)
    return digest.hexdigest()


def copy(value: T) -> T:
    """The value as it would be after storing and loading."""
    return load(_pieces(value), type(value))


def load(pieces: Iterable[bytes | memoryview], cls: type[T]) -> T:
    """The value whose stored form arrives in these pieces."""
    file = io.BufferedReader(_Joined(pieces))
    waiting = dict[int, _Waiting]()
    value = _decoded(json.loads(file.readline()), cls, waiting)
    for _, (flat, description, misfits) in sorted(waiting.items()):
        if description.get("decimals") is None:
            _filled(flat, file)
            continue
        for block in np.array_split(flat, 1 + len(flat) // 2**17):
            integers = _filled(np.empty(len(block), description["type"]), file)
            missing = integers == np.iinfo(integers.dtype).min
            block[:] = np.where(missing, np.nan, integers / 10 ** description["decimals"])
        if misfits:
            flat[misfits.positions] = misfits.values
    return cast(T, value)


def _pieces(value: object) -> list[bytes | memoryview]:
    arrays: list[Array] = []
    line = json.dumps(value, default=partial(_encoded, arrays=arrays), separators=(",", ":")).encode()
    return [line, b"\n", *map(_bytes_of, arrays)]


def _encoded(part: Any, arrays: list[Array]) -> Any:
    """What JSON lacks, in its terms. An array is added to `arrays`."""
    if isinstance(part, np.generic):
        return part.item()
    if not isinstance(part, np.ndarray):
        return {field.name: getattr(part, field.name) for field in fields(part)}
    assert part.dtype.kind in "biuf", part.dtype
    arrays.append(np.asarray(part, order="C"))
    return {"array": len(arrays) - 1, "type": part.dtype.str, "shape": part.shape}


def _decoded(stored: Any, hint: Any, waiting: dict[int, _Waiting]) -> Any:
    """The value of type `hint`. Its arrays are left empty, and noted in `waiting` by their place in the file."""
    origin = get_origin(hint) or hint
    arguments = get_args(hint)
    if stored is None:
        return None
    if alias := getattr(origin, "__value__", None):  # From NumPy 2.5, NDArray is a `type` alias.
        return _decoded(stored, alias, waiting)
    if origin in (Union, UnionType):
        return _decoded(stored, next(option for option in arguments if option is not NoneType), waiting)
    if origin is np.ndarray:
        array = np.empty(stored["shape"], stored["type"] if stored.get("decimals") is None else np.float64)
        misfits = _decoded(stored.get("misfits"), Misfits, waiting)
        waiting[stored["array"]] = array.reshape(-1), stored, misfits
        return array
    if origin is list and arguments[0] not in (str, int, float, str | None):
        return [_decoded(entry, arguments[0], waiting) for entry in stored]
    if origin is dict:
        return {key: _decoded(entry, arguments[1], waiting) for key, entry in stored.items()}
    if is_dataclass(origin) and isinstance(origin, type):
        return origin(**{name: _decoded(entry, _hints(origin)[name], waiting) for name, entry in stored.items()})
    return stored


def _filled(array: Array, file: io.BufferedIOBase) -> Array:
    if file.readinto(_bytes_of(array)) != array.nbytes:
        raise EOFError("The stored data is cut short")
    return array


def _bytes_of(array: Array) -> memoryview:
    return array.reshape(-1).view(np.uint8).data
