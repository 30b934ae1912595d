"""The mathematics of picking, against the definitions on a whole matrix."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from consensa_engine.cluster.medoids import least_of_each, sums_within
from consensa_engine.distances import blocks
from consensa_engine.distances.matrix import Distances
from consensa_engine.pick.coverage import cover, covered_share, even_radius
from consensa_engine.pick.diverse import most_diverse
from consensa_engine.space import Space


@pytest.fixture(params=["points", "distances"])
def grid(request, monkeypatch):
    """Whole-number distances, so full of ties, in strips of a few rows."""
    monkeypatch.setattr(blocks, "STRIP_CELLS", 20_000)
    points = np.random.default_rng(0).integers(0, 12, (1500, 3)).astype(float)
    square = squareform(pdist(points, "cityblock"))
    return Space(points, "manhattan") if request.param == "points" else Space.precomputed(Distances.of(square)), square


@pytest.mark.parametrize("count", [1, 40, 1400])
def test_maxmin_by_shortlists_is_plain_maxmin(grid, count):
    (space, square), candidates, expected = grid, np.arange(100, 1500), []
    nearest = square[[3, 7]][:, candidates].min(axis=0)
    for _ in range(count):
        expected.append(candidates[best := nearest.argmax()])
        nearest = np.minimum(nearest, square[candidates[best], candidates])
        nearest[best] = -1
    assert most_diverse(space, candidates, np.array([3, 7]), count).tolist() == expected


def test_coverage_is_that_of_the_whole_matrix(grid):
    (space, square), picks = grid, np.arange(0, 1500, 50)
    found, rows = cover(space, picks, 3), square[picks]
    assert np.array_equal(found.distances, rows.min(axis=0))
    assert np.array_equal(rows[found.nearest, np.arange(1500)], found.distances)
    assert np.array_equal(found.first, np.where((rows <= 3).any(axis=0), (rows <= 3).argmax(axis=0), -1))
    assert covered_share(space, picks, 3) == (rows <= 3).any(axis=0).mean()
    assert even_radius(space, 10) == np.median(np.sort(square)[:, 149])


@pytest.mark.parametrize("clusters", [2, 600])
def test_medoids_are_those_of_the_whole_matrix(grid, clusters):
    (space, square), labels = grid, np.random.default_rng(1).integers(-1, clusters, 1500)
    sums = (square * (labels == labels[:, np.newaxis])).sum(axis=1) * (labels >= 0)
    assert np.array_equal(sums_within(space, labels), sums)
    expected = [np.where(labels == label, sums, np.inf).argmin() for label in np.unique(labels[labels >= 0])]
    assert least_of_each(labels, sums).tolist() == expected
