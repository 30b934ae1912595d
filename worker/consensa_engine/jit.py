"""How kernels are compiled.

numba caches beside the source, or in the user's cache folder where the install is read-only. It notices
a change to a kernel's own file alone: after editing one that other files call, delete the `*.nbi` files.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])

# `fastmath` is named so that a kernel does not inherit it from whichever caller first has it compiled.
_OPTIONS = {"cache": True, "nogil": True, "error_model": "numpy", "fastmath": False, "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compiled on first use and cached; it releases the GIL, and division by zero gives inf or NaN."""
    return cast(F, numba.njit(**_OPTIONS)(function))


def summing_kernel(function: F) -> F:
    """A kernel whose floating-point sums may be reordered, which lets them vectorise."""
    return cast(F, numba.njit(**_OPTIONS | {"fastmath": {"reassoc", "contract", "nsz"}})(function))


def inlined(function: F) -> F:
    """A small helper of kernels, compiled into each caller. It may not allocate or return an array.

    That lets it skip numba's atomic reference counts, which would take longer than the helper's work.
    """
    return cast(F, numba.njit(forceinline=True, no_cpython_wrapper=True, _nrt=False, **_OPTIONS)(function))


def _popcount(_: Any, word: Any) -> Any:
    return numba.int64(numba.uint64), lambda _context, builder, _signature, words: builder.ctpop(words[0])


popcount: Callable[[Any], int] = intrinsic(_popcount)
"""The bits set in a 64-bit word. For use inside kernels."""


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address, word = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer()), ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch", [address.type], shape),
            [address, word(0), word(3), word(1)],
        )

    return numba.void(array, numba.int64), generate


prefetch: Callable[[Any, int], None] = intrinsic(_prefetch)
"""Ask the cache for an element of a contiguous array, by its flat index. For use inside kernels."""


def _transpose(_: Any, rows: Any, starts: Any, tile: Any, _f: Any, _j: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        source = context.make_array(rows)(context, builder, arguments[0])
        target, f, j = context.make_array(tile)(context, builder, arguments[2]), arguments[3], arguments[4]

        def four(array: Any, start: Any, offset: Any) -> Any:
            address = builder.gep(array.data, [builder.add(start, offset)])
            return builder.bitcast(address, ir.VectorType(ir.FloatType(), 4).as_pointer())

        def lanes(first: Any, second: Any, chosen: range) -> Any:
            return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(chosen))(list(chosen)))

        a, b, c, d = (builder.load(four(source, builder.extract_value(arguments[1], i), f), align=4) for i in range(4))
        upper, lower = lanes(a, b, range(8)), lanes(c, d, range(8))
        for i in range(4):
            line = builder.mul(builder.add(f, f.type(i)), builder.extract_value(target.shape, 1))
            builder.store(lanes(upper, lower, range(i, 16, 4)), four(target, line, j), align=4)

    return numba.void(rows, starts, tile, numba.int64, numba.int64), generate


transpose: Callable[[Any, tuple[int, int, int, int], Any, int, int], None] = intrinsic(_transpose)
"""`transpose(rows, starts, tile, f, j)` sets the 4 × 4 block `tile[f + a, j + b] = rows.flat[starts[b] + f + a]`.

Both arrays are contiguous float32. For use inside kernels, where a loop would move one value at a time.
"""
