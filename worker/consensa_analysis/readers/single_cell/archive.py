"""The files in a zip or tar. Each is copied to a temporary file, so no name in the archive is ever a path."""

import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO

from consensa.folders import cell_files
from consensa_analysis.readers.record import Record
from consensa_analysis.readers.source import ARCHIVE_DAMAGE, Source, unreadable

_MOST_FILES = 50_000


def names(source: Source) -> list[str]:
    """Those of an archive's files; none if it is no archive, or a damaged one, which its reader will then say."""
    listed = list[str]()
    try:
        if _is_zip(source):
            with zipfile.ZipFile(source.file) as zipped:
                listed = zipped.namelist()[:_MOST_FILES]
        elif source.start[257:262] == b"ustar":
            with tarfile.TarFile(source.file) as tarred:
                for entry, _ in zip(tarred, range(_MOST_FILES), strict=False):
                    listed.append(entry.name + "/" * entry.isdir())
    except ARCHIVE_DAMAGE:
        pass
    return listed


def samples_among(listed: list[str]) -> list[str]:
    """The files that each hold one sample's cells."""
    return [name for name in cell_files(listed) if ".tsv" not in name.lower().rpartition("/")[2]]


class Archive:
    """An upload's files, which together may not expand past its limit."""

    def __init__(self, source: Source) -> None:
        self.source, self.names, self._spent = source, names(source), 0

    @contextmanager
    def member(self, name: str) -> Iterator[Source]:
        """One file, as if it had been uploaded with the same options."""
        source, scratch = self.source, self.source.scratch or self.source.path.parent
        with tempfile.NamedTemporaryFile(dir=scratch) as copy:
            try:
                with self._opened(name) as file:
                    while piece := file.read(2**20):
                        copy.write(piece)
                        source.check_size(self._spent + copy.tell())
            except ARCHIVE_DAMAGE as error:
                raise unreadable(f"The archive is damaged or cut short: {error}.") from error
            copy.flush()
            member = replace(source, path=Path(copy.name), scratch=scratch, record=Record(), kept={})
            try:
                self._spent += member.file.stat().st_size
                source.check_size(self._spent)
                yield member
            finally:
                member.kept.clear()

    @contextmanager
    def _opened(self, name: str) -> Iterator[IO[bytes]]:
        if _is_zip(self.source):
            with zipfile.ZipFile(self.source.file) as zipped:
                entry = zipped.getinfo(name)
                # Of zip's methods, the library bounds the output of deflate alone.
                if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise unreadable(f"{name!r} is encrypted, or compressed by a method other than deflate.")
                with zipped.open(entry) as file:
                    yield file
            return
        with tarfile.TarFile(self.source.file) as tarred:
            member = tarred.getmember(name)
            if not member.isfile() or (content := tarred.extractfile(member)) is None:
                raise unreadable(f"{name!r} in the archive is a link or a device, not a file.")
            yield content


def _is_zip(source: Source) -> bool:
    return source.start.startswith(b"PK\3\4")
