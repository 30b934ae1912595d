import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from consensa_engine.cluster.agglomerate import LINKAGES
from consensa_engine.cluster.leaves import leaf_spans
from consensa_engine.space import Space
from consensa_engine.validity.cophenetic import cophenetic_correlation


@pytest.mark.parametrize("linkage", LINKAGES)
@pytest.mark.parametrize("n", [3, 17, 600])
def test_it_is_scipys(linkage, n):
    points = np.random.default_rng(n).normal(size=(n, 5))
    distances = pdist(points)
    tree = hierarchy.linkage(distances, linkage)
    for given in (squareform(distances).astype(np.float32), Space(points, "euclidean")):
        assert cophenetic_correlation(given, tree) == pytest.approx(hierarchy.cophenet(tree, distances)[0], abs=1e-6)
    assert leaf_spans(tree).order.tolist() == hierarchy.leaves_list(tree).tolist()


@pytest.mark.parametrize("points", [np.eye(2), np.eye(6), np.ones((6, 2))])
@pytest.mark.parametrize("linkage", ["average", "ward", "centroid"])
def test_equal_distances_have_no_correlation(points, linkage):
    matrix = squareform(pdist(points)).astype(np.float32)
    assert np.isnan(cophenetic_correlation(matrix, hierarchy.linkage(points, linkage)))
