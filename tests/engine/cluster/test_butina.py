"""Butina's clusters, against RDKit's."""

import tracemalloc
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import DataStructs
from rdkit.ML.Cluster.Butina import ClusterData
from scipy.spatial.distance import pdist, squareform

from consensa_engine.cluster.butina import butina, butina_sweep
from consensa_engine.distances.bits import Bits
from consensa_engine.distances.matrix import Distances
from consensa_engine.distances.screening import EuclideanPairs
from consensa_engine.errors import DataError
from consensa_engine.runtime.threads import thread_count, use_threads
from consensa_engine.space import Space


def families(n, length, bits, seed=0):
    """Fingerprints of about `bits` bits, each a mutated copy of one of n / 8 ancestors."""
    rng = np.random.default_rng(seed)
    table = (rng.random((n // 8 + 1, length)) < bits / length)[rng.integers(n // 8 + 1, size=n)]
    rate = rng.random((n, 1)) * 0.4
    table = (table & (rng.random(table.shape) > rate)) | (rng.random(table.shape) < rate * bits / length)
    table[~table.any(axis=1), 0] = True
    return table


def rdkit_distances(table):
    prints = [DataStructs.CreateFromBitString("".join(map(str, row))) for row in table.astype(int).tolist()]
    return 1 - np.array([DataStructs.BulkTanimotoSimilarity(one, prints) for one in prints])


def assert_as_rdkit(space, distances, limit):
    expected, found = ClusterData(distances, len(distances), limit, isDistData=True), butina(space, limit)
    assert found.centres.tolist() == [cluster[0] for cluster in expected]
    labels = np.empty(len(distances), int)
    for label, cluster in enumerate(expected):
        labels[list(cluster)] = label
    assert found.labels.tolist() == labels.tolist()


@pytest.fixture(scope="module")
def library():
    table = families(2600, 1024, 45)
    return Space(Bits.pack(table), "jaccard"), rdkit_distances(table)


@pytest.mark.parametrize("limit", [0, 0.2, 0.3, 0.35, 0.6, 0.8, 0.96, 1])
def test_fingerprints_cluster_as_in_rdkit_over_several_blocks(library, limit):
    assert_as_rdkit(*library, limit)


@given(st.integers(1, 60), st.sampled_from([10, 20, 166, 300, 2048]), st.integers(0, 22), st.integers(0, 99))
def test_ties_with_the_threshold_fall_as_in_rdkit(n, length, twentieths, seed):
    table = families(n, length, 8, seed)
    assert_as_rdkit(Space(Bits.pack(table), "jaccard"), rdkit_distances(table), twentieths / 20)


def test_empty_fingerprints_are_neighbours_of_each_other_alone():
    table = np.array([[0, 0, 0], [1, 1, 0], [0, 0, 0], [0, 0, 1]], float)
    assert butina(Space(table, "jaccard"), 0.9).labels.tolist() == [0, 2, 0, 1]


@pytest.mark.parametrize(
    ("metric", "scipy_name", "limit"),
    [
        ("euclidean", "euclidean", 3),
        ("manhattan", "cityblock", 4),
        ("chebyshev", "chebyshev", 1),
        ("hamming", "hamming", 0.25),
    ],
)
def test_points_on_a_grid_cluster_as_in_rdkit_with_their_exact_ties(metric, scipy_name, limit):
    points = np.random.default_rng(1).integers(0, 14, (2200, 4)).astype(float)
    assert_as_rdkit(Space(points, metric), squareform(pdist(points, scipy_name)), limit)


@pytest.mark.parametrize(
    ("metric", "spread", "limit"), [("euclidean", 1, 2), ("euclidean", 2.0**-20, 2.0**-19), ("cosine", 1, 0.01)]
)
def test_screening_in_single_precision_finds_exactly_the_pairs_within_the_limit(metric, spread, limit):
    """Two far groups, full of ties with the limit."""
    rng = np.random.default_rng(0)
    points = rng.integers(1, 4, (300, 6)) * spread + rng.integers(0, 2, (300, 1)) * 1000
    rows, columns = rng.permutation(300)[:200], rng.permutation(300)[:131]
    near = squareform(pdist(points, metric))[np.ix_(rows, columns)] <= limit
    assert 0 < near.mean() < 0.5
    assert np.array_equal(EuclideanPairs(points, metric, limit)(rows, columns), np.argwhere(near))


def test_uploaded_distances_cluster_as_in_rdkit():
    square = squareform(np.random.default_rng(2).integers(1, 200, 80 * 79 // 2) / 10)
    assert_as_rdkit(Space.precomputed(Distances.of(square)), square, 0.7)


def test_distances_given_beside_points_are_the_ones_used():
    square = squareform(np.random.default_rng(2).integers(1, 200, 30 * 29 // 2) / 200)
    assert_as_rdkit(Space(np.ones((30, 4)), "jaccard", Distances.of(square)), square, 0.1)


def test_an_undefined_distance_names_the_item():
    points = np.random.default_rng(3).normal(size=(1500, 4))
    points[1400] = 1
    with pytest.raises(DataError) as raised:
        butina(Space(points, "pearson"), 0.1)
    assert raised.value.items == [1400]


def test_memory_stays_small_when_every_pair_is_near(request):
    request.addfinalizer(partial(use_threads, thread_count()))
    use_threads(1)
    space, done = Space(Bits.pack(families(12_000, 128, 20)), "jaccard"), []
    butina(space.subset(np.arange(10)), 1)
    tracemalloc.start()
    found = butina(space, 1, done.append)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert found.centres.tolist() == [11_999]
    assert sum(done) == 12_000
    assert peak < 12_000**2 / 4


def test_a_sweep_gives_rdkits_clusters_whether_or_not_a_cutoffs_pairs_are_kept(library):
    space, distances = library
    cutoffs = [0.35, 0.96, 0, 0.6, 0.3, 1]
    for cutoff, clustering in zip(cutoffs, butina_sweep(space, cutoffs), strict=True):
        expected = ClusterData(distances, len(distances), cutoff, isDistData=True)
        assert clustering.centres.tolist() == [cluster[0] for cluster in expected]
        assert all(set(clustering.labels[list(cluster)]) == {label} for label, cluster in enumerate(expected))


@given(
    st.sampled_from(["jaccard", "hamming"]), st.lists(st.integers(0, 21), min_size=1, max_size=5), st.integers(0, 99)
)
def test_a_sweep_equals_its_single_runs(metric, twentieths, seed):
    space, cutoffs = Space(Bits.pack(families(50, 20, 8, seed)), metric), [each / 20 for each in twentieths]
    swept = [clustering.labels.tolist() for clustering in butina_sweep(space, cutoffs)]
    assert swept == [butina(space, cutoff).labels.tolist() for cutoff in cutoffs]
