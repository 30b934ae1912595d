import gc
import struct
import weakref
from dataclasses import dataclass, field, make_dataclass
from typing import Any, TypeVar

import numpy as np
import pytest
from typing_extensions import TypeAliasType

from consensa_analysis.data import codec
from consensa_engine.arrays import Array


@dataclass
class Inner:
    values: Array
    note: str | None = None


@dataclass
class Outer:
    parts: list[Inner]
    named: dict[str, Inner]
    absent: Array | None
    added_later: list[str] = field(default_factory=list)


ARRAYS = [np.arange(12.0).reshape(3, 4).T, np.empty((5, 0)), np.array([True, False]), np.arange(70_000, dtype="u8")]


@pytest.mark.parametrize("piece", [7, 10_000, 10**7])
def test_values_come_back_whole_however_the_bytes_are_cut(piece):
    value = Outer([Inner(array, "line\nbreak é") for array in ARRAYS], {"a": Inner(np.array([np.nan]))}, None)
    data = codec.stream(value).read()
    back = codec.load((data[start : start + piece] for start in range(0, len(data), piece)), Outer)
    for part, array in zip(back.parts, ARRAYS, strict=True):
        np.testing.assert_array_equal(part.values, array, strict=True)
        assert part.note == "line\nbreak é"
    assert np.isnan(back.named["a"].values[0])
    assert back.absent is None


def test_narrowed_values_of_the_first_release_open():
    data = b'{"values":{"array":0,"type":"<i2","shape":[2],"decimals":1}}\n\x03\x00\x00\x80'
    np.testing.assert_array_equal(codec.load([data], Inner).values, [0.3, np.nan])


def test_misfits_of_the_second_release_open():
    data = (
        b'{"values":{"array":2,"type":"<i2","shape":[2],"decimals":1,"misfits":{'
        b'"positions":{"array":0,"type":"<i8","shape":[1]},"values":{"array":1,"type":"<f8","shape":[1]}}}}\n'
    )
    data += (1).to_bytes(8, "little") + struct.pack("<d", 1e9) + b"\x03\x00\x00\x80"
    np.testing.assert_array_equal(codec.load([data], Inner).values, [0.3, 1e9])


def test_arrays_are_freed_without_the_garbage_collector():
    gc.disable()
    try:
        value = Inner(np.ones(3))
        stored, loaded = weakref.ref(value.values), weakref.ref(codec.load([codec.pack(value)], Inner).values)
        del value
        assert stored() is loaded() is None
    finally:
        gc.enable()


def test_the_stored_form_of_the_first_release_opens():
    data = b'{"parts":[{"values":{"array":0,"type":"<u2","shape":[2]}}],"named":{},"absent":null}\n\x01\x00\x00\x01'
    back = codec.load([data], Outer)
    assert back.parts[0].values.tolist() == [1, 256]
    assert back.added_later == []


def test_data_that_is_cut_short_is_refused():
    with pytest.raises(EOFError):
        codec.load([codec.pack(Inner(np.ones(3)))[:-1]], Inner)


def test_an_array_behind_a_type_alias_comes_back():
    scalar = TypeVar("scalar")
    alias = TypeAliasType("NDArray", np.ndarray[Any, np.dtype[scalar]], type_params=(scalar,))
    holder = make_dataclass("Holder", [("values", alias[np.float64])])
    assert codec.load([codec.pack(holder(np.ones(2)))], holder).values.tolist() == [1, 1]
