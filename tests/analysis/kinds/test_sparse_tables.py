"""Jobs on a sparse table give the answers of the same values dense, and never make a large one dense."""

import anndata
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import consensa
from consensa import Assign, Characterize, Cluster, Consensus, Preprocess
from consensa.errors import InvalidInput
from consensa.schemas.sparse import SMALL_CELLS
from testbed.cells import barcodes, cell_counts, gene_names, write_10x_folder

COUNTS, TYPES = cell_counts(1500, 3000, shares=(0.5, 0.3, 0.2), depth=700)


def as_anndata(counts=COUNTS):
    obs = pd.DataFrame({"type": [f"type {type}" for type in TYPES[: counts.shape[0]]]}, barcodes(counts.shape[0]))
    return anndata.AnnData(counts, obs, pd.DataFrame(index=gene_names(counts.shape[1])))


def as_frame(adata):
    return consensa.read(adata.to_df(), items="rows")


@pytest.fixture(autouse=True)
def _too_large_to_be_dense(monkeypatch):
    monkeypatch.setattr("consensa.schemas.sparse.MOST_DENSE_CELLS", SMALL_CELLS)


@pytest.fixture(scope="module")
def dense():
    return consensa.run(Consensus(dataset=as_frame(as_anndata())))


@pytest.fixture(scope="module")
def sparse():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("consensa.schemas.sparse.MOST_DENSE_CELLS", SMALL_CELLS)
        return consensa.run(Consensus(dataset=as_anndata()))


def test_consensus(sparse, dense):
    assert adjusted_rand_score(TYPES, sparse.clusters) > 0.98
    assert (sparse.clusters, sparse.evidence) == (dense.clusters, dense.evidence)
    assert sparse.p_value == pytest.approx(dense.p_value)
    assert sparse.preprocessing == dense.preprocessing


def test_the_report_and_the_prepared_values(sparse):
    assert b"type 2" in sparse.file("report.html")
    assert sparse.file("clustered.gct").startswith(b"#1.3\n1000\t1500\t")


def test_markers(sparse, dense):
    ours, expected = (consensa.run(Characterize(job=job)) for job in (sparse, dense))
    tables = [each.table("markers").set_index(["cluster", "feature"]).sort_index() for each in (ours, expected)]
    pd.testing.assert_frame_equal(*tables, rtol=1e-6)
    unseen = np.array(gene_names(3000))[COUNTS.getnnz(axis=0) == 0]
    assert tables[0].loc[1].loc[unseen, "p_value"].isna().tolist() == [True] * len(unseen) != []
    assert ours.file("heatmap.svg")


@pytest.mark.parametrize("genes", [np.arange(3000), np.random.default_rng(0).permutation(3000)[:2850]], ids=len)
def test_assign_in_every_pairing_of_sparse_and_dense(sparse, dense, genes):
    new = as_anndata()[::-1, genes].copy()
    frame = as_frame(new)
    expected = consensa.run(Assign(dataset=frame, model=dense))
    for dataset, model in ((new, sparse), (frame, sparse), (new, dense)):
        placed = consensa.run(Assign(dataset=dataset, model=model))
        for name in ("clusters", "nearest", "outlier", "imputed", "missing_features"):
            assert getattr(placed, name) == getattr(expected, name), name
        np.testing.assert_allclose(placed.confidence, expected.confidence, atol=1e-5)
        np.testing.assert_allclose(placed.distance, expected.distance, atol=1e-6)


def test_of_many_training_cells_a_sample_with_every_cluster_judges_outliers(sparse, monkeypatch):
    monkeypatch.setattr("consensa_analysis.kinds.assign.outliers.JUDGING_CELLS", 300)
    odd = as_anndata(COUNTS[:40].toarray())
    odd.X[0] = odd.X[0, ::-1]
    placed = consensa.run(Assign(dataset=odd, model=sparse))
    assert placed.clusters[1:] == sparse.clusters[1:40]
    assert placed.outlier[0] > (sum(placed.outlier) > 3)
    nearest = [sparse.clusters[sparse.ids.index(id)] for id in placed.nearest[1:]]
    assert np.mean(np.equal(nearest, placed.clusters[1:])) > 0.9


def test_a_cohort_is_validated(sparse):
    placed = consensa.run(Assign(dataset=as_anndata(), model=sparse))
    assert all(group.reproduces for group in consensa.run(Characterize(job=placed, permutations=100)).reproduction)


