"""Processor instructions that numba lacks, for use inside kernels."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic


def _popcount(_: Any, word: Any) -> Any:
    return numba.int64(numba.uint64), lambda _context, builder, _signature, words: builder.ctpop(words[0])


popcount: Callable[[Any], int] = intrinsic(_popcount)
"""The bits set in a 64-bit word."""


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        word = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch", [address.type], shape),
            [address, word(0), word(3), word(1)],
        )

    return numba.void(array, numba.int64), generate


prefetch: Callable[[Any, int], None] = intrinsic(_prefetch)
"""Ask the cache for an element of a contiguous array, by its flat index."""


def _transpose(_: Any, rows: Any, starts: Any, tile: Any, _f: Any, _j: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        source = context.make_array(rows)(context, builder, arguments[0])
        target = context.make_array(tile)(context, builder, arguments[2])
        f = arguments[3]
        j = arguments[4]

        def vector_at(array: Any, start: Any, offset: Any) -> Any:
            address = builder.gep(array.data, [builder.add(start, offset)])
            return builder.bitcast(address, ir.VectorType(ir.FloatType(), 4).as_pointer())

        def shuffled(first: Any, second: Any, chosen: range) -> Any:
            return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(chosen))(list(chosen)))

        a, b, c, d = (
            builder.load(vector_at(source, builder.extract_value(arguments[1], i), f), align=4) for i in range(4)
        )
        upper, lower = shuffled(a, b, range(8)), shuffled(c, d, range(8))
        for i in range(4):
            line = builder.mul(builder.add(f, f.type(i)), builder.extract_value(target.shape, 1))
            builder.store(shuffled(upper, lower, range(i, 16, 4)), vector_at(target, line, j), align=4)

    return numba.void(rows, starts, tile, numba.int64, numba.int64), generate


transpose: Callable[[Any, tuple[int, int, int, int], Any, int, int], None] = intrinsic(_transpose)
"""`transpose(rows, starts, tile, f, j)` sets the 4 × 4 block `tile[f + a, j + b] = rows.flat[starts[b] + f + a]`.

Both arrays are contiguous float32. A loop would move one value at a time.
"""
