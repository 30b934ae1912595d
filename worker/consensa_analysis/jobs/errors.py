"""The boundary at which the engine's errors become the contract's."""

from collections.abc import Iterator
from contextlib import contextmanager

from consensa.errors import InvalidInput
from consensa_engine.errors import DataError


@contextmanager
def coded_errors() -> Iterator[None]:
    """Raise `InvalidInput`, with its code, for data that a method cannot take or that memory cannot hold."""
    try:
        yield
    except DataError as error:
        raise InvalidInput(error.code, f"{str(error).rstrip('.')}.") from error
    except MemoryError as error:
        raise InvalidInput("memory_limit", "The work needs more memory than the machine has.") from error
