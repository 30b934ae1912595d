"""h5ad, 10x's files, Matrix Market and SciPy's matrices. Their writers are the real ones, where Python has those."""

import gzip
import io
import shutil
import tarfile

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy import sparse

import consensa
from consensa.errors import ConsensaError
from consensa_analysis.data import codec
from consensa_analysis.data.sparse_table import SparseTable
from consensa_analysis.data.table import Table
from testbed.cells import barcodes, cell_counts, gene_names, write_10x_folder, write_10x_h5

COUNTS, _ = cell_counts(120, 400, depth=150)
CELLS, GENES = barcodes(120), gene_names(400)
TYPES = ["Gene Expression"] * 390 + ["Antibody Capture"] * 10


def read(data, **options):
    dataset = consensa.read(data, **options)
    return dataset, dataset.id.source.data(dataset.id, Table)


def refusal(data, **options):
    with pytest.raises(ConsensaError) as caught:
        consensa.read(data, **options)
    return f"{caught.value.code}: {caught.value.detail}"


def annotated(matrix=COUNTS):
    obs = {
        "type": pd.Categorical(["B", "T", None] * 40),
        "share": np.array([0.1, np.nan, 2] * 40, np.float32),
        "reads": pd.array([1, None, 3] * 40, "Int64"),
        "doublet": [True, False, False] * 40,
        "dose": pd.Categorical([1, 5, 10] * 40),
    }
    cells, genes = (pd.Index(names, dtype=object) for names in (CELLS, GENES))
    return anndata.AnnData(matrix, pd.DataFrame(obs, cells), pd.DataFrame(index=genes))


def h5ad(folder, adata, **options):
    with anndata.settings.override(allow_write_nullable_strings=True):
        adata.write_h5ad(folder / "cells.h5ad", **options)
    return folder / "cells.h5ad"


def archived(folder, form):
    return shutil.make_archive(folder.parent / "archive", form, folder.parent, folder.name)


def gzipped(path):
    path.with_suffix(".gz").write_bytes(gzip.compress(path.read_bytes()))
    return path.with_suffix(".gz")


NAMED = {
    "anndata": lambda folder: annotated(),
    "anndata, backed": lambda folder: anndata.read_h5ad(h5ad(folder, annotated()), backed="r"),
    "h5ad": lambda folder: h5ad(folder, annotated()),
    "h5ad by columns, compressed": lambda folder: h5ad(folder, annotated(COUNTS.tocsc()), compression="gzip"),
    "h5ad, dense": lambda folder: h5ad(folder, annotated(COUNTS.toarray())),
    "h5ad.gz": lambda folder: gzipped(h5ad(folder, annotated())),
    "h5 v2": lambda folder: write_10x_h5(folder / "a.h5", COUNTS, 2),
    "h5 v3": lambda folder: write_10x_h5(folder / "a.h5", COUNTS),
    "folder v2": lambda folder: write_10x_folder(folder / "hg19", COUNTS, 2),
    "folder v3": lambda folder: write_10x_folder(folder / "a", COUNTS),
    "folder from GEO": lambda folder: write_10x_folder(folder / "a", COUNTS, prefix="GSM1_liver_"),
    "zip": lambda folder: archived(write_10x_folder(folder / "a", COUNTS), "zip"),
    "tar.gz": lambda folder: archived(write_10x_folder(folder / "a", COUNTS, 2), "gztar"),
}


@pytest.mark.parametrize("form", NAMED)
def test_every_form_gives_the_same_table_and_is_stored_sparse(tmp_path, form):
    data = NAMED[form](tmp_path)
    dataset, table = read(data)
    assert (table.ids, table.features) == (CELLS, GENES)
    assert np.array_equal(table.values, COUNTS.toarray())
    stored = codec.copy(dataset.id.source.data(dataset.id, SparseTable))
    assert stored.rows.values.nbytes + stored.rows.columns.nbytes == 4 * COUNTS.nnz
    assert np.array_equal(stored.rows.dense(), table.values)
    assert dataset.reading.names("feature") == GENES
    assert read(data, reading=dataset.reading)[1].features == GENES
    if "ad" in form or "anndata" in form:
        assert {name: cells[:3] for name, cells in table.annotations.items()} == {
            "type": ["B", "T", None],
            "share": ["0.1", None, "2.0"],
            "reads": ["1", None, "3"],
            "doublet": ["True", "False", "False"],
            "dose": ["1", "5", "10"],
        }


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr"])
def test_scipys_matrices_in_memory_and_in_files(tmp_path, form):
    matrix = (COUNTS * 0.1).asformat(form)
    sparse.save_npz(tmp_path / "a.npz", matrix)
    scipy.io.mmwrite(tmp_path / "a.mtx", matrix.astype(float))
    for data in (matrix, tmp_path / "a.npz", tmp_path / "a.mtx"):
        dataset, table = read(data)
        assert dataset.is_sparse
        assert np.array_equal(table.values, matrix.toarray())
    assert np.array_equal(read(matrix, items="columns")[1].values, matrix.toarray().T)


