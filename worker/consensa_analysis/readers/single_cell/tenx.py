"""Cell Ranger's matrices, of any version: the h5 file, and the three files of a folder."""

import re

import numpy as np

from consensa.folders import sample_of
from consensa_analysis.readers.archives import Archive
from consensa_analysis.readers.single_cell import market
from consensa_analysis.readers.single_cell.hdf5 import Group
from consensa_analysis.readers.single_cell.matrix import Matrix, from_compressed, from_scipy, stacked, transposed
from consensa_analysis.readers.single_cell.members import member
from consensa_analysis.readers.source import Source, ambiguous, unreadable
from consensa_engine.sparse.rows import SparseRows

_HEADINGS = re.compile(r"(?i)x|(cell[ _.]?)?barcodes?|cells?|(gene|feature)s?([ _.]?(ids?|names?|symbols?))?|")
_EMPTY_DROPLET = 10
"""An empty droplet has about this many counts, or fewer."""


def read_h5(root: Group) -> Matrix | None:
    """None if the file is not one. Before version 3 each genome has a group, with the same cells."""
    groups = [group for name in root.names() if isinstance(group := root.get(name), Group)]
    groups = [group for group in groups if {"barcodes", "indptr"} <= set(group.names())]
    if not groups:
        return None
    parts = [_read_group(group) for group in groups]
    matrix = parts[0]
    if len(parts) > 1:
        if any(part.ids != matrix.ids for part in parts):
            raise unreadable("The genomes of the h5 file have different cells. Save those to cluster as h5ad.")
        matrix.values = transposed(stacked([transposed(part.values) for part in parts]))
        matrix.features = [name for part in parts for name in part.features or []]
    return _checked(root.source, matrix)


def _read_group(group: Group) -> Matrix:
    shape = group.column("shape", 2)[::-1]
    values = from_compressed(group.source, group["data"], group["indices"], group["indptr"], shape)
    matrix = Matrix("10x_h5", values, group.column("barcodes", len(values)).tolist(), items="columns")
    if "features" in group.names():
        matrix.features = group.column("features/name", values.width).tolist()
        matrix.feature_types = group.column("features/feature_type", values.width).tolist()
    else:
        matrix.features = group.column("gene_names", values.width).tolist()
    return matrix


def read_folder(archive: Archive, name: str) -> Matrix:
    """The Matrix Market file of this name, with the barcodes and the features that lie beside it."""
    barcodes, features = (_beside(archive, name, words) for words in ("barcodes", "features|genes"))
    if barcodes is None and features is None:
        with member(archive, name) as source:
            return market.read(source)
    if barcodes is None or features is None:
        lacking = "barcodes.tsv" if barcodes is None else "features.tsv or genes.tsv"
        raise unreadable(f"The archive has no {lacking} beside {name!r}.")
    with member(archive, name) as source:
        entries = market.entries(source)
    if (len(features), len(barcodes)) != entries.shape and (len(barcodes), len(features)) == entries.shape:
        entries = entries.T  # Some other pipelines write the cells as rows.
    n_features, n_cells = entries.shape
    barcodes, features = _without_heading(barcodes, n_cells), _without_heading(features, n_features)
    if (len(features), len(barcodes)) != entries.shape:
        raise unreadable(
            f"{name!r} is {n_features:,} features × {n_cells:,} cells, but the files beside it name "
            f"{len(features):,} features and {len(barcodes):,} barcodes."
        )
    matrix = Matrix("10x", from_scipy(archive.source, entries.T), [row[0] for row in barcodes], items="columns")
    matrix.features = [row[1] if len(row) > 1 and row[1] else row[0] for row in features]
    if all(len(row) > 2 for row in features):
        matrix.feature_types = [row[2] for row in features]
    return _checked(archive.source, matrix)


def _beside(archive: Archive, matrix: str, words: str) -> list[list[str]] | None:
    """The fields on each line of the matrix's own file that is named by one of these words."""
    folder = matrix.rpartition("/")[0]
    pattern = re.compile(rf"(?i)(?!\._).*({words}).*\.tsv(\.gz)?")
    near = [name for name in archive.sizes if name.rpartition("/")[0] == folder]
    near = [name for name in near if pattern.fullmatch(name.rpartition("/")[2])]
    same_sample = [name for name in near if sample_of(name) == sample_of(matrix)]
    if not same_sample and len(near) != 1:
        return None
    with member(archive, (same_sample or near)[0]) as source:
        return [[cell.strip('" ') for cell in line.split("\t")] for line in source.text.splitlines() if line.strip()]


def _without_heading(rows: list[list[str]], count: int) -> list[list[str]]:
    return rows[1:] if len(rows) == count + 1 and _HEADINGS.fullmatch(rows[0][0]) else rows


def _checked(source: Source, matrix: Matrix) -> Matrix:
    """Refuse a raw matrix, and keep the libraries that `cellranger aggr` numbers after the barcodes."""
    rows = matrix.values
    assert isinstance(rows, SparseRows)
    detected = np.sort(np.diff(rows.starts))
    typical, high = detected[len(detected) // 2], detected[-min(100, 1 + len(detected) // 100)]
    if typical <= _EMPTY_DROPLET and high > 50 * max(typical, 1) and source.options.export != "none":
        raise ambiguous(
            f"Half of the {len(rows):,} barcodes have {typical} features or fewer, so this seems a raw matrix, which "
            "is mostly empty droplets. Upload the filtered one; to read every barcode, give `export=none`."
        )
    libraries = [id.rpartition("-")[2] for id in matrix.ids or []]
    if len(set(libraries)) > 1 and all(number.isdigit() and len(number) < 4 for number in set(libraries)):
        matrix.annotations["library"] = list(libraries)
    return matrix
