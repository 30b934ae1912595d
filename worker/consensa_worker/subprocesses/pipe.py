"""The private pipe between a subprocess and its parent, on which messages are pickles."""

import pickle
from contextlib import suppress
from dataclasses import dataclass
from queue import SimpleQueue
from typing import IO, Any


@dataclass(frozen=True)
class Began:
    """A subprocess's first message for each call. On Windows its process is not the one that was launched."""

    pid: int


@dataclass(frozen=True)
class Exempt:
    """From a subprocess: work that does not count against the budget, such as compiling, begins or ends."""

    begins: bool


def read_messages(pipe: IO[bytes], messages: SimpleQueue[Any]) -> None:
    """Queue what arrives, until the other end goes away."""
    with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            messages.put(pickle.load(pipe))


def write_message(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()
