import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform
from scipy.stats import rankdata

from consensa_engine.distances.bits import Bits
from consensa_engine.distances.matrix import pairwise
from consensa_engine.errors import DataError

SCIPY = {"manhattan": "cityblock", "pearson": "correlation", "spearman": "correlation"}
METRICS = ["euclidean", "manhattan", "chebyshev", "pearson", "spearman", "cosine", "jaccard", "hamming"]
SINGLE_PRECISION = 2e-7


def ours(points, metric):
    distances = pairwise(points, metric)
    return distances.matrix.astype(np.float64) * distances.unit


def scipys(points, metric):
    return squareform(pdist(rankdata(points, axis=1) if metric == "spearman" else points, SCIPY.get(metric, metric)))


@pytest.mark.parametrize("metric", METRICS)
@given(
    seed=st.integers(0, 999), n=st.sampled_from([2, 7, 65, 257, 530]), features=st.integers(3, 70), ties=st.booleans()
)
def test_distances_agree_with_scipy(metric, seed, n, features, ties):
    rng = np.random.default_rng(seed)
    points = rng.integers(0, 3, (n, features)) * 1.0 if ties or metric == "jaccard" else rng.normal(size=(n, features))
    points[:, :2] = 0, 1
    found = ours(points, metric)
    np.testing.assert_allclose(found, scipys(points, metric), rtol=SINGLE_PRECISION, atol=1e-14)
    np.testing.assert_array_equal(found, found.T)


@pytest.mark.parametrize("metric", METRICS)
def test_packed_bits_give_the_distances_of_their_table(metric):
    table = (np.random.default_rng(0).random((300, 167)) < 0.2) * 1.0
    np.testing.assert_allclose(ours(Bits.pack(table), metric), scipys(table, metric), rtol=SINGLE_PRECISION, atol=1e-14)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize(("offset", "unit"), [(2.0**30, 1), (0, 1e-100), (0, 1e100)])
def test_neither_a_large_offset_nor_an_extreme_unit_costs_precision(metric, offset, unit):
    points = np.random.default_rng(0).integers(-2000, 2000, (40, 9)) / 1024
    np.testing.assert_allclose(ours(points * unit + offset, metric), scipys(points, metric) * unit, SINGLE_PRECISION)


@pytest.mark.parametrize("metric", METRICS)
def test_equal_items_are_exactly_zero_apart(metric):
    points = np.tile(np.random.default_rng(0).normal(100, size=(150, 33)), (2, 1))
    assert not np.diag(ours(points, metric), 150).any()


def test_constant_items_have_no_correlation():
    with pytest.raises(DataError) as caught:
        pairwise(np.array([[1, 2, 3], [0.1, 0.1, 0.1], [3, 1, 2]]), "pearson")
    assert caught.value.items == [1]


@pytest.mark.parametrize("metric", ["pearson", "cosine"])
def test_correlations_hold_among_the_smallest_floats(metric):
    points = np.random.default_rng(0).integers(1, 1000, size=(20, 6)).astype(float)
    np.testing.assert_allclose(pairwise(points * 2.0**-1060, metric).matrix, pairwise(points, metric).matrix, atol=1e-6)
