"""How kernels are compiled.

numba caches beside the source, or in the user's cache folder where the install is read-only. It notices
a change to a kernel's own file alone: after editing one that other files call, delete the `*.nbi` files.

Assigning an array to a slice adds seconds to a first run, for the code of its error message. So the default job's
kernels copy in loops.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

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