def test_decimals_in_a_file_said_to_hold_integers_are_kept(tmp_path):
    lines = ["%%MatrixMarket matrix coordinate integer general", "% by R 4.2", "2 2 2", "2 1 1.5", "1 2 1e+05"]
    for encoding in ("utf_8", "utf_8_sig"):
        (tmp_path / "a.mtx").write_text("\r\n".join(lines), encoding)
        assert read(tmp_path / "a.mtx")[1].values.tolist() == [[0, 1e5], [1.5, 0]]


def test_repeated_and_unsorted_entries_are_added_up_and_the_callers_matrix_is_untouched():
    data, columns = np.array([60_000, 0, 60_000, 2], np.uint16), np.array([150, 7, 150, 3], np.int32)
    matrix = sparse.csr_matrix((data, columns, [0, 4, 4]), (2, 200))
    values = read(matrix)[1].values
    assert (values[0, 150], values[0, 3], values.sum()) == (120_000, 2, 120_002)
    assert (matrix.data.tolist(), matrix.indices.tolist()) == ([60_000, 0, 60_000, 2], [150, 7, 150, 3])


def test_a_value_that_needs_a_wider_type_is_exact_wherever_it_stands(monkeypatch):
    monkeypatch.setattr("consensa_analysis.readers.single_cell.matrix._BLOCK_VALUES", 500)
    matrix = COUNTS.astype(float)
    matrix.data[[3000, -1]] = 70_000, 1 / 3
    assert np.array_equal(read(matrix)[1].values, matrix.toarray())


def test_genes_in_the_rows_of_a_matrix_without_names_are_asked_about():
    genes_by_cells = cell_counts(150, 2000, depth=600)[0].T
    with pytest.raises(ConsensaError, match="items=columns"):
        consensa.dry_run(consensa.Consensus(dataset=genes_by_cells))


@pytest.mark.parametrize("in_file", [False, True])
def test_layers_raw_and_embeddings(tmp_path, in_file):
    adata = annotated()
    adata.raw = adata.copy()
    adata = adata[:, :300].copy()
    adata.layers["counts"], adata.obsm["X_pca"] = adata.X * 2, np.arange(240.0).reshape(120, 2)
    data = h5ad(tmp_path, adata) if in_file else adata
    assert np.array_equal(read(data, layer="counts")[1].values, 2 * COUNTS[:, :300].toarray())
    assert read(data, layer="raw")[1].features == GENES
    assert read(data, layer="X_pca")[1].features == ["X_pca_1", "X_pca_2"]
    assert "one of 'X', 'raw', 'counts', 'X_pca'" in refusal(data, layer="spliced")


@pytest.mark.parametrize("write", [write_10x_folder, write_10x_h5])
def test_antibodies_are_left_out_unless_asked_for(tmp_path, write):
    path = write(tmp_path / "cells", COUNTS, types=TYPES)
    dataset, table = read(path)
    assert table.features == GENES[:390]
    assert "10 of Antibody Capture" in dataset.warnings[0]
    assert dataset.reading.rows[0].names == GENES[390:]
    assert read(path, reading=dataset.reading)[1].features == GENES[:390]
    assert np.array_equal(read(path, feature_types=["antibody capture"])[1].values, COUNTS[:, 390:].toarray())
    assert "no 'Peaks'" in refusal(path, feature_types=["Peaks"])


def test_columns_and_cells_are_chosen_as_in_any_table():
    rows = {"rows": [{"role": "unused", "names": [CELLS[1]]}]}
    _, table = read(annotated(), ignore_columns=["G1*", "dose"], annotation_columns=["G2"], reading=rows)
    kept = [column for column, name in enumerate(GENES) if not name.startswith("G1") and name != "G2"]
    assert np.array_equal(table.values, np.delete(COUNTS.toarray(), 1, axis=0)[:, kept])
    assert list(table.annotations) == ["G2", "type", "share", "reads", "doublet"]
    assert len(table.ids) == len(table.annotations["type"]) == 119


def test_cell_rangers_output_gives_the_filtered_matrix_and_a_raw_one_is_refused(tmp_path):
    droplets = sparse.random(3000, 400, 0.001, random_state=0, data_rvs=np.ones)
    raw = write_10x_folder(tmp_path / "outs/raw_feature_bc_matrix", sparse.vstack([COUNTS, droplets]))
    write_10x_folder(tmp_path / "outs/filtered_feature_bc_matrix", COUNTS)
    write_10x_h5(tmp_path / "outs/filtered_feature_bc_matrix.h5", COUNTS)
    assert read(tmp_path / "outs")[1].ids == read(archived(tmp_path / "outs", "zip"))[1].ids == CELLS
    assert "empty droplets" in refusal(raw)
    assert read(raw, export="none")[0].n_items == 3120