def test_batches_are_removed_as_from_the_dense_table():
    rng, runs = np.random.default_rng(0), np.arange(1500) % 2
    counts = COUNTS.toarray()
    counts[runs == 1] = rng.binomial(counts[runs == 1].astype(int), rng.choice([0.4, 1], 3000))
    cells, other_genes = as_anndata(counts), as_anndata(counts)[:, 100:].copy()
    cells.obs["run"] = other_genes.obs["run"] = np.array(["first", "second"])[runs]
    frame = consensa.read(cells.to_df().assign(run=cells.obs["run"]), items="rows")
    steps = Preprocess(batch="run", reduce=True)
    ours, dense = (consensa.run(Cluster(dataset=each, k=3, preprocess=steps)) for each in (cells, frame))
    assert ours.clusters == dense.clusters
    assert adjusted_rand_score(TYPES, ours.clusters) > 0.98
    correction, expected = ours.preprocessing.batch, dense.preprocessing.batch
    assert correction.variance_before == pytest.approx(expected.variance_before)
    assert correction.variance_after == pytest.approx(expected.variance_after)
    assert correction.variance_after < correction.variance_before / 20
    assert b"batches should mix" in ours.file("report.html")
    markers = [consensa.run(Characterize(job=job)).table("markers") for job in (ours, dense)]
    pd.testing.assert_frame_equal(*(each.set_index(["cluster", "feature"]).sort_index() for each in markers), rtol=1e-6)

    for unnamed in (as_anndata(counts), as_anndata(counts)[:40].copy()):
        placed = consensa.run(Assign(dataset=unnamed, model=ours))
        assert (placed.nearest, placed.warnings) == (placed.ids, [])
        assert max(placed.distance) < 1e-6
    other_frame = consensa.read(other_genes.to_df().assign(run=cells.obs["run"]), items="rows")
    placed = consensa.run(Assign(dataset=other_genes, model=ours))
    expected = consensa.run(Assign(dataset=other_frame, model=dense))
    np.testing.assert_allclose(placed.distance, expected.distance, atol=1e-6)


def test_a_named_algorithm_takes_it_when_asked_to_reduce():
    result = consensa.run(Cluster(dataset=COUNTS, algorithm="kmeans", k=3, preprocess=Preprocess(reduce=True)))
    assert adjusted_rand_score(TYPES, result.clusters) > 0.98


@pytest.mark.parametrize(
    "spec",
    [
        {"kind": "cluster"},
        {"kind": "linkage_grid"},
        {"kind": "undersample", "label": "type"},
        {"kind": "consensus", "preprocess": {"normalize": "tmm"}},
    ],
    ids=str,
)
def test_what_needs_it_dense_is_refused_by_name_before_it_runs(spec):
    with pytest.raises(InvalidInput, match=f"`{spec['kind']}` needs a dense table") as caught:
        consensa.dry_run({"dataset": as_anndata(), **spec})
    assert caught.value.code == "sparse_table"


@pytest.mark.parametrize(
    "spec",
    [{"kind": "cluster"}, {"kind": "explore"}, {"kind": "ensemble", "k": 3}, {"kind": "pick", "count": 5}],
    ids=str,
)
def test_a_small_one_works_in_other_kinds(spec):
    small = COUNTS[:60, :300]
    ours, expected = (consensa.run({"dataset": data, **spec}) for data in (small, small.toarray()))
    pd.testing.assert_frame_equal(ours.table(), expected.table())


def test_the_estimator_takes_sparse_matrices(sparse):
    model = consensa.ConsensusClustering().fit(COUNTS)
    assert (model.labels_ + 1).tolist() == sparse.clusters
    assert np.array_equal(model.predict(COUNTS[:30]), model.labels_[:30])


def test_clusters_are_written_into_an_anndata_by_name(sparse, tmp_path):
    adata = as_anndata()[[5, 3, 900]].copy()
    adata.obs_names = [*adata.obs_names[:2], "another"]
    consensa.write_clusters(adata, sparse, key="kind")
    assert adata.obs["kind"].tolist()[:2] == [str(sparse.clusters[5]), str(sparse.clusters[3])]
    assert adata.obs["kind_consensus"].isna().tolist() == adata.obs["kind"].isna().tolist() == [False, False, True]
    assert list(adata.obs["kind"].cat.categories) == ["1", "2", "3"]
    with anndata.settings.override(allow_write_nullable_strings=True):
        adata.write_h5ad(tmp_path / "a.h5ad")
    adata.obs_names = list("abc")
    with pytest.raises(InvalidInput, match="No cell"):
        consensa.write_clusters(adata, sparse)


def test_a_server_takes_a_folder_and_an_anndata(client, sparse, tmp_path):
    folder, cells = client.upload(write_10x_folder(tmp_path / "cells", COUNTS)), client.upload(as_anndata())
    assert (folder.is_sparse, folder.reading.format, cells.annotations) == (True, "10x", ["type"])
    result = client.run(Consensus(dataset=folder))
    assert result.clusters == sparse.clusters
    assert client.run(Assign(dataset=cells, model=result)).ids == result.ids
    assert client.run(Characterize(job=result)).markers
