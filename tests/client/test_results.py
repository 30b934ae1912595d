"""A result's tables, figures and display, the same whether it was computed here or on a server."""

import copy
import json
import pickle

import numpy as np
import pandas as pd
import pytest

import consensa
from consensa import Consensus, NotFound, Unavailable
from testbed.data import planted
from tests.support.pages import open_report

IDS = ["id", "007", "NA", "=1+1", *(f"s{n}" for n in range(26))]
FILENAME = "<img src=x onerror=alert(1)>.csv"


def consensus(run, read):
    frame = pd.DataFrame(planted((18, 12), 5, separation=8)[0], IDS).add_prefix("x")
    suffix = read(frame).filename.partition(".")[2]
    dataset = read(frame, filename=FILENAME.replace("csv", suffix))
    return run(Consensus(dataset=dataset, algorithm="hierarchical", k=[2, 3], resamples=50))


@pytest.fixture(scope="module", params=["library", "client"])
def result(request):
    if request.param == "library":
        return consensus(consensa.run, consensa.read)
    client = request.getfixturevalue("local")
    return consensus(client.run, client.upload)


def test_tables_keep_ids_exact(result):
    assert result.table().equals(result.table("assignments.csv"))
    assert result.table()["id"].tolist() == IDS
    matrix = result.table("consensus_k2")
    assert matrix["id"].tolist() == IDS
    assert list(matrix.columns) == ["id", "id_", *IDS[1:]]
    assert np.array_equal(matrix.iloc[:, 1:], np.equal.outer(result.clusters, result.clusters))


def test_the_clients_own_method_fetches_a_matrix_too(local):
    assert local.table(consensus(local.run, local.upload), "consensus_k2").shape == (30, 31)


def test_a_wrong_name_is_told_the_right_ones(result):
    with pytest.raises(NotFound, match="by_k"):
        result.table("by_j")
    with pytest.raises(NotFound, match="heatmap_k2"):
        result.figure("heatmap")
    with pytest.raises(NotFound):
        result.file("tree_k9.nwk")


def test_a_figure_saves_in_the_format_of_its_name(result, tmp_path):
    figure = result.figure("heatmap_k2")
    assert figure.save(tmp_path / "new/a.png").read_bytes().startswith(b"\x89PNG")
    assert b"<svg" in figure.save(tmp_path / "a.svg").read_bytes()
    with pytest.raises(ValueError, match=r"\.svg or \.png"):
        figure.save(tmp_path / "a.pdf")


def test_it_saves_what_the_command_line_does(result, tmp_path):
    folder = result.save(tmp_path / "out")
    usual = {file.name for file in result.files if not file.on_request}
    assert {path.name for path in folder.iterdir()} == usual | {"result.json", "report.html"}
    assert type(result).model_validate_json((folder / "result.json").read_bytes()) == result
    assert json.loads((folder / "result.json").read_text())["k"] == 2


def test_its_repr_is_short_and_says_the_answer(result):
    assert repr(result).startswith("<ConsensusResult: Clustered 30 samples")
    assert len(repr(result)) < 350
    assert str(result).splitlines()[: len(result.summary)] == result.summary


def test_a_notebook_shows_the_answer_and_the_main_figure_and_text_stays_text(result, browser, tmp_path):
    (tmp_path / "cell.html").write_text(f'<meta charset="utf-8">{result._repr_html_()}', "utf-8")
    page = open_report(browser, tmp_path / "cell.html")
    assert all(line in page.inner_text("body") for line in result.summary)
    assert "<img src=x" in page.inner_text("body")
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True]


def test_a_copy_has_the_files_too(result):
    assert copy.deepcopy(result).table().equals(result.table())


def test_a_pickle_of_a_fetched_result_holds_no_connection(local):
    result = consensus(local.run, local.upload)
    restored = pickle.loads(pickle.dumps(result))
    assert restored == result
    assert "Clustered 30 samples" in restored._repr_html_()
    with pytest.raises(Unavailable, match=r"Client\.result"):
        restored.table()
    assert local.result(restored).table().equals(result.table())


def test_a_result_outlives_its_clients_block(embedded):
    with embedded.client() as client:
        result = consensus(client.run, client.upload)
    assert len(result.table()) == 30
