import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn import datasets, metrics

from consensa.errors import InvalidInput
from consensa.kinds.cluster import Cluster
from consensa.kinds.consensus import Consensus
from testbed.data import file_of, planted, sheet_of

ALGORITHMS = ["hierarchical", "kmeans", "pam", "gmm", "spectral", "dbscan", "hdbscan"]
POINTS, TRUTH = planted([40, 30, 30], 8, separation=6, seed=5)


@pytest.fixture(scope="module")
def blobs(local):
    return local.upload(POINTS).id


def test_wine_has_the_indices_of_scipy_and_scikit_learn(local, tmp_path):
    points, classes = datasets.load_wine(return_X_y=True)
    points = (points - points.mean(axis=0)) / points.std(axis=0)
    tree = hierarchy.linkage(points, "ward")
    labels = hierarchy.fcluster(tree, 3, "maxclust")
    result = local.run(Cluster(dataset=local.sample("wine").id, k=3))
    assert metrics.adjusted_rand_score(sheet_of(local, result, "assignments.csv", tmp_path).cluster, labels) == 1
    assert result.silhouette == pytest.approx(metrics.silhouette_score(points, labels))
    assert result.calinski_harabasz == pytest.approx(metrics.calinski_harabasz_score(points, labels))
    assert result.davies_bouldin == pytest.approx(metrics.davies_bouldin_score(points, labels))
    assert result.cophenetic == pytest.approx(hierarchy.cophenet(tree, pdist(points))[0])
    assert result.agreement[0].ari == pytest.approx(metrics.adjusted_rand_score(classes, labels))
    assert result.agreement[0].nmi == pytest.approx(metrics.normalized_mutual_info_score(classes, labels))
    assert file_of(local, result, "tree.nwk", tmp_path).count(b"wine_") == 178


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_finds_planted_clusters_at_its_defaults(local, blobs, algorithm):
    result = local.run(Cluster(dataset=blobs, algorithm=algorithm))
    assert result.k == 3
    assert metrics.adjusted_rand_score(result.clusters, TRUTH) == 1
    assert result.silhouette == max(entry.silhouette for entry in result.by_k)


@pytest.mark.parametrize("algorithm", ["gmm", "spectral"])
def test_mixtures_and_spectral_run_inside_consensus(local, blobs, algorithm):
    result = local.run(Consensus(dataset=blobs, algorithm=algorithm, k=[2, 3, 4], resamples=30))
    assert result.k == 3
    assert metrics.adjusted_rand_score(result.clusters, TRUTH) == 1


def test_a_tree_is_cut_at_a_height(local, blobs):
    result = local.run(Cluster(dataset=blobs, linkage="complete", max_distance=5, preprocess={"scale": "none"}))
    expected = hierarchy.fcluster(hierarchy.linkage(POINTS, "complete"), 5, "distance")
    assert metrics.adjusted_rand_score(result.clusters, expected) == 1


def test_planted_branches_are_supported_and_the_gap_finds_them(local, tmp_path):
    dataset = local.upload(planted([8, 7, 6], 40, separation=2)[0]).id
    result = local.run(Cluster(dataset=dataset, branch_support=True, resamples=100, gap_references=20))
    assert result.gap.one_standard_error == 3
    branches = sheet_of(local, result, "branches.csv", tmp_path)
    assert {8, 7, 6} <= set(branches[branches.bp > 0.99]["size"])
    assert branches.bp.min() < 0.5
    assert (branches["items"].str.count(";") + 1 == branches["size"]).all()
    assert b"100/100" in file_of(local, result, "tree.nwk", tmp_path)


def test_distances_have_no_indices_that_need_a_mean(local):
    ids = [f"s{i}" for i in range(100)]
    dataset = local.upload(pd.DataFrame(squareform(pdist(POINTS)), ids, ids), type="distances").id
    result = local.run(Cluster(dataset=dataset, algorithm="pam", k=3))
    assert result.silhouette == pytest.approx(metrics.silhouette_score(POINTS, TRUTH))
    assert result.inertia is result.calinski_harabasz is result.davies_bouldin is None


def test_many_items_get_indices_from_a_stated_sample(local):
    points, truth = planted([25_000, 20_000], 2, separation=10)
    dataset = local.upload(points, items="rows").id
    result = local.run(Cluster(dataset=dataset, algorithm="kmeans", k=2, restarts=1, preprocess={"scale": "none"}))
    assert 1000 <= result.index_sample < 45_000
    assert f"sample of {result.index_sample:,}" in " ".join(result.summary)
    expected = metrics.silhouette_score(points, truth, sample_size=3000, random_state=0)
    assert result.silhouette == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("algorithm", ["hierarchical", "dbscan", "hdbscan", "spectral"])
