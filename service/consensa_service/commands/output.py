"""Printing when the reader of a pipe has gone, as `head` does after its lines."""

import os
import sys
from typing import TextIO


def discard_rest(stream: TextIO) -> None:
    """Send all that follows to nowhere. Otherwise Python would meet the broken pipe again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def say(*lines: str, file: TextIO | None = None) -> None:
    """Print at once, for a command whose work must go on even if nobody reads about it."""
    stream = file or sys.stdout
    try:
        print(*lines, sep="\n", file=stream, flush=True)
    except BrokenPipeError:
        discard_rest(stream)
