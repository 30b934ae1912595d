"""Two loads that numba lacks, for kernels that read text. Neither checks its bounds, so the text needs padding."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic

from consensa_engine.arrays import Array

SPAN = 64


def _load(context: Any, builder: Any, data: Any, arguments: Any, form: Any) -> Any:
    address = builder.gep(context.make_array(data)(context, builder, arguments[0]).data, [arguments[1]])
    return builder.load(builder.bitcast(address, form.as_pointer()), align=1)


def _word(_: Any, data: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return _load(context, builder, data, arguments, ir.IntType(64))

    return numba.uint64(data, numba.int64), generate


word: Callable[[Array, int], Any] = intrinsic(_word)
"""The eight bytes from a position, the first in the lowest place."""


def _matches(_: Any, data: Any, at: Any, byte: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        vector, zeros = ir.VectorType(ir.IntType(8), SPAN), ir.VectorType(ir.IntType(32), SPAN)(None)
        one = builder.insert_element(vector(None), arguments[2], ir.IntType(32)(0))
        span, copies = _load(context, builder, data, arguments, vector), builder.shuffle_vector(one, one, zeros)
        return builder.bitcast(builder.icmp_unsigned("==", span, copies), ir.IntType(SPAN))

    return numba.uint64(data, numba.int64, numba.uint8), generate


matches: Callable[[Array, int, int], Any] = intrinsic(_matches)
"""A bit for each of the `SPAN` bytes from a position that equals a given byte."""
