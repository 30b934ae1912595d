"""Showing how far a job or a batch has come."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

_WIDTH = 24


class Show(Protocol):
    def __call__(self, fraction: float, words: str) -> None: ...


@contextmanager
def progress_line(shown: bool) -> Iterator[Show]:
    """One line on the standard error that is written over, as both terminals and notebooks allow."""
    last = ""
    began = time.monotonic()

    def show(fraction: float, words: str) -> None:
        nonlocal last
        line = f"[{'#' * int(fraction * _WIDTH):<{_WIDTH}}] {fraction:4.0%} {words} ({time.monotonic() - began:.0f} s)"
        if shown and line != last:
            print(f"\r{line:<{len(last)}}", end="", file=sys.stderr, flush=True)
            last = line

    try:
        yield show
    finally:
        shown = False  # A thread of an interrupted job may still report.
        if last:
            print(file=sys.stderr)
