"""The files of an upload of proteins, as text. They are read in memory, and never written to disk."""

import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from consensa_analysis.readers.archives import Archive, open_archive
from consensa_analysis.readers.source import COMPRESSED, Source, unreadable


@dataclass(frozen=True)
class Member:
    name: str
    text: Callable[[], str]
    """Raises `InvalidInput` with the cause if the file cannot be had."""

    @property
    def path(self) -> PurePosixPath:
        """Without the suffix of its compression, or the `.txt` that browsers and editors add."""
        return PurePosixPath(re.sub(rf"(?i)(?<=[^/])(\.txt)?({COMPRESSED}|$)", "", self.name.replace("\\", "/")))


@contextmanager
def open_members(source: Source) -> Iterator[list[Member]]:
    """The files of a zip or tar, or the upload itself."""
    if source.is_archive or source.suffix in (".tar", ".tgz"):
        with open_archive(source) as archive:
            source.check_size(sum(archive.sizes.values()))
            yield [Member(_printable(name), partial(_text, archive, name)) for name in archive.sizes]
    elif source.suffix in (".zip", ".7z", ".rar", ".zst"):
        raise unreadable("The file is not a zip or tar archive. A tar may be compressed by gzip, bzip2 or xz.")
    else:
        yield [Member(source.options.filename or "upload", lambda: source.text)]


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode().removeprefix("./")


def _text(archive: Archive, name: str) -> str:
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts:
        raise unreadable("Its path leads outside the archive.")
    content = b"".join(archive.content(name))
    # These formats start with ASCII, as JSON does, so its rule tells UTF-8, UTF-16 and UTF-32 apart.
    encoding = archive.source.options.encoding or json.detect_encoding(content)
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding, "replace").read()
    except (LookupError, ValueError) as error:
        raise unreadable(f"It cannot be read as text in {encoding!r}: {error}.") from error