def test_a_long_narrow_table_needs_no_matrix(local, algorithm):
    points, truth = datasets.make_blobs(6000, centers=[[0, 0], [15, 0], [0, 15]], random_state=0)
    dataset = local.upload(points, items="rows")
    result = local.run(spec := Cluster(dataset=dataset.id, algorithm=algorithm, metric="euclidean"))
    assert not spec.needs_matrix(dataset)
    assert metrics.adjusted_rand_score(result.clusters, truth) > 0.99


def test_butina_groups_analogues(local, tmp_path):
    series = [core + "C" * n for core in ("c1ccc2ccccc2c1", "NC(=O)C1CCN(CC1)") for n in range(5, 9)]
    (tmp_path / "series.smi").write_text("".join(f"{smiles} m{i}\n" for i, smiles in enumerate([*series, "FS(F)(F)F"])))
    result = local.run(Cluster(dataset=local.upload(tmp_path / "series.smi").id, algorithm="butina"))
    assert metrics.adjusted_rand_score(result.clusters, [0] * 4 + [1] * 4 + [2]) == 1
    assert result.silhouette > 0.5
    assert file_of(local, result, "report.html", tmp_path)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("rows", [[[1.0], [1.1], [5.0], [5.2], [5.1]], [[0, 1], [3, 2]], [[1, 2]] * 6 + [[4, 4]] * 6])
def test_one_feature_two_items_and_repeats_are_clustered(local, algorithm, rows):
    result = local.run(Cluster(dataset=local.upload(np.array(rows, float)).id, algorithm=algorithm))
    assert sum(result.sizes) + result.noise == len(rows)
    assert result.k == 2 or (len(rows) == 2 and result.silhouette is None)


@pytest.mark.parametrize(
    ("fields", "k", "warning"),
    [
        ({"algorithm": "dbscan", "max_distance": 1e-9}, 0, "Every sample is noise"),
        ({"algorithm": "dbscan", "max_distance": 1e300}, 1, "one cluster"),
        ({"k": 100}, 100, "Every sample is alone"),
    ],
)
def test_a_degenerate_partition_has_nulls_and_a_report(local, blobs, fields, k, warning, tmp_path):
    result = local.run(Cluster(dataset=blobs, **fields))
    assert (result.k, result.silhouette, result.dunn) == (k, None, None)
    assert set(result.clusters) == (set(range(1, k + 1)) or {-1})
    assert warning.encode() in file_of(local, result, "report.html", tmp_path)


def test_equal_items_are_refused_or_make_no_division(local):
    dataset = local.upload(np.ones((12, 3))).id
    with pytest.raises(InvalidInput, match="distinct items"):
        local.submit(Cluster(dataset=dataset))
    assert [local.run(Cluster(dataset=dataset, algorithm=name)).k for name in ("dbscan", "hdbscan")] == [1, 0]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"algorithm": "dbscan", "k": 3}, "`k` is for"),
        ({"algorithm": "kmeans", "branch_support": True}, "`branch_support` is for"),
        ({"algorithm": "butina"}, "needs `max_distance`"),
        ({"algorithm": "hdbscan", "min_samples": 101}, "at most 100"),
        ({"k": 3, "max_distance": 2}, "leave out `k`"),
        ({"branch_support": True, "preprocess": {"pca": 2}}, "at least 5"),
        ({"gap_references": 10, "metric": "hamming"}, "continuous"),
    ],
)
def test_parameters_that_cannot_work_are_refused_at_submission(local, blobs, fields, message):
    with pytest.raises(InvalidInput, match=message):
        local.submit(Cluster(dataset=blobs, **fields))


def test_pairwise_distances_are_those_clustered_and_scored(local):
    points = np.where(np.random.default_rng(0).random(POINTS.shape) < 0.05, np.nan, POINTS)
    steps = {"impute": "pairwise", "scale": "none"}
    result = local.run(Cluster(dataset=local.upload(points).id, k=3, preprocess=steps))
    distances = metrics.pairwise.nan_euclidean_distances(points)
    assert result.silhouette == pytest.approx(metrics.silhouette_score(distances, TRUTH, metric="precomputed"))


def test_a_long_table_is_clustered_by_its_rows_with_a_word_on_the_other_way(local, tmp_path):
    pd.DataFrame(planted([1000, 1000], 3)[0]).add_prefix("f").to_csv(tmp_path / "long.csv", index_label="id")
    dataset = local.upload(tmp_path / "long.csv").id
    result = local.run(Cluster(dataset=dataset, k=2))
    assert (result.n_items, "`items=columns`" in result.warnings[0]) == (2000, True)
    with pytest.raises(InvalidInput, match="Which are to be clustered"):
        local.submit(Consensus(dataset=dataset))


@pytest.mark.parametrize(("ks", "warned"), [(range(2, 6), True), (range(2, 9), False)])
def test_a_best_k_at_the_top_of_the_range_is_pointed_out(local, ks, warned):
    result = local.run(Cluster(dataset=local.upload(planted([15] * 6, 12, separation=8)[0]).id, k=ks))
    assert any("largest that was tried" in warning for warning in result.warnings) == warned
