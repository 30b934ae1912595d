"""DBSCAN, HDBSCAN, Gaussian mixtures and spectral clustering, against scikit-learn."""

import numpy as np
import pytest
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn import cluster, datasets, mixture, neighbors
from sklearn.metrics import adjusted_rand_score

from consensa_engine.cluster.dbscan import dbscan
from consensa_engine.cluster.density import density_tree
from consensa_engine.cluster.eigenvectors import leading_eigenvectors
from consensa_engine.cluster.gmm import fit_mixtures
from consensa_engine.cluster.hdbscan import hdbscan
from consensa_engine.cluster.method import Method
from consensa_engine.cluster.mixture import COVARIANCES
from consensa_engine.consensus.resample import Resampling, resample
from consensa_engine.distances.matrix import Distances
from consensa_engine.space import Space
from testbed.data import planted


@pytest.mark.parametrize(("seed", "n"), [(0, 150), (1, 150), (2, 150), (3, 150), (4, 2400)])
@pytest.mark.parametrize(("radius", "least"), [(1, 4), (2, 10), (1, 1), (0.5, 9)])
def test_dbscan_is_scikit_learns_even_on_the_radius(seed, n, radius, least):
    points = np.random.default_rng(seed).integers(4 * (n // 9) ** 0.5, size=(n, 2)).astype(float)
    found, expected = (
        dbscan(Space(points, "euclidean"), least, radius),
        cluster.DBSCAN(radius, min_samples=least).fit(points),
    )
    assert found.labels.tolist() == expected.labels_.tolist()
    assert np.flatnonzero(found.core).tolist() == expected.core_sample_indices_.tolist()


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
@pytest.mark.parametrize(
    "data",
    [
        datasets.make_moons(400, noise=0.05, random_state=101),
        datasets.make_circles(600, noise=0.04, factor=0.4, random_state=102),
        planted([60, 50, 40], 30, seed=103),
        planted([2000, 1000, 300], 2, separation=9, seed=3),
    ],
    ids=["moons", "circles", "blobs", "uneven blobs"],
)
def test_the_chosen_radius_finds_the_clusters_in_any_unit(data, unit):
    assert adjusted_rand_score(dbscan(Space(data[0] * unit, "euclidean"), 5).labels, data[1]) > 0.97


@pytest.mark.parametrize("seed", range(200, 205))
def test_the_chosen_radius_parts_sparse_moons_and_rings(seed):
    moons = datasets.make_moons(100, noise=0.05, random_state=seed)
    for points, truth in moons, datasets.make_circles(200, noise=0.05, factor=0.5, random_state=seed):
        assert adjusted_rand_score(dbscan(Space(points, "euclidean"), 5).labels, truth) > 0.95


@pytest.mark.parametrize("features", [1, 2, 3])
@pytest.mark.parametrize("noise", ["random", "standard_normal", "standard_exponential"])
def test_the_chosen_radius_seldom_splits_noise(noise, features):
    draw = getattr(np.random.default_rng(features), noise)
    found = [dbscan(Space(draw((n, features)), "euclidean"), 5).labels.max() + 1 for n in range(40, 640, 15)]
    assert min(found) == 1
    assert np.mean(np.array(found) > 1) <= 0.1


@pytest.mark.parametrize("least", [2, 3, 4, 10])
def test_the_chosen_radius_seldom_splits_noise_at_other_min_samples(least):
    draw = np.random.default_rng(least).random
    assert (
        np.mean([dbscan(Space(draw((n, 2)), "euclidean"), least).labels.max() > 0 for n in range(40, 640, 15)]) <= 0.1
    )


def test_the_chosen_radius_parts_clusters_that_join_before_half_of_the_items_are_core():
    truth = np.arange(3000) % 3
    points = 4.1 * np.eye(3, 20)[truth] + np.random.default_rng(0).normal(size=(3000, 20))
    found = dbscan(Space(points, "euclidean"), 5)
    assert found.core.mean() < 0.5
    assert (found.labels >= 0).mean() > 1 / 3
    assert adjusted_rand_score(found.labels[found.labels >= 0], truth[found.labels >= 0]) > 0.95


def test_the_chosen_radius_does_not_take_rounding_for_gaps():
    points, truth = datasets.make_blobs(600, centers=[[0, 0], [12, 0]], random_state=0)
    assert adjusted_rand_score(dbscan(Space(points.round(), "euclidean"), 5).labels, truth) > 0.97


@pytest.mark.parametrize("n", [200, 2100], ids=["from the matrix", "from the points"])
def test_the_density_tree_is_single_linkage_on_mutual_reachability(n):
    points = np.random.default_rng(0).normal(size=(n, 3)).round(1)
    matrix, found = squareform(pdist(points)), density_tree(Space(points, "euclidean"), 6)
    cores = np.sort(matrix)[:, 5]
    mutual = squareform(np.maximum(matrix, np.maximum.outer(cores, cores)), checks=False)
    expected = hierarchy.cophenet(hierarchy.linkage(mutual, "single"))
    np.testing.assert_allclose(hierarchy.cophenet(found.tree) * found.neighbours.unit, expected, rtol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_hdbscan_does_not_depend_on_the_order_of_the_items(seed):
    rng = np.random.default_rng(seed)
    points, order = rng.normal(size=(300, 2)).round(1), rng.permutation(300)
    (labels, strengths), shuffled = (hdbscan(Space(rows, "euclidean"), 5, 5) for rows in (points, points[order]))
    assert adjusted_rand_score(labels[order], shuffled[0]) == 1
    assert strengths[order] == pytest.approx(shuffled[1])


def test_the_chosen_radius_parts_clusters_that_touch():
    points, classes = datasets.load_wine(return_X_y=True)
    labels = dbscan(Space(points / points.std(axis=0), "euclidean"), 5).labels
    assert labels.max() == 1
    assert adjusted_rand_score(labels[labels >= 0], classes[labels >= 0] == 2) > 0.9


@pytest.mark.parametrize("seed", range(5))
def test_hdbscan_is_scikit_learns_where_no_heights_tie(seed):
    points = np.random.default_rng(seed).normal(size=(300, 2))
    labels, strengths = hdbscan(Space(points, "euclidean"), 1, 8)
    expected = cluster.HDBSCAN(8, 1, copy=True).fit(points)
    assert adjusted_rand_score(labels, expected.labels_) == 1
    assert (labels < 0).tolist() == (expected.labels_ < 0).tolist()
    assert strengths == pytest.approx(expected.probabilities_, abs=1e-5)


def test_hdbscan_follows_scikit_learn_on_clusters_of_unequal_density():
    points, _ = datasets.make_blobs(600, centers=[[0, 0], [6, 0], [0, 14]], cluster_std=[0.3, 1, 2], random_state=0)
    labels, _ = hdbscan(Space(points, "euclidean"), 10, 20)
    assert adjusted_rand_score(labels, cluster.HDBSCAN(20, 10, copy=True).fit_predict(points)) > 0.99


@pytest.mark.parametrize("covariance", COVARIANCES)
def test_a_mixture_is_scikit_learns_from_the_same_start(covariance):
    points = planted([300, 200, 100], 6, separation=1.5)[0] @ np.random.default_rng(0).normal(size=(6, 6))
    space = Space(points / points.std(axis=0), "euclidean")
    start = np.eye(3)[Method("kmeans").partition(space, [3])[0]]

    class Started(mixture.GaussianMixture):
        def _initialize_parameters(self, points, *_, **__):
            self._initialize(points, start)

    expected = Started(3, covariance_type=covariance).fit(space.points)
    (found,) = fit_mixtures(space, Method("gmm", covariance=covariance), [3], 0)
    assert found.labels.tolist() == expected.predict(space.points).tolist()
    assert found.probabilities == pytest.approx(expected.predict_proba(space.points).max(axis=1), abs=1e-6)
    assert found.bic == pytest.approx(expected.bic(space.points))


@pytest.mark.parametrize("n", [60, 900, 4100])
def test_spectral_is_scikit_learns_on_a_connected_graph(n):
    points = np.random.default_rng(n).normal(size=(n, 3)) * [3, 2, 1]
    graph = neighbors.kneighbors_graph(points, 10)
    for k, labels in zip(
        [2, 5], Method("spectral", neighbours=10).partition(Space(points, "euclidean"), [2, 5]), strict=True
    ):
        expected = cluster.spectral_clustering(
            graph + graph.T, n_clusters=k, assign_labels="cluster_qr", random_state=0
        )
        assert adjusted_rand_score(labels, expected) == 1


@pytest.mark.parametrize("n", [120, 4200])
def test_spectral_joins_the_nearest_pieces_of_a_broken_graph(n):
    points, labels = datasets.make_blobs(n, centers=[[0, 0], [30, 0], [300, 0]], random_state=0)
    two, three, four = Method("spectral").partition(Space(points, "euclidean"), [2, 3, 4])
    assert adjusted_rand_score(two, labels == 2) == adjusted_rand_score(three, labels) == 1
    assert len(set(zip(four, labels, strict=True))) == 4


def test_eigenvectors_include_every_copy_of_a_repeated_eigenvalue():
    ring = sparse.csr_array((np.roll(np.eye(150), 1, 0) + np.roll(np.eye(150), -1, 0)) / 2)
    graph = sparse.block_diag([ring] * 3, "csr")
    vectors = leading_eigenvectors(graph, 9, np.random.default_rng(0))
    assert vectors.T @ vectors == pytest.approx(np.eye(9), abs=1e-8)
    assert vectors.T @ graph @ vectors == pytest.approx(np.diag([1] * 3 + [np.cos(2 * np.pi / 150)] * 6), abs=1e-8)


@pytest.mark.parametrize("algorithm", ["gmm", "spectral"])
@pytest.mark.parametrize("metric", ["euclidean", "spearman", "manhattan", "jaccard", "precomputed"])
def test_subsamples_of_a_wide_table_give_the_planted_clusters(algorithm, metric):
    points, truth = planted([25, 25, 20], 300)
    space = Space(np.maximum(points, 0), metric)
    if metric == "precomputed":
        space = Space.precomputed(Distances.of(squareform(pdist(points))))
    for labels in resample(space, Method(algorithm, restarts=3), [2, 3, 9], Resampling(56), range(5))[1]:
        assert adjusted_rand_score(labels[labels > 0], truth[labels > 0]) == 1
