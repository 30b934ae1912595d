"""Files that are sent once and read several times, and the previews of files and datasets."""

import numpy as np
import pytest
from scipy import sparse

from consensa import InvalidInput, NotFound
from consensa_store import deletion, retention
from testbed.data import upload_fasta
from testbed.requests import refusal

PLATE = "id;dose;α;β\ns1;1;0,5;2\ns2;2;1,5;\ns3;5;2,5;7\ns4;9;3,5;1\n"
SIMILARITIES = "id,a,b,c\na,1,0.5,0.2\nb,0.5,1,0.1\nc,0.2,0.1,1\n"


@pytest.fixture
def lab(deployment, key):
    return deployment.client(key)


@pytest.fixture
def keep(lab, tmp_path):
    def kept(text, **options):
        (tmp_path / "plate.csv").write_text(text, "utf-8")
        return lab.keep_file(tmp_path / "plate.csv", **options)

    return kept


def chunks_of(deployment, id):
    return deployment.sql("SELECT count(*) FROM chunks WHERE owner = :id", id=id)[0][0]


def test_a_kept_file_reads_as_an_upload_with_the_same_options_does(lab, keep, tmp_path):
    kept = keep(PLATE)
    for options in ({}, {"feature_columns": ["dose"], "ignore_columns": ["β"]}, {"items": "columns", "tags": ["x"]}):
        again, sent = lab.upload(kept, **options), lab.upload(tmp_path / "plate.csv", **options)
        assert (again.file, sent.file) == (kept.id, None)
        assert again.model_copy(update={"id": sent.id, "created_at": sent.created_at, "file": None}) == sent


def test_a_file_that_cannot_be_read_yet_can_be_seen_and_then_read(lab, keep):
    kept = keep(SIMILARITIES)
    with pytest.raises(InvalidInput, match="matrix=similarities"):
        lab.upload(kept)
    assert lab.preview(kept).rows[1] == ["b", "0.5", "1", "0.1"]
    assert lab.upload(kept, matrix="similarities").type == "distances"


def test_a_preview_shows_the_files_text_or_the_datasets_values(lab, keep):
    kept = keep(PLATE)
    cells = lab.preview(kept)
    assert (cells.columns, cells.rows[1], cells.roles) == (["id", "dose", "α", "β"], ["s2", "2", "1,5", ""], None)
    read = lab.preview(lab.upload(kept, annotation_columns=["dose"]))
    assert (read.roles, read.rows[1]) == (["id", "annotation", "feature", "feature"], ["s2", "2", "1.5", ""])
    turned = lab.preview(lab.upload(kept, items="columns", ignore_columns=["dose"]))
    assert turned.rows[0] == ["α", "0.5", "1.5", "2.5", "3.5"]


def test_other_types_have_previews_and_a_wide_one_is_cut(local):
    assert local.preview(local.sample("drugs")).roles[:3] == ["id", "structure", "annotation"]
    assert local.preview(upload_fasta(local, {"a": "ACD", "b": "W" * 500})).rows == [
        ["a", "ACD"],
        ["b", "W" * 79 + "…"],
    ]
    wide = local.preview(local.upload([[row + column / 7 + 0.5 for column in range(300)] for row in range(9)]))
    assert (len(wide.rows), len(wide.columns), wide.n_columns) == (6, 200, 301)


def test_a_sparse_table_and_gene_sets_have_previews(local, tmp_path):
    counts = sparse.random(40, 1000, density=0.2, random_state=0, format="csr", data_rvs=lambda n: 1 + np.arange(n) % 9)
    dataset = local.upload(counts)
    assert dataset.is_sparse
    assert np.array(local.preview(dataset).rows)[:, 1:].astype(float).tolist() == counts[:6, :199].toarray().tolist()
    (tmp_path / "sets.gmt").write_text("B\tna\tCD19\tCD79A\nT\tna\tCD3E\n")
    assert local.preview(local.upload(tmp_path / "sets.gmt")).rows == [["B", "CD19, CD79A"], ["T", "CD3E"]]


def test_a_file_goes_with_its_last_dataset(deployment, lab, keep):
    kept = keep(PLATE)
    first, second = lab.upload(kept), lab.upload(kept, items="columns")
    lab.delete(first)
    assert lab.kept_file(kept.id) == kept
    lab.delete(second)
    assert chunks_of(deployment, kept.id) == 0
    with pytest.raises(NotFound):
        lab.upload(kept)


def test_a_dataset_outlives_its_file(deployment, lab, keep):
    dataset = lab.upload(kept := keep(PLATE))
    lab.delete(kept)
    assert (chunks_of(deployment, kept.id), lab.dataset(dataset.id).file) == (0, None)
    assert len(lab.preview(dataset).rows) == 4


def test_a_file_that_was_never_read_is_dropped_when_it_is_old(deployment, lab, keep):
    unread, read, recent = keep(PLATE), keep(PLATE), keep(PLATE)
    lab.upload(read)
    deployment.sql("UPDATE files SET created_at = 0 WHERE id IN (:one, :other)", one=unread.id, other=read.id)
    deletion.drop_unread_files(deployment.engine, 3600)
    assert [chunks_of(deployment, file.id) for file in (unread, read, recent)] == [0, 1, 1]


def test_pruning_takes_the_old_files_that_no_dataset_needs(deployment, lab, keep):
    unread, unused, used = keep(PLATE), keep(PLATE), keep(PLATE)
    lab.upload(unused)
    recent = lab.upload(used)
    project = lab.session().project
    deployment.sql("UPDATE files SET created_at = created_at - 7200 WHERE project = :project", project=project)
    deployment.sql("UPDATE datasets SET created_at = 0 WHERE file = :id", id=unused.id)
    retention.expire(deployment.engine, 3600, project)
    assert [chunks_of(deployment, file.id) for file in (unread, unused, used)] == [0, 0, 1]
    assert lab.dataset(recent.id).file == used.id


def test_a_repeated_request_keeps_one_file_and_a_bad_name_is_refused(http, keep):
    assert keep(PLATE, key="once") == keep(PLATE, key="once")
    with pytest.raises(InvalidInput, match="another request"):
        keep(SIMILARITIES, key="once")
    assert refusal(http.post("/v1/files?filename=a%00", content=PLATE)) == (422, "invalid_parameter")
    assert http.post("/v1/files", files={"file": ("form.csv", PLATE)}).json()["filename"] == "form.csv"
