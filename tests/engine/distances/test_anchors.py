"""The nearest anchors, against SciPy's distances."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist, squareform

from consensa_engine.distances.anchors import nearest_anchors
from consensa_engine.distances.matrix import Distances
from consensa_engine.space import Space

SCIPY_NAMES = {"euclidean": "euclidean", "pearson": "correlation", "manhattan": "cityblock"}


@pytest.mark.parametrize("metric", SCIPY_NAMES)
@pytest.mark.parametrize(("n_anchors", "count"), [(1, 1), (7, 7), (65, 3), (4200, 33)])
def test_they_are_the_nearest_in_order(metric, n_anchors, count):
    rng = np.random.default_rng(n_anchors)
    points = 1e6 + rng.normal(size=(4500, 6))
    items, anchors = rng.choice(4500, 150, replace=False), rng.choice(4500, n_anchors, replace=False)
    nearest = nearest_anchors(Space(points, metric), items, anchors, count)
    exact = cdist(points[items], points[anchors], SCIPY_NAMES[metric])
    assert np.allclose(nearest.distances, np.sort(exact, axis=1)[:, :count], atol=1e-5)
    assert np.allclose(np.take_along_axis(exact, nearest.positions, axis=1), nearest.distances, atol=1e-5)


def test_equal_anchors_are_each_listed_once_also_from_given_distances():
    square = squareform(pdist(np.repeat([[0.0], [1.0]], 100, axis=0)))
    nearest = nearest_anchors(Space.precomputed(Distances.of(square)), np.array([0, 199]), np.arange(200), 100)
    assert np.sort(nearest.positions, axis=1).tolist() == [list(range(100)), list(range(100, 200))]
    assert not nearest.distances.any()
