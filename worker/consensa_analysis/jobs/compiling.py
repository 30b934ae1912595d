"""Knowing when numba compiles a kernel, which makes a first run slow."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

import numba.core.event


def on_compiling(tell: Callable[[bool], None]) -> AbstractContextManager[None]:
    """Within the block, `tell` is given True when a kernel begins to compile, and False when it is done."""
    listening: AbstractContextManager[None] = numba.core.event.install_listener("numba:compile", _Listener(tell))
    return listening


@dataclass(eq=False)
class _Listener(numba.core.event.Listener):  # type: ignore[misc]
    """Passes over the many functions that are compiled within a kernel. numba compiles on one thread at a time."""

    tell: Callable[[bool], None]
    depth: int = 0

    def on_start(self, _: object) -> None:
        self.depth += 1
        if self.depth == 1:
            self.tell(True)

    def on_end(self, _: object) -> None:
        self.depth = max(self.depth - 1, 0)  # Another thread's kernel may have begun before the block did.
        if self.depth == 0:
            self.tell(False)
