import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score

from consensa.errors import InvalidInput
from consensa.kinds.explore import Explore
from testbed.data import file_of, planted, sheet_of


@pytest.fixture(scope="module")
def amino_acids(local):
    return local.run(Explore(dataset=local.sample("amino-acids").id))


def members(result, labels):
    return {"".join(sorted(np.array(result.ids)[np.equal(labels, label)])) for label in labels}


def test_the_amino_acids_give_the_values_of_scipy_and_scikit_learn(amino_acids):
    result, two = amino_acids, amino_acids.by_k[0]
    fits = {(entry.linkage, entry.metric): round(entry.cophenetic, 4) for entry in result.linkages}
    assert fits == {
        ("average", "manhattan"): 0.7809,
        ("single", "manhattan"): 0.7187,
        ("ward", "euclidean"): 0.6350,
        ("complete", "manhattan"): 0.6159,
    }
    assert (result.linkage, result.k, [entry.k for entry in result.by_k]) == ("average", 2, [2, 3, 4, 5])
    found = two.silhouette, two.calinski_harabasz, two.davies_bouldin, two.inertia
    assert found == pytest.approx((0.4962, 9.643, 0.6037, 286.52), rel=1e-4)
    assert "AG" in members(result, result.clusters)
    assert "FHRWY" in members(result, result.by_k[1].labels)
    assert [entry.algorithm for entry in result.algorithms] == ["hierarchical", "kmeans", "dbscan"]


def test_pairs_groups_and_outliers_follow_from_the_consensus_matrix(local, amino_acids, tmp_path):
    matrix, found = sheet_of(local, amino_acids, "consensus.csv", tmp_path).set_index("id"), amino_acids.consensus
    every = np.sort(squareform(matrix.to_numpy(), checks=False))
    assert found.mean == pytest.approx(every.mean())
    assert [pair.consensus for pair in found.least_stable_pairs] == pytest.approx(every[:10])
    assert [pair.consensus for pair in found.most_stable_pairs] == pytest.approx(every[:-11:-1])
    assert [abs(pair.consensus - 0.5) for pair in found.ambiguous_pairs] == pytest.approx(
        np.sort(abs(every - 0.5))[:10]
    )
    for pair in found.most_stable_pairs + found.least_stable_pairs + found.ambiguous_pairs:
        assert matrix.loc[pair.first, pair.second] == pytest.approx(pair.consensus)
    assert found.stable_groups
    for group in found.stable_groups:
        within = squareform(matrix.loc[group.ids, group.ids].to_numpy(), checks=False)
        assert within.min() >= 0.85
        assert group.consensus == pytest.approx(within.mean())
    assert sorted(found.outliers) == ["A", "G"]


def test_every_step_agrees_on_planted_clusters(local):
    points, truth = planted([30, 25, 20], 12, separation=5)
    result = local.run(Explore(dataset=local.upload(points).id))
    assert result.k == result.verdict.k == result.gap.one_standard_error == 3
    assert all(adjusted_rand_score(entry.labels, truth) == 1 for entry in result.algorithms)
    assert [len(group.ids) for group in result.consensus.stable_groups] == [30, 25, 20]
    assert result.consensus.outliers == result.consensus.ambiguous_pairs == []


def test_noise_has_a_best_silhouette_but_no_clusters(local, tmp_path):
    result = local.run(Explore(dataset=local.upload(np.random.default_rng(0).normal(size=(60, 10))).id))
    assert result.k > result.verdict.k == 1
    assert b"no evidence of clusters" in file_of(local, result, "report.html", tmp_path)


def test_the_headline_counts_the_clusters_that_the_report_lists(local, tmp_path):
    points = planted([30, 25], 12, separation=8)[0]
    result = local.run(Explore(dataset=local.upload(np.vstack([points, points.mean(axis=0) + 40])).id))
    report = file_of(local, result, "report.html", tmp_path).decode()
    assert result.verdict.k == 2
    assert "3 clusters: 2 distinct, and 1 of stray samples" in report
    assert "fall into 3 clusters" in report


def test_a_warning_about_the_silhouettes_cut_is_not_put_beside_the_verdicts(local, tmp_path):
    points, truth = planted([30, 25], 12, separation=8)
    dataset = local.upload(np.vstack([points, points.mean(axis=0) + 400]))
    result = local.run(Explore(dataset=dataset.id))
    assert (result.k, sorted(result.by_k[0].sizes)) == (2, [1, 55])
    (warning,) = [warning for warning in result.warnings if "holds nearly every" in warning]
    assert warning.startswith("At the silhouette's k = 2, which the column `cluster` keeps to, one cluster")
    assert "The test's clusters are column `k3`, and `k` = 3 in characterize and assign." in result.summary
    assert adjusted_rand_score(sheet_of(local, result, "assignments.csv", tmp_path)["k3"][:-1], truth) == 1
    at_two = local.run(Explore(dataset=dataset.id, k=2))
    assert any(warning.startswith("One cluster holds nearly every") for warning in at_two.warnings)


def test_distances_get_no_gap_and_pam_for_k_means(local, tmp_path):
    ids = [f"s{i}" for i in range(30)]
    distances = pd.DataFrame(squareform(pdist(planted([15, 15], 5)[0])), ids, ids)
    result = local.run(Explore(dataset=local.upload(distances, type="distances").id, linkage="weighted"))
    assert (result.k, result.linkage, result.gap, result.algorithms[1].algorithm) == (2, "weighted", None, "pam")
    assert b"gap statistic is left out" in file_of(local, result, "report.html", tmp_path)


@pytest.mark.parametrize("rows", [[[1.0], [1.1], [5.0]], [[1, 2]] * 6 + [[4, 4]] * 6, np.eye(5, 6)])
def test_degenerate_tables_give_a_report(local, rows, tmp_path):
    result = local.run(Explore(dataset=local.upload(np.array(rows, float)).id))
    assert len(set(result.clusters)) == result.k
    assert file_of(local, result, "report.html", tmp_path)


def test_equal_items_are_refused(local):
    with pytest.raises(InvalidInput, match="distinct items"):
        local.submit(Explore(dataset=local.upload(np.ones((9, 3))).id))
