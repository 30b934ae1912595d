"""The grid's measures against SciPy, scikit-learn and their definitions."""

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.metrics import silhouette_score

from consensa_engine.cluster.hierarchical import cut_tree
from consensa_engine.grid.score import noise_silhouette, score, winner
from consensa_engine.grid.search import score_partitions, search
from testbed.data import planted

SCIPY = {"euclidean": "euclidean", "manhattan": "cityblock", "chebyshev": "chebyshev", "pearson": "correlation"}
LINKAGES = ["single", "complete", "average", "ward", "centroid"]


def grid_row(points, metric, ks, linkages=LINKAGES):
    return search(points, metric, linkages, ks, lambda _: None)


def within_by_definition(points, labels, metric):
    if metric == "pearson":
        points = (points - points.mean(axis=1, keepdims=True)) / points.std(axis=1, keepdims=True)
    clusters = [points[labels == label] for label in np.unique(labels)]
    return np.mean([cdist(rows, rows.mean(axis=0, keepdims=True), SCIPY[metric]).mean() for rows in clusters])


@pytest.mark.parametrize("metric", SCIPY)
def test_every_cut_agrees_with_the_references(metric):
    points = 50 + 7 * planted([140, 90, 60, 3], 6, separation=2)[0]
    ks, condensed = [2, 3, 4, 5, 9, 10, 40, 150, 292], pdist(points, SCIPY[metric])
    for found in grid_row(points, metric, ks):
        reference = hierarchy.linkage(condensed, found.linkage)
        np.testing.assert_allclose(found.tree[:, 2], reference[:, 2], rtol=1e-4)
        assert found.cophenetic == pytest.approx(hierarchy.cophenet(reference, condensed)[0], abs=1e-5)
        for row, labels in enumerate(cut_tree(found.tree, ks)):
            expected = silhouette_score(squareform(condensed), labels, metric="precomputed")
            assert found.cuts.silhouette[row] == pytest.approx(expected, abs=1e-6)
            assert found.cuts.within[row] == pytest.approx(within_by_definition(points, labels, metric), rel=1e-5)
            assert found.cuts.largest[row] == np.bincount(labels).max()


def test_silhouettes_are_exact_among_ties_and_duplicates():
    points, ks = np.random.default_rng(1).integers(0, 4, (120, 3)).astype(float), list(range(2, 45))
    for found in grid_row(points, "chebyshev", ks):
        expected = [silhouette_score(points, labels, metric="chebyshev") for labels in cut_tree(found.tree, ks)]
        np.testing.assert_allclose(found.cuts.silhouette, expected, atol=1e-6)


@pytest.mark.parametrize("metric", ["manhattan", "pearson"])
def test_any_partition_is_scored_as_a_cut_is(metric):
    points, ks = planted([40, 30, 8], 5)[0], [2, 3, 7]
    [found] = grid_row(points, metric, ks, ["average"])
    again = score_partitions(points, metric, list(cut_tree(found.tree, ks)))
    for name in ("silhouette", "within", "score", "largest"):
        np.testing.assert_allclose(getattr(again, name), getattr(found.cuts, name), rtol=1e-6)


def test_a_correlation_scores_as_the_euclidean_distance_between_standardised_rows():
    points = planted([40, 30, 20], 8)[0]
    points = (points - points.mean(axis=1, keepdims=True)) / points.std(axis=1, keepdims=True)
    pearson, euclidean = (grid_row(points, metric, [2, 3, 4], ["complete"])[0] for metric in ("pearson", "euclidean"))
    assert (pearson.cuts.silhouette > euclidean.cuts.silhouette).all()
    noise = noise_silhouette(8 - 2)
    np.testing.assert_allclose(pearson.cuts.score, (euclidean.cuts.silhouette - noise) / (1 - noise), atol=1e-6)


@pytest.mark.parametrize("dimensions", [1, 2, 3, 5, 10, 30])
def test_the_best_cut_through_noise_has_about_the_stated_silhouette(dimensions):
    points = np.random.default_rng(dimensions).normal(size=(600, dimensions))
    [found] = grid_row(points, "euclidean", list(range(2, 61)), ["ward"])
    assert found.cuts.silhouette.max() == pytest.approx(noise_silhouette(dimensions), abs=0.04)


@pytest.mark.parametrize(
    ("sizes", "share"),
    [
        ([500, 500], 1),
        ([800, 200], 1),
        ([900, 100], 0.5),
        ([995, 5], 0.025 * 5 / 29.85),
        ([95, 5], 0.25 * 5 / 20),
        ([8, 2], 1),
    ],
)
def test_the_score_is_the_silhouette_beyond_noise_unless_one_cluster_is_only_trimmed(sizes, share):
    assert score(np.full(sum(sizes), 0.8), np.repeat([0, 1], sizes), 0.2) == pytest.approx(0.75 * share)


def test_scattered_items_outside_the_largest_cluster_earn_nothing():
    assert score(np.repeat([0.9, -0.1], [70, 30]), np.repeat([0, 1], [70, 30]), 0.2) == 0


def test_near_ties_go_to_the_smaller_k_and_then_to_the_first():
    assert winner([0.5, 0.5 - 9e-7, 0.5 - 5e-7, 0.5 - 2e-6], [5, 3, 3, 2]) == 1


@pytest.mark.parametrize("factor", [1000, 1e-9 / 3])
def test_trees_of_tied_distances_do_not_depend_on_the_unit(factor):
    points = np.random.default_rng(2).normal(size=(400, 5)).round(1)
    for metric in ("euclidean", "manhattan", "chebyshev"):
        plain, scaled = (grid_row(rows, metric, [2, 5, 30]) for rows in (points, points * factor))
        for one, other in zip(plain, scaled, strict=True):
            np.testing.assert_array_equal(one.tree[:, :2], other.tree[:, :2])
            np.testing.assert_allclose(other.cuts.score, one.cuts.score, atol=1e-9)
            np.testing.assert_allclose(other.cuts.within, one.cuts.within * factor, rtol=1e-6)
