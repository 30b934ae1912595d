import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import zscore
from sklearn.cluster import KMeans

from consensa_engine.cluster.kmeans import works_on_coordinates
from consensa_engine.cluster.method import Method, by_appearance
from consensa_engine.distances.bits import Bits
from consensa_engine.numeric.centres import cluster_means
from consensa_engine.space import Space
from testbed.data import planted


def inertia(points, labels):
    return sum(np.square(points[labels == c] - points[labels == c].mean(axis=0)).sum() for c in np.unique(labels))


@pytest.mark.parametrize(("n", "features", "coordinates"), [(90, 800, False), (400, 4, False), (3000, 6, True)])
@pytest.mark.parametrize("restarts", [1, 5])
def test_inertia_is_as_low_as_scikit_learns(n, features, coordinates, restarts):
    ratios, ks = [], [2, 4, 7]
    for seed in range(8):
        points, _ = planted([n // 5] * 5, features, separation=4 / features**0.4, seed=seed)
        space = Space(points, "euclidean")
        assert works_on_coordinates(space) == coordinates
        for k, labels in zip(ks, Method("kmeans", restarts=restarts).partition(space, ks, seed), strict=True):
            assert len(np.unique(labels)) == k
            ratios.append(inertia(points, labels) / KMeans(k, n_init=restarts, random_state=seed).fit(points).inertia_)
    # Both end in local optima, so the claim is about the mean: not above 1 by twice its standard error.
    assert np.mean(ratios) <= 1 + 2 * np.std(ratios) / np.sqrt(len(ratios))


@pytest.mark.parametrize("metric", ["euclidean", "pearson"])
def test_no_single_move_lowers_the_inertia(metric):
    points, _ = planted([15, 10, 15], 12, separation=0.8)
    labels = Method("kmeans").partition(Space(points, metric), [4])[0]
    rows = zscore(points, axis=1) if metric == "pearson" else points
    for item in range(len(rows)):
        for cluster in range(4):
            moved = np.where(np.arange(len(rows)) == item, cluster, labels)
            assert inertia(rows, moved) >= inertia(rows, labels) * (1 - 1e-7)


@pytest.mark.parametrize(("n", "features"), [(61, 40), (200, 3), (2400, 5)])
def test_under_manhattan_each_item_is_with_its_nearest_median(n, features):
    points = np.random.default_rng(n).exponential(size=(n, features))
    for labels in Method("kmeans").partition(Space(points, "manhattan"), [2, 5]):
        medians = [np.median(points[labels == c], axis=0) for c in range(labels.max() + 1)]
        np.testing.assert_array_equal(cdist(points, medians, "cityblock").argmin(axis=1), labels)


@pytest.mark.parametrize("n", [40, 2500])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_as_many_clusters_as_distinct_items_separates_them(n, metric):
    groups = np.arange(n) % 5
    points = np.array([[0, 0], [0, 1], [5, 0], [9, 9], [100, 3]])[groups] + 1e6
    np.testing.assert_array_equal(Method("kmeans").partition(Space(points, metric), [5])[0], groups)


@pytest.mark.parametrize("n", [100, 2500])
def test_the_clusters_at_one_k_do_not_depend_on_the_other_k_tried(n):
    space = Space(np.random.default_rng(0).normal(size=(n, 3)), "euclidean")
    np.testing.assert_array_equal(
        Method("kmeans").partition(space, [2, 4, 6])[1], Method("kmeans").partition(space, [4])[0]
    )


def test_means_agree_with_numpy():
    points, labels = planted([3000, 20, 500], 30, separation=0.3)
    means = cluster_means(points + 1e6, labels)
    np.testing.assert_allclose(means - 1e6, [points[labels == c].mean(axis=0) for c in range(3)], atol=1e-7)


def test_packed_bits_go_to_their_nearest_median_too():
    table = planted([40, 30, 50], 150, separation=0.7)[0] > 0.5
    labels = Method("kmeans").partition(Space(Bits.pack(table), "manhattan"), [9])[0]
    costs = cdist(table, [np.median(table[labels == c], axis=0) for c in range(9)], "cityblock")
    np.testing.assert_array_equal(costs[np.arange(len(table)), labels], costs.min(axis=1))


@pytest.mark.parametrize("at", [0, 1200])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_a_far_outlier_takes_one_cluster_and_blurs_no_other(metric, at):
    points, truth = planted([800, 800, 800], 4, separation=20)
    points[at, 0], truth[at] = 1e12, 3
    np.testing.assert_array_equal(
        Method("kmeans", restarts=2).partition(Space(points, metric), [4])[0], by_appearance(truth)
    )
