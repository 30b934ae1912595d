import numpy as np
import pytest

from consensa_engine.numeric.pca import principal_components


@pytest.mark.parametrize("groups", [3, 30])
def test_a_large_table_of_few_distinct_items_gives_the_same_components_every_time(groups):
    points = np.kron(np.eye(groups), np.ones((600 // groups, 720 // groups)))
    first, second = principal_components(points, 20), principal_components(points, 20)
    np.testing.assert_array_equal(first.axes, second.axes)
    variances = np.linalg.svd(points - points.mean(axis=0), compute_uv=False) ** 2
    np.testing.assert_allclose(first.explained, variances[:20] / variances.sum(), atol=1e-12)
