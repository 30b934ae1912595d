"""How an analysis reports its progress, and shares its work."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol, TypeVar

T = TypeVar("T")


class Monitor(Protocol):
    """Times the stages, and may share the resamples among workers. A job's context is one."""

    def stage(self, name: str, until: float, units: int = 1) -> AbstractContextManager[Callable[[int], None]]:
        """A stage that takes the progress to `until`. It yields a function to call with the units just done."""

    def divide(self, units: int, compute: Callable[[range], T], cls: type[T]) -> list[T]:
        """`compute` over consecutive ranges that cover `range(units)`."""


class Unmonitored:
    """Reports nothing, and does all the work itself."""

    @contextmanager
    def stage(self, name: str, until: float, units: int = 1) -> Iterator[Callable[[int], None]]:
        yield lambda _: None

    def divide(self, units: int, compute: Callable[[range], T], cls: type[T]) -> list[T]:
        return [compute(range(units))]
