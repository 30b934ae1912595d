"""Temporary folders that do not outlive a killed process for long. Each holds a lock while it is in use."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_PREFIX = "consensa-spool-"


@contextmanager
def scratch_file() -> Iterator[Path]:
    """A path in a private folder of its own, which is removed afterwards with all that it holds."""
    # A request takes the lock on one thread and gives it up on another.
    with tempfile.TemporaryDirectory(prefix=_PREFIX) as folder, FileLock(Path(folder, "lock"), thread_local=False):
        yield Path(folder, "upload")


def sweep() -> None:
    """Remove the folders whose processes are gone. One that is brand new may not be locked yet."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):  # It is in use, or another user's, or was removed meanwhile.
            if not folder.is_symlink() and folder.stat().st_mtime < time.time() - 5:
                with FileLock(folder / "lock", timeout=0):
                    shutil.rmtree(folder, ignore_errors=True)
                folder.rmdir()
