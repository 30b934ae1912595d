"""What a job says of ties, inversions and items without a correlation."""

import numpy as np
import pytest

import consensa

GRID = np.array([[x, y] for x in range(3) for y in range(3)], float)
TRIANGLE = np.array([[0, 0], [1, 0], [0.5, 0.9], [9, 9]])


@pytest.mark.parametrize(
    ("points", "linkage", "k", "words"),
    [(GRID, "single", 3, ["tied"]), (TRIANGLE, "centroid", 2, ["inversion"]), (TRIANGLE, "average", 2, [])],
)
def test_a_cut_among_ties_and_an_inversion_are_told(points, linkage, k, words):
    spec = consensa.Cluster(
        dataset=points, algorithm="hierarchical", linkage=linkage, k=k, preprocess={"scale": "none"}
    )
    warnings = " ".join(consensa.run(spec).warnings)
    assert [word for word in ("tied", "inversion") if word in warnings] == words


def test_an_item_that_is_constant_over_some_draws_is_clustered_and_named():
    points = np.random.default_rng(0).normal(size=(16, 8)) + np.repeat([[4, -4] * 4, [-4, 4] * 4], 8, axis=0)
    points[3] = [3, 2, 2, 2, 2, 2, 2, 2]
    options = {"algorithm": "hierarchical", "metric": "pearson", "feature_fraction": 0.5, "k": 2}
    result = consensa.run(consensa.Consensus(dataset=points, preprocess={"scale": "none"}, **options))
    assert len(result.clusters) == 16
    assert any("The samples '4' have one value" in warning for warning in result.warnings)
