"""Files compressed by gzip, bzip2 or xz."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable
from typing import Any, BinaryIO

_OPENERS: dict[bytes, Callable[[BinaryIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
}
SUFFIX = r"\.(gz|bz2|xz)$"
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError)
"""What reading a damaged one raises."""


def unpacked(file: BinaryIO) -> BinaryIO:
    """A stream of what a file holds, or the file itself if it is not compressed. It must be at its start."""
    start = file.read(10)
    file.seek(0)
    return next((opener(file) for magic, opener in _OPENERS.items() if re.match(magic, start)), file)
