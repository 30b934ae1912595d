"""From an upload, through a job, to its downloads."""

import zipfile

import fastexcel
import numpy as np
import pandas as pd
import pytest

from consensa import Consensus
from consensa.errors import ConsensaError
from consensa_analysis.report.newick import newick
from consensa_analysis.report.sheets import inert

IDS = ["=1+1", "@SUM(A1)", "+cmd|x", "007", "1E5", "NA", "-4", "Zoë", "<r><f>1</f></r>", "a,b", "it's", "x;=2"]
VALUES = np.random.default_rng(0).normal(size=(12, 8)).round(3) + np.repeat([0, 9], 6)[:, None] * [
    1,
    -1,
    1,
    0,
    1,
    -1,
    0,
    1,
]


def upload(client, folder, values):
    frame = pd.DataFrame(values, IDS).add_prefix("f").assign(arm=["=a", "b"] * 6)
    frame.to_csv(folder / "table.csv", index_label="id", sep=";", decimal=",", encoding="cp1252")
    return client.upload(folder / "table.csv").id


def run(client, dataset, **parameters):
    return client.run(Consensus(dataset=dataset, k=2, resamples=20, null_references=0, **parameters))


@pytest.fixture(scope="module")
def download(local, tmp_path_factory):
    folder = tmp_path_factory.mktemp("downloads")
    result = run(local, upload(local, folder, VALUES))
    assert result.ids == IDS
    return lambda name: local.download(result, name, folder)


def test_csv_runs_no_formula_and_opens_in_excel_and_pandas(download):
    path = download("assignments.csv")
    assert path.read_bytes().startswith(b"\xef\xbb\xbfid,")
    ids = pd.read_csv(path, dtype=str, keep_default_na=False)["id"].tolist()
    assert ids == ["'=1+1", "'@SUM(A1)", "'+cmd|x", *IDS[3:-1], "x;'=2"]


def test_the_workbook_holds_exact_ids_as_text(download):
    path = download("tables.xlsx")
    sheet = fastexcel.read_excel(path).load_sheet("assignments", dtypes={"id": "string"}).to_polars()
    assert (sheet["id"].to_list(), sheet["cluster"].n_unique()) == (IDS, 2)
    with zipfile.ZipFile(path) as book:
        assert not any(b"<f>" in book.read(name) for name in book.namelist())


def test_the_clustered_matrix_reads_back(download, read):
    _, table = read(download("clustered.gct").read_bytes())
    order = [[inert(id) for id in IDS].index(id) for id in table.ids]
    assert np.array_equal(table.values, VALUES[order])
    assert table.annotations["cluster"] == ["1"] * 6 + ["2"] * 6
    assert set(table.annotations["arm"]) == {"'=a", "b"}


def test_newick_quotes_what_would_be_syntax():
    assert newick(np.array([[0, 1, 1.0, 2]]), ["it's (a):1", "b_c"]) == "('it''s (a):1':1,'b_c':1);\n"


@pytest.mark.parametrize(
    ("impute", "words"), [("knn", "5 nearest"), ("drop", "Left out 2 features"), ("pairwise", "Compared each pair")]
)
def test_missing_values_are_handled_and_reported(local, tmp_path, impute, words):
    values = VALUES.copy()
    values[0, 0] = values[7, 1] = np.nan
    result = run(local, upload(local, tmp_path, values), preprocess={"impute": impute})
    assert len(set(result.clusters[:6])) == len(set(result.clusters[6:])) == 1 < len(set(result.clusters))
    assert any(words in warning for warning in result.warnings)


def test_pairwise_names_the_pair_and_refuses_what_needs_coordinates(local, tmp_path):
    values = VALUES.copy()
    values[3, :4] = values[4, 3:7] = np.nan
    dataset, pairwise = upload(local, tmp_path, values), {"impute": "pairwise"}
    with pytest.raises(ConsensaError, match=r"share 1 of the features.*'007' and '1E5'"):
        run(local, dataset, preprocess=pairwise)
    for parameters in ({"algorithm": "kmeans"}, {"feature_fraction": 0.5}):
        with pytest.raises(ConsensaError, match="no coordinates"):
            run(local, dataset, preprocess=pairwise, **parameters)