def test_several_samples_are_joined_and_told_apart(tmp_path):
    write_10x_folder(tmp_path, COUNTS[:70], prefix="GSM1_liver_")
    write_10x_folder(tmp_path, COUNTS[70:], prefix="GSM2_lung_")
    _, table = read(tmp_path)
    assert np.array_equal(table.values, COUNTS.toarray())
    assert table.annotations == {"sample": ["GSM1_liver"] * 70 + ["GSM2_lung"] * 50}
    assert table.ids[70] == f"GSM2_lung_{CELLS[0]}"
    write_10x_folder(tmp_path, COUNTS[:, :399], prefix="GSM3_")
    assert "differ in their features, such as 'G399'" in refusal(tmp_path)


def test_a_folder_that_does_not_fit_its_matrix_is_refused_by_name(tmp_path):
    write_10x_folder(tmp_path, COUNTS, cells=CELLS[:100])
    assert "400 features × 120 cells, but the files beside it name 400 features and 100 barcodes" in refusal(tmp_path)
    (tmp_path / "barcodes.tsv.gz").unlink()
    assert "no barcodes.tsv" in refusal(tmp_path)


@pytest.mark.parametrize("form", ["h5ad", "h5 v3", "zip", "mtx", "npz"])
def test_a_file_cut_short_is_refused(tmp_path, form):
    scipy.io.mmwrite(tmp_path / "mtx.mtx", COUNTS)
    sparse.save_npz(tmp_path / "npz.npz", COUNTS)
    with open(NAMED[form](tmp_path) if form in NAMED else tmp_path / f"{form}.{form}", "rb") as file:  # noqa: PTH123
        content = file.read()
    for share in (0.01, 0.5, 0.97):
        (tmp_path / "cut").write_bytes(content[: int(share * len(content))])
        assert refusal(tmp_path / "cut").startswith("unreadable_file")


def test_positions_outside_the_matrix_infinite_values_and_vast_headers_are_refused(tmp_path):
    path = h5ad(tmp_path, annotated())
    with h5py.File(path, "r+") as file:
        file["X/data"][0] = np.inf
    assert f"1 value is infinite. The first is 'G{COUNTS.indices[0]}' of '{CELLS[0]}'" in refusal(path)
    with h5py.File(path, "r+") as file:
        file["X/indices"][5] = 400
    assert "a position outside its 120 × 400" in refusal(path)
    header = "%%MatrixMarket matrix coordinate integer general\n"
    for sizes, expected in (("9 9 900000000", "cut short"), ("9000000000 9 1", "item_limit")):
        path.write_text(f"{header}{sizes}\n1 1 1\n")
        assert expected in refusal(path)


@pytest.mark.parametrize("way", ["link", "linked group", "through a soft link", "external", "virtual"])
def test_an_hdf5_file_cannot_have_another_file_read(tmp_path, way):
    other, path = tmp_path / "other.h5", h5ad(tmp_path, annotated())
    with h5py.File(other, "w") as file:
        file["share"] = np.arange(120.0)
    with h5py.File(path, "r+") as file:
        obs = file["obs"]
        del obs["share"]
        if way == "link":
            obs["share"] = h5py.ExternalLink(other, "share")
        elif way == "external":
            obs.create_dataset("share", (120,), "u1", external=[(other, 0, 120)])
        elif way == "virtual":
            layout = h5py.VirtualLayout((120,), float)
            layout[:] = h5py.VirtualSource(other, "share", (120,))
            obs.create_virtual_dataset("share", layout)
        elif way == "linked group":
            obs["out"], obs.attrs["column-order"] = h5py.ExternalLink(other, "/"), ["out/share"]
        else:
            file["out"], obs["share"] = h5py.ExternalLink(other, "/"), h5py.SoftLink("/out/share")
    assert "only what the upload itself holds is read" in refusal(path)


def test_a_link_in_an_archive_is_not_followed(tmp_path):
    link, content = tarfile.TarInfo("cells.h5ad"), io.BytesIO()
    link.type, link.linkname = tarfile.SYMTYPE, str(h5ad(tmp_path, annotated()))
    with tarfile.open(fileobj=content, mode="w") as archive:
        archive.addfile(link)
    (tmp_path / "cells.tar").write_bytes(content.getvalue())
    assert "is a link or a device" in refusal(tmp_path / "cells.tar")


def test_the_published_files(shared_data):
    native = shared_data / "benchmark/native"
    (_, folder), (_, h5) = read(native / "10x_v3_mtx"), read(native / "10x_v3.h5")
    assert (folder.ids, folder.features) == (h5.ids, h5.features)
    assert np.array_equal(folder.values, h5.values)
    assert np.array_equal(folder.values, scipy.io.mmread(native / "10x_v3_mtx/matrix.mtx.gz").toarray().T)
    adata, (_, table) = anndata.read_h5ad(native / "pbmc68k_reduced.h5ad"), read(native / "pbmc68k_reduced.h5ad")
    assert np.array_equal(table.values, adata.X)
    assert table.annotations["bulk_labels"] == adata.obs["bulk_labels"].tolist()
