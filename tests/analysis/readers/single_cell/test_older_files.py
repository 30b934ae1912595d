"""Files that today's programs no longer write, built here as their formats lay them out."""

import h5py
import numpy as np
import pytest

import consensa
from consensa_analysis.data.table import Table
from testbed.cells import barcodes, cell_counts, gene_names, write_10x_h5

COUNTS, _ = cell_counts(120, 400, depth=150)
CELLS, GENES = barcodes(120), gene_names(400)
CODES = np.array([0, 1, -1] * 40, np.int8)


def read(path):
    dataset = consensa.read(path)
    return dataset.id.source.data(dataset.id, Table)


def anndata_06(file):
    matrix = file.create_group("X")
    matrix.attrs.update({"h5sparse_format": "csr", "h5sparse_shape": COUNTS.shape})
    file["obs"] = np.rec.fromarrays([np.array(CELLS, "S"), CODES], names="index,type")
    file["var"] = np.rec.fromarrays([np.array(GENES, "S")], names="index")
    file["uns/type_categories"] = np.array(["B", "T"], "S")


def anndata_07(file):
    file.create_group("X").attrs.update({"encoding-type": "csr_matrix", "shape": COUNTS.shape})
    for frame, names, columns in (("obs", CELLS, ["type"]), ("var", GENES, [])):
        file.create_dataset(f"{frame}/_index", data=names, dtype=h5py.string_dtype())
        file[frame].attrs.update({"_index": "_index", "column-order": columns, "encoding-type": "dataframe"})
    file["obs/type"] = CODES
    categories = file.create_dataset("obs/__categories/type", data=["B", "T"], dtype=h5py.string_dtype())
    file["obs/type"].attrs["categories"] = categories.ref


@pytest.mark.parametrize("layout", [anndata_06, anndata_07])
def test_an_h5ad_from_before_anndata_08(tmp_path, layout):
    with h5py.File(tmp_path / "a.h5ad", "w") as file:
        layout(file)
        file["X/data"], file["X/indices"], file["X/indptr"] = COUNTS.data, COUNTS.indices, COUNTS.indptr
    table = read(tmp_path / "a.h5ad")
    assert (table.ids, table.features, table.annotations) == (CELLS, GENES, {"type": ["B", "T", None] * 40})
    assert np.array_equal(table.values, COUNTS.toarray())


def test_the_genomes_of_an_old_10x_file_are_put_side_by_side(tmp_path):
    human, mouse = (
        write_10x_h5(tmp_path / "a.h5", COUNTS[:, :250], 2),
        write_10x_h5(tmp_path / "b.h5", COUNTS[:, 250:], 2),
    )
    with h5py.File(human, "a") as file, h5py.File(mouse) as other:
        other.copy("GRCh38", file, "mm10")
        del file["mm10/gene_names"]
        file["mm10/gene_names"] = np.array(GENES[250:], "S")
    table = read(human)
    assert (table.ids, table.features) == (CELLS, GENES)
    assert np.array_equal(table.values, COUNTS.toarray())


@pytest.mark.parametrize("amplifier", ["4,1", "4,0"], ids=["as the standard has it", "as FCS 2.0 files often do"])
def test_a_logarithmic_amplifier_is_undone_before_the_arcsinh(tmp_path, amplifier):
    channels = np.random.default_rng(0).integers(1024, size=(50, 3))
    keywords = {"$BYTEORD": "4,3,2,1", "$DATATYPE": "I", "$MODE": "L", "$NEXTDATA": 0, "$PAR": 3, "$TOT": 50}
    for number, (name, scale) in enumerate([("FSC-H", "0,0"), ("FL1-H", amplifier), ("FL2-H", amplifier)], 1):
        keywords |= {f"$P{number}N": name, f"$P{number}B": 16, f"$P{number}R": 1024, f"$P{number}E": scale}
    text, data = "/" + "".join(f"{name}/{value}/" for name, value in keywords.items()), channels.astype(">u2").tobytes()
    offsets = 58, 57 + len(text), 58 + len(text), 57 + len(text) + len(data), 0, 0
    header = "FCS2.0    " + "".join(f"{offset:8}" for offset in offsets)
    (tmp_path / "a.fcs").write_bytes((header + text).encode() + data)
    table = read(tmp_path / "a.fcs")
    assert table.features == ["FL1-H", "FL2-H"]
    np.testing.assert_allclose(table.values, np.arcsinh(10 ** (4 * channels[:, 1:] / 1024)))
