"""An uploaded file: its bytes, which may be compressed by gzip, bzip2 or xz, and its text."""

import bz2
import codecs
import gzip
import lzma
import math
import re
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path, PurePath
from typing import IO, Any, TextIO

import charset_normalizer

from consensa.datasets import Upload
from consensa.errors import InvalidInput, TooLarge
from consensa_analysis.readers.record import Record

_PIECE = 2**18
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_OPENERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
}
COMPRESSED = r"\.(gz|bz2|xz)$"
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError)
"""What reading a damaged compressed file raises."""


def unreadable(detail: str, lines: Sequence[int] = (), ids: Sequence[str] = ()) -> InvalidInput:
    return InvalidInput("unreadable_file", detail, ids=ids, lines=lines)


def ambiguous(detail: str, lines: Sequence[int] = ()) -> InvalidInput:
    """For a file that can be read in more than one way. The detail names the option that settles it."""
    return InvalidInput("ambiguous_file", detail, lines=lines)


def no_rows() -> InvalidInput:
    return unreadable("The file has a header but no data rows.")


@dataclass
class Source:
    path: Path
    options: Upload
    limit: int
    """The most bytes that the file may expand to."""
    item_limit: int = sys.maxsize
    scratch: Path | None = None
    """Where to decompress. By default beside the upload, whose folder is removed even if this process is killed."""
    arrays: Mapping[str, Any] | None = None
    """In place of the file, the arrays of `consensa.cell_arrays`."""
    record: Record = field(default_factory=Record)
    kept: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)
    """Its `cells` and its `unpacked` copy, once made. Clearing this frees both, as `readers.read` does at the end."""

    @property
    def suffix(self) -> str:
        """The filename's extension, in lower case and without that of its compression."""
        return PurePath(re.sub(COMPRESSED, "", (self.options.filename or "").lower())).suffix

    def check_size(self, size: int) -> None:
        if size > self.limit:
            raise TooLarge("upload_limit", f"The file expands past the limit of {self.limit:,} bytes.")

    def check_items(self, count: int) -> None:
        """A reader calls this as soon as it knows that the file has at least so many."""
        if count > self.item_limit:
            raise TooLarge(
                "item_limit", f"The file is past the limit of {self.item_limit:,} items (CONSENSA_ITEM_LIMIT)."
            )

    @cached_property
    def file(self) -> Path:
        """Where the bytes are, decompressed if need be."""
        with self.path.open("rb") as file, unpacked(file) as content:
            if content is file:
                return self.path
            plain = self.kept["unpacked"] = tempfile.NamedTemporaryFile(dir=self.scratch or self.path.parent)  # noqa: SIM115
            for piece in _undamaged(pieces(content)):
                plain.write(piece)
                self.check_size(plain.tell())
        plain.flush()
        return Path(plain.name)

    @cached_property
    def start(self) -> bytes:
        """The first bytes, by which a format is known."""
        with self.file.open("rb") as file:
            return file.read(4096)

    @property
    def is_zip(self) -> bool:
        """Workbooks and .npz files are zips too."""
        return self.start.startswith((b"PK\3\4", b"PK\5\6"))

    @property
    def is_archive(self) -> bool:
        """Whether it is a zip or a tar."""
        return self.is_zip or self.start[257:].startswith((b"ustar\0", b"ustar  \0"))

    @cached_property
    def encoding(self) -> str:
        """The one that the upload names, or else UTF-8, UTF-16 or cp1252."""
        with self.file.open("rb") as file:
            if self.options.encoding or all(piece.isascii() for piece in pieces(file)):
                return self.options.encoding or "utf_8"  # So a large table of plain numbers is never held whole.
        # Tables are not prose, so they are not judged as prose: any encoding that decodes the file will do.
        match = charset_normalizer.from_path(
            self.file, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=_ENCODINGS
        ).best()
        if match is None:
            raise unreadable(f"The file is not text in {', '.join(_ENCODINGS)}. Name its `encoding`.")
        return match.encoding

    @contextmanager
    def open_text(self) -> Iterator[TextIO]:
        """The text as a stream, in which every line ends in a line feed."""
        self.record.detected["encoding"] = self.encoding
        try:
            is_utf8 = codecs.lookup(self.encoding).name == "utf-8"
            stream = self.file.open(encoding="utf_8_sig" if is_utf8 else self.encoding)
        except (LookupError, ValueError) as error:
            raise unreadable(f"`encoding`: there is no text encoding {self.encoding!r}.") from error
        try:
            with stream:
                yield stream
        except UnicodeError as error:
            raise unreadable(f"Part of the file is not text in {self.encoding}. Name its `encoding`.") from error

    @cached_property
    def text(self) -> str:
        with self.open_text() as stream:
            return stream.read()


def pieces(file: IO[bytes]) -> Iterator[bytes]:
    """The rest of a file, a part at a time."""
    return iter(partial(file.read, _PIECE), b"")


def _undamaged(decompressed: Iterator[bytes]) -> Iterator[bytes]:
    """Only reading is guarded, so a full disk is never taken for a damaged upload."""
    try:
        yield from decompressed
    except DAMAGE as error:
        raise unreadable(f"The compressed file is damaged or cut short: {error}.") from error


def unpacked(file: IO[bytes]) -> IO[bytes]:
    """A stream of what a file holds, or the file itself if it is not compressed. It must be at its start."""
    start = file.read(10)
    file.seek(0)
    return next((opener(file) for magic, opener in _OPENERS.items() if re.match(magic, start)), file)
