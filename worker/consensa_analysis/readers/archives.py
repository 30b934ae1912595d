"""The files in a zip or a tar. They are read as streams, so no name in an archive is ever a path on disk."""

import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import IO, NamedTuple

from consensa.errors import TooLarge
from consensa_analysis.readers.source import DAMAGE, Source, pieces, unpacked, unreadable

MOST_FILES = 50_000
_DAMAGE = (*DAMAGE, ValueError, NotImplementedError, zipfile.BadZipFile, tarfile.TarError)


class _Entry(NamedTuple):
    name: str
    """A folder's ends in a slash."""
    size: int
    open: Callable[[], IO[bytes]]


class Archive:
    """An upload's files, which together may not expand past its limit."""

    def __init__(self, source: Source, entries: list[_Entry]) -> None:
        self.source, self._spent = source, 0
        self._entries = {entry.name: entry for entry in entries if not entry.name.endswith("/")}
        self.sizes = {name: entry.size for name, entry in self._entries.items()}

    def content(self, name: str) -> Iterator[bytes]:
        """One file in pieces, decompressed if it is itself compressed. An error does not name it."""
        entry, before, expanded = self._entries[name], self._spent, 0
        self.source.check_size(before + entry.size)
        self._spent += entry.size
        try:
            with entry.open() as file:
                for piece in pieces(unpacked(file)):
                    expanded += len(piece)
                    self._spent = before + max(entry.size, expanded)
                    self.source.check_size(self._spent)
                    yield piece
        except _DAMAGE as error:
            raise unreadable(f"It is damaged or cut short: {error}.") from error


@contextmanager
def open_archive(source: Source) -> Iterator[Archive]:
    """The upload as a zip if it starts like one, and otherwise as a tar."""
    with source.file.open("rb") as file:
        try:
            entries = list(islice(_zipped(file) if source.is_zip else _tarred(file), MOST_FILES + 1))
        except _DAMAGE as error:
            raise unreadable(f"The workbook or archive is damaged or cut short: {error}.") from error
        if len(entries) > MOST_FILES:
            raise TooLarge("upload_limit", f"The archive has more than {MOST_FILES:,} entries.")
        yield Archive(source, entries)


def file_sizes(source: Source) -> dict[str, int]:
    """Those of an archive's files, by name. Empty if the upload is no archive."""
    if not source.is_archive:
        return {}
    with open_archive(source) as archive:
        return archive.sizes


def _zipped(file: IO[bytes]) -> Iterator[_Entry]:
    archive = zipfile.ZipFile(file)

    def opened(entry: zipfile.ZipInfo) -> IO[bytes]:
        # Of zip's methods, the library bounds the output of deflate alone.
        if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise unreadable("It is encrypted, or compressed by a method other than deflate.")
        return archive.open(entry)

    return (_Entry(entry.filename, entry.file_size, partial(opened, entry)) for entry in archive.infolist())


def _tarred(file: IO[bytes]) -> Iterator[_Entry]:
    archive = tarfile.TarFile(fileobj=file)

    def opened(entry: tarfile.TarInfo) -> IO[bytes]:
        if not entry.isfile() or (content := archive.extractfile(entry)) is None:
            raise unreadable("It is a link or a device, not a file.")
        return content

    return (_Entry(entry.name + "/" * entry.isdir(), max(entry.size, 0), partial(opened, entry)) for entry in archive)
