"""The `linkage_grid` kind, as a user meets it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_score

from consensa.errors import ConsensaError
from consensa.kinds.characterize import Characterize
from consensa.kinds.linkage_grid import LinkageGrid
from testbed.data import file_of, planted, sheet_of


def grid(client, points, **parameters):
    return client.run(LinkageGrid(dataset=client.upload(points).id, **parameters))


def with_outliers(kind, sizes, seed):
    points, labels = planted(sizes, 20, separation=2, seed=seed)
    rng = np.random.default_rng(seed)
    outliers = {
        "far": 100 * rng.normal(size=(5, 20)),
        "tight": 80 + rng.normal(size=(8, 20)),
        "many": 30 * rng.normal(size=(30, 20)),
    }
    return np.vstack([points, outliers[kind]]), labels


@pytest.mark.parametrize("sizes", [[150, 150, 150, 150], [540, 60]])
@pytest.mark.parametrize("kind", ["far", "tight", "many"])
def test_planted_clusters_win_over_outliers(local, kind, sizes):
    points, labels = with_outliers(kind, sizes, seed=3)
    result = grid(local, points, k=range(2, 51))
    assert adjusted_rand_score(labels, result.clusters[: len(labels)]) > 0.99
    widest = max((cut for entry in result.combinations for cut in entry.by_k), key=lambda cut: cut.silhouette)
    assert widest.largest >= len(labels), "the plain silhouette falls for the outliers"


@pytest.mark.parametrize(
    ("sizes", "apart", "tails", "grouped"),
    [([400, 120, 60, 20], 20, 3, 0), ([585, 15], 9, 100, 6), ([570, 30], 20, 3, 0), ([400, 120, 80], 10, 100, 32)],
    ids=["unequal and heavy-tailed", "small group", "small and heavy-tailed", "a twentieth are grouped outliers"],
)
def test_uneven_clusters_are_recovered(local, sizes, apart, tails, grouped):
    rng, labels = np.random.default_rng(0), np.repeat(range(len(sizes)), sizes)
    noise = rng.normal(size=(600, 30)) * np.sqrt((tails - 2) / rng.chisquare(tails, (600, 1)))
    points = np.vstack([noise + apart / 2**0.5 * np.eye(30)[labels], 60 + rng.normal(size=(grouped, 30))])
    assert adjusted_rand_score(labels, grid(local, points, k=range(2, 61)).clusters[:600]) > 0.9


@pytest.mark.parametrize("outliers", [0, 5])
@pytest.mark.parametrize("features", [1, 2, 3, 5])
def test_a_small_group_wins_over_a_split_of_the_large_cluster_in_few_features(local, features, outliers):
    rng, labels = np.random.default_rng(features), np.repeat([0, 1], [760, 40])
    points = rng.normal(size=(800, features)) + 8 / features**0.5 * labels[:, np.newaxis]
    result = grid(local, np.vstack([points, 100 * rng.normal(size=(outliers, features))]), k=range(2, 61))
    assert adjusted_rand_score(labels, result.clusters[:800]) > 0.95
    assert "leaves the rest as one cluster" in result.summary[2]


@pytest.mark.parametrize(("n", "outliers", "features", "apart"), [(90, 3, 30, 5), (150, 5, 3, 3.5), (300, 10, 30, 5)])
def test_a_few_outliers_together_do_not_beat_clusters_that_touch(local, n, outliers, features, apart):
    rng, labels = np.random.default_rng(n), np.arange(n) % 3
    points = rng.normal(size=(n, features)) + apart / 2**0.5 * np.eye(3, features)[labels]
    result = grid(local, np.vstack([points, 40 + rng.normal(size=(outliers, features))]), k=range(2, 41))
    assert adjusted_rand_score(labels, result.clusters[:n]) > 0.6


def test_the_unit_changes_the_fitness_but_not_the_choice(local):
    points = with_outliers("far", [80, 60, 40], seed=4)[0].round(1)
    plain, scaled = grid(local, points), grid(local, 1000 * points)
    assert [(c.metric, c.linkage, c.k) for c in scaled.combinations] == [
        (c.metric, c.linkage, c.k) for c in plain.combinations
    ]
    assert (scaled.best.metric, scaled.best.linkage, scaled.clusters) == (
        plain.best.metric,
        plain.best.linkage,
        plain.clusters,
    )
    assert scaled.best.fitness == pytest.approx(plain.best.fitness / 1000)


def test_equal_partitions_go_to_the_first_linkage_listed(local):
    points = planted([30, 30, 30], 10, separation=8)[0]
    for linkages in (["ward", "single"], ["single", "ward"]):
        best = grid(local, points, metric="euclidean", linkage=linkages).best
        assert (best.linkage, best.k) == (linkages[0], 3)


def test_the_files_agree_with_the_result(local, tmp_path):
    points = planted([50, 30, 20], 6)[0]
    result = grid(local, points, k=range(2, 9), ensemble=True, preprocess={"pca": 6})
    assignments, heatmap = (sheet_of(local, result, name, tmp_path) for name in ("assignments.csv", "heatmap.csv"))
    assert assignments["id"].tolist() == result.ids
    assert assignments["cluster"].tolist() == result.clusters
    for entry in result.combinations:
        assert np.bincount(assignments[f"{entry.metric}_{entry.linkage}"])[1:].tolist() == entry.sizes
    assert (heatmap["cluster"].diff() != 0).sum() == result.k
    np.testing.assert_allclose(heatmap.set_index("id").loc[result.ids].iloc[:, 1:], points)
    means = sheet_of(local, result, "profiles.csv", tmp_path).query("cluster == 2")["mean"]
    np.testing.assert_allclose(means, points[assignments["cluster"] == 2].mean(axis=0))
    assert file_of(local, result, "tree.nwk", tmp_path).count(b",") == 99
    assert len(sheet_of(local, result, "cuts.csv", tmp_path)) == 12 * 7


def test_ensembles_are_scored_in_the_best_metric(local):
    labels = np.arange(120) % 3
    points = 10 * np.eye(3, 8)[labels] + np.random.default_rng(0).normal(size=(120, 8))
    result = grid(local, points, k=range(2, 9), ensemble=True, preprocess={"scale": "none"})
    assert [entry.method for entry in result.ensembles] == ["cspa", "hgpa", "mcla"]
    for entry in result.ensembles:
        assert adjusted_rand_score(labels, entry.labels) > 0.9
        expected = silhouette_score(points, entry.labels, metric=result.best.metric)
        assert entry.silhouette == pytest.approx(expected, abs=1e-6)
        assert entry.fitness == pytest.approx(entry.silhouette / entry.within)


@pytest.mark.parametrize(
    "points", [[[0.0], [1.0], [5.0]], [[0.0, 1.0]] * 5 + [[1.0, 0.0]] * 5], ids=["three items", "two distinct"]
)
def test_the_smallest_tables_give_a_report(local, points, tmp_path):
    result = grid(local, np.array(points), metric=["euclidean", "hamming"], ensemble=True)
    assert result.k == 2
    assert b"2 clusters" in file_of(local, result, "report.html", tmp_path)


@pytest.mark.parametrize(
    ("points", "parameters", "code"),
    [
        ([[0.0, 1.0], [2.0, 3.0]], {}, "too_few_items"),
        ([[0.0, 1.0], [2.0, 3.0], [4.0, 9.0]], {"k": 4}, "k_too_large"),
        ([[1.0, 1.0], [2.0, 3.0], [4.0, 9.0]], {"metric": ["euclidean", "pearson"]}, "constant_items"),
    ],
)
def test_what_cannot_work_is_refused_at_submission(local, points, parameters, code):
    with pytest.raises(ConsensaError) as refused:
        local.submit(LinkageGrid(dataset=local.upload(np.array(points)).id, **parameters))
    assert refused.value.problem.code == code


def test_the_genes_of_a_gct_file_are_clustered_and_can_be_characterized(local, tmp_path):
    points, labels = planted([20, 15], 4, separation=10)
    rows = ["\t".join([f"g{n}", "na", *map(str, row)]) for n, row in enumerate(points)]
    (tmp_path / "x.gct").write_text("\n".join(["#1.2", "35\t4", "Name\tDescription\ta\tb\tc\td", *rows]))
    result = local.run(LinkageGrid(dataset=local.upload(tmp_path / "x.gct").id))
    assert result.ids[:2] == ["g0", "g1"]
    assert adjusted_rand_score(labels, result.clusters) == 1
    assert len(sheet_of(local, result, "heatmap.csv", tmp_path)) == 35
    assert "20 and 15 genes" in local.run(Characterize(job=result.provenance.job)).summary[0]


def test_lymphoma_runs_at_the_defaults_and_says_what_was_imputed(local, shared_data):
    result = local.run(LinkageGrid(dataset=local.upload(shared_data / "expression/lymphoma_alizadeh.tsv.gz").id))
    assert (result.n_items, result.preprocessing.imputed) == (4026, 12_269)
    assert any("12,269" in warning for warning in result.warnings)
    assert [len(entry.by_k) for entry in result.combinations] == [199] * 12
    assert result.best.largest < 0.8 * 4026


def test_on_srbct_the_fitness_trims_one_cluster_and_the_score_does_not(local, shared_data):
    result = local.run(LinkageGrid(dataset=local.upload(shared_data / "expression/srbct_khan.tsv.gz").id))
    assert result.best_by_fitness.largest > 0.9 * 2308
    assert result.best.largest < 0.8 * 2308


def test_the_outlying_samples_of_a_gct_file_are_not_called_outlying_genes(local, shared_data):
    dataset = local.upload(shared_data / "formats/p100_v1.3.gct")
    assert any("Outlying" in warning for warning in dataset.warnings)
    assert not any("Outlying" in warning for warning in local.run(LinkageGrid(dataset=dataset.id, k=3)).warnings)


@pytest.mark.parametrize(("pattern", "noun"), [("ENSG0000{}", "genes"), ("bottle {}", "profiles")])
def test_rows_are_called_genes_only_where_they_seem_so(local, pattern, noun):
    table = pd.DataFrame(planted([10, 10], 4)[0]).rename(index=pattern.format, columns="f{}".format)
    assert f"20 {noun}" in local.run(LinkageGrid(dataset=local.upload(table).id, k=2)).summary[0]
