"""The files of an upload. They are read in memory: nothing in an archive is ever written to disk."""

import io
import json
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from consensa.errors import TooLarge
from consensa_analysis.readers.source import ARCHIVE_DAMAGE, COMPRESSED, Source, unpacked, unreadable

MOST_FILES = 50_000


@dataclass(frozen=True)
class Member:
    name: str
    text: Callable[[], str]
    """Raises `InvalidInput` with the cause if the file cannot be had."""

    @property
    def path(self) -> PurePosixPath:
        """Without the suffix of its compression, or the `.txt` that browsers and editors add."""
        return PurePosixPath(re.sub(rf"(?i)(?<=[^/])(\.txt)?({COMPRESSED}|$)", "", self.name.replace("\\", "/")))


def members(source: Source) -> Iterator[Member]:
    """The files of a zip or tar, or the upload itself. Together they may not expand past the limit."""
    content = source.content
    if content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        entries = _zipped(content)
    elif content[257:262] == b"ustar" or source.suffix in (".tar", ".tgz"):
        entries = _tarred(content)
    elif source.suffix in (".zip", ".7z", ".rar", ".zst"):
        raise unreadable("The file is not a zip or tar archive. A tar may be compressed by gzip, bzip2 or xz.")
    else:
        yield Member(source.options.filename or "upload", lambda: source.text)
        return
    expansion = _Expansion(source)
    try:
        for count, (name, size, read) in enumerate(entries, 1):
            if count > MOST_FILES:
                raise TooLarge("upload_limit", f"The archive has more than {MOST_FILES:,} entries.")
            expansion.spend(size)
            if not name.endswith("/"):
                printable = name.encode(errors="replace").decode().removeprefix("./")
                yield Member(printable, partial(expansion.text, name, read))
    except ARCHIVE_DAMAGE as error:
        raise unreadable(f"The archive is damaged or cut short: {error}.") from error


_Entry = tuple[str, int, Callable[[], bytes]]


def _zipped(content: bytes) -> Iterator[_Entry]:
    archive = zipfile.ZipFile(io.BytesIO(content))

    def read(entry: zipfile.ZipInfo) -> bytes:
        # Of zip's methods, the library bounds the output of deflate alone.
        if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise unreadable("It is encrypted, or compressed by a method other than deflate.")
        with archive.open(entry) as file:
            return file.read(entry.file_size + 1)

    for entry in archive.infolist():
        yield entry.filename, entry.file_size, partial(read, entry)


def _tarred(content: bytes) -> Iterator[_Entry]:
    archive = tarfile.TarFile(fileobj=io.BytesIO(content))

    def read(entry: tarfile.TarInfo) -> bytes:
        if not entry.isfile() or (file := archive.extractfile(entry)) is None:
            raise unreadable("It is a link or a device, not a file.")
        return file.read()

    for entry in archive:
        yield entry.name + "/" * entry.isdir(), max(entry.size, 0), partial(read, entry)


class _Expansion:
    def __init__(self, source: Source) -> None:
        self.source, self.left = source, source.limit

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise TooLarge("upload_limit", f"The archive expands past the limit of {self.source.limit:,} bytes.")

    def text(self, name: str, read: Callable[[], bytes]) -> str:
        path = PurePosixPath(name.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts:
            raise unreadable("Its path leads outside the archive.")
        try:
            content = self._unpacked(read())
            # These formats start with ASCII, as JSON does, so its rule tells UTF-8, UTF-16 and UTF-32 apart.
            encoding = self.source.options.encoding or json.detect_encoding(content)
            return io.TextIOWrapper(io.BytesIO(content), encoding, "replace").read()
        except (*ARCHIVE_DAMAGE, LookupError) as error:
            raise unreadable(f"It is damaged, cut short or in another encoding: {error}.") from error

    def _unpacked(self, content: bytes) -> bytes:
        """What it expands to counts in place of its size, piece by piece: a file may yet turn out damaged."""
        self.left += len(content)
        file, pieces = unpacked(io.BytesIO(content)), []
        while piece := file.read(2**20):
            self.spend(len(piece))
            pieces.append(piece)
        return b"".join(pieces)
