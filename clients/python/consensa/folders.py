"""A folder as one upload, and which of its files hold single cells."""

import re
import tarfile
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

_MATRICES = (r"\.mtx(\.gz)?$", r"(?<!molecule_info)\.h5(ad)?$", r"\.(fcs|lmd)(\.gz)?$")
"""Cell Ranger writes one matrix in several forms, so only the first form that is there is read."""
_NAMES_OF_A_MATRIX = r"(barcodes|features|genes)[^/]*\.tsv(\.gz)?$"
_HIDDEN = r"(^|/)(__MACOSX/|\.(?!/))"
_RAW, _FILTERED = r"(^|[/_])raw(_(feature|gene|peak)_bc_matri|/)", r"(^|[/_])filtered(_(feature|gene|peak)_bc_matri|/)"
_USUAL_NAMES = (
    r"(sample_)?(raw|filtered)_\w+?_bc_matri(x|ces)(_h5|_mex)?|(?<![a-z])(outs|matrix|barcodes|features|genes)(?![a-z])"
)


def cell_files(names: Iterable[str]) -> list[str]:
    """Of the paths in a folder or an archive, those of its matrices of cells and of the names that go with them.

    Examples
    --------
    >>> cell_files(["raw_feature_bc_matrix.h5", "filtered_feature_bc_matrix.h5", "web_summary.html"])
    ['filtered_feature_bc_matrix.h5']
    """

    def matching(pattern: str, among: Iterable[str]) -> list[str]:
        return [name for name in among if re.search(pattern, name, re.IGNORECASE)]

    shown = [name for name in names if not re.search(_HIDDEN, name)]
    if matching(_FILTERED, shown):
        shown = [name for name in shown if not re.search(_RAW, name, re.IGNORECASE)]
    if matrices := matching(_MATRICES[0], shown):
        return matrices + matching(_NAMES_OF_A_MATRIX, shown)
    return matching(_MATRICES[1], shown) or matching(_MATRICES[2], shown)


def sample_of(name: str) -> str:
    """What is left of a file's path without its endings and the words that Cell Ranger gives every sample's.

    Examples
    --------
    >>> sample_of("GSM1_liver_barcodes.tsv.gz"), sample_of("day3/outs/filtered_feature_bc_matrix/matrix.mtx")
    ('GSM1_liver', 'day3')
    """
    stem = re.sub(r"(?i)\.(mtx|tsv|h5|h5ad|fcs|lmd)(\.gz)?$", "", name)
    parts = [re.sub(_USUAL_NAMES, "", part, flags=re.IGNORECASE).strip("._- ") for part in stem.split("/")]
    return "/".join(filter(None, parts))


def holds_10x_matrix(folder: Path) -> bool:
    """Whether the folder is a matrix with its barcodes and features, or Cell Ranger's output around one."""
    for place in ("*", "filtered_*/**/*", "outs/filtered_*/**/*"):
        names = cell_files(path.name for path in folder.glob(place))
        if any(re.search(_NAMES_OF_A_MATRIX, name, re.IGNORECASE) for name in names):
            return True
    return False


def write_folder(folder: Path, file: BinaryIO, whole: bool = False) -> str:
    """Write the folder as a tar archive, and return its name. Unless `whole`, any `cell_files` are all it takes."""
    folder = folder.resolve()
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    cells = [] if whole else cell_files(names)
    with tarfile.open(fileobj=file, mode="w", dereference=bool(cells)) as archive:
        for name in cells or ["."]:
            archive.add(folder / name, name)
    return f"{folder.name}.tar"
