"""Opening an HDF5 file so that nothing but its own bytes can be read.

The format lets a name, or an array's values, stand in another file. An upload could so name a file of the server.
Every object is therefore reached through `Group`, which follows hard links alone and refuses such arrays.
"""

from typing import Any

import h5py
import numpy as np

from consensa.errors import InvalidInput
from consensa_analysis.readers.single_cell.matrix import Matrix
from consensa_analysis.readers.source import Source, unreadable

_DAMAGE = (OSError, KeyError, ValueError, TypeError, IndexError, RuntimeError, OverflowError)


class Group:
    """An HDF5 group, whose members are known to lie in the file."""

    def __init__(self, group: Any, source: Source) -> None:
        self._group, self.source = group, source
        self.attrs = group.attrs

    def names(self) -> list[str]:
        return list(self._group)

    def get(self, path: str) -> Any:
        """A `Group`, an array that is still in the file, or None. Each step of the path is checked."""
        first, _, rest = path.partition("/")
        link = self._group.get(first, getlink=True) if first not in ("", ".") else None
        if link is None:
            return None
        if not isinstance(link, h5py.HardLink):
            raise self._outside(first, "a link")
        member = self._group[first]
        if isinstance(member, h5py.Group):
            group = Group(member, self.source)
            return group.get(rest) if rest else group
        if not isinstance(member, h5py.Dataset) or rest:
            return None
        if member.is_virtual or member.external:
            raise self._outside(first, "stored in another file")
        return member

    def __getitem__(self, path: str) -> Any:
        if (member := self.get(path)) is None:
            raise unreadable(f"The HDF5 file lacks {self._path(path)!r}.")
        return member

    def column(self, path: str, length: int | None = None) -> Any:
        """A whole array of one dimension, with text as `str`."""
        array = self[path]
        if isinstance(array, Group) or array.ndim != 1 or length not in (None, len(array)):
            expected = "a list" if length is None else f"a list of {length:,} entries"
            raise unreadable(f"{self._path(path)!r} in the HDF5 file is not {expected}.")
        self.source.check_size(len(array) * max(array.dtype.itemsize, 64))
        return decoded(array[()])

    def _path(self, name: str) -> str:
        return f"{self._group.name}/{name}".lstrip("/")

    def _outside(self, name: str, what: str) -> InvalidInput:
        return unreadable(
            f"{self._path(name)!r} in the HDF5 file is {what}, and only what the upload itself holds is read. "
            "Load the data and save it again as one file."
        )


def decoded(values: Any) -> Any:
    """An array, with any bytes as text."""
    if values.dtype.kind not in "SO":
        return values
    return np.array([text(value) for value in values.tolist()], object)


def text(value: Any) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def read(source: Source) -> Matrix:
    """An AnnData's file, or Cell Ranger's."""
    from consensa_analysis.readers.single_cell import h5ad, tenx

    try:
        with h5py.File(source.file, "r", locking=False) as file:
            root = Group(file, source)
            if {"obs", "var"} <= set(root.names()):
                return h5ad.read(root)
            if matrix := tenx.read_h5(root):
                return matrix
            kind = "a MuData" if "mod" in root.names() else "a loom file" if "col_attrs" in root.names() else "HDF5"
    except _DAMAGE as error:
        raise unreadable(f"The HDF5 file is damaged or cut short: {error}.") from error
    raise unreadable(f"The file is {kind}, but neither an h5ad nor a 10x matrix. Save the cells as h5ad.")
