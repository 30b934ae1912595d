"""The files of single cells in an archive."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from consensa.errors import InvalidInput
from consensa.folders import cell_files
from consensa_analysis.readers.archives import Archive
from consensa_analysis.readers.record import Record
from consensa_analysis.readers.source import Source


def samples_among(names: Iterable[str]) -> list[str]:
    """The files that each hold one sample's cells."""
    return [name for name in cell_files(names) if ".tsv" not in name.lower().rpartition("/")[2]]


@contextmanager
def member(archive: Archive, name: str) -> Iterator[Source]:
    """One file, as if it had been uploaded with the same options. An error says which file it is about."""
    upload = archive.source
    with tempfile.NamedTemporaryFile(dir=upload.scratch or upload.path.parent) as copy:
        try:
            copy.writelines(archive.content(name))
            copy.flush()
            source = replace(upload, path=Path(copy.name), record=Record(), kept={})
            source.file = source.path  # It is decompressed already.
            yield source
        except InvalidInput as error:
            raise InvalidInput(error.code, f"In {name!r}: {error.detail}") from error
