import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from consensa_engine.cluster.method import Method, by_appearance
from consensa_engine.consensus.resample import Resampling, resample
from consensa_engine.distances.remainder import Remainders
from consensa_engine.runtime import draws
from consensa_engine.space import Space

SCIPY = {"euclidean": "euclidean", "manhattan": "cityblock", "pearson": "correlation", "cosine": "cosine"}


@pytest.mark.parametrize("metric", SCIPY)
@given(seed=st.integers(0, 999), n=st.sampled_from([5, 60, 300]), unit=st.sampled_from([1e-30, 1, 1e30]))
def test_what_is_left_agrees_with_scipy(metric, seed, n, unit):
    rng = np.random.default_rng(seed)
    points = (rng.normal(size=(n, 300)) + 3 * rng.normal(size=(n, 1))) * unit
    points[1] = points[0]
    items, features = np.delete(np.arange(n), 2), np.sort(rng.choice(300, 240, replace=False))
    found = Remainders(Space(points, metric)).distances(items, features)
    expected = squareform(pdist(points[items][:, features] / unit, SCIPY[metric]))
    scale = found.unit / (unit if metric in ("euclidean", "manhattan") else 1)
    np.testing.assert_allclose(found.matrix * np.float64(scale), expected, rtol=1e-6, atol=1e-14)
    np.testing.assert_array_equal(found.matrix, found.matrix.T)


@pytest.mark.parametrize("metric", SCIPY)
def test_resamples_are_right_with_and_without_a_feature_that_dwarfs_the_rest(metric):
    points = np.random.default_rng(0).normal(size=(40, 300))
    points[:, 7] *= 1e4
    labels = resample(Space(points, metric), Method(linkage="average"), [4], Resampling(32, 240), range(30))[0]
    features = draws.subsets(draws.streams(0, "features", range(30)), 300, 240)
    assert 0 < (features == 7).sum() < 30
    for found, kept in zip(labels, features, strict=True):
        tree = hierarchy.average(pdist(points[found > 0][:, kept], SCIPY[metric]))
        expected = hierarchy.fcluster(tree, 4, "maxclust")
        np.testing.assert_array_equal(by_appearance(found[found > 0]), by_appearance(expected))
