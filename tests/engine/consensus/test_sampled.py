import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from consensa_engine.cluster.method import Method
from consensa_engine.consensus.resample import Resampling, resample
from consensa_engine.consensus.sampled import SHARE_ERROR, summarise_sampled
from consensa_engine.consensus.summary import summarise
from consensa_engine.space import Space
from testbed.data import planted


@pytest.mark.parametrize("seed", [0, 1])
def test_the_sampled_route_agrees_with_the_exact_one_on_5000_items(seed):
    points, _ = planted([2000, 1500, 1000, 500], 20, separation=1.3, seed=seed)
    space, ks = Space(points, "euclidean"), [2, 4, 7]
    resampled = resample(space, Method("kmeans"), ks, Resampling(4000), range(100))
    exact, sampled = summarise(space, resampled, ks), summarise_sampled(space, resampled, ks, 2000, seed)
    for whole, part in zip(exact, sampled, strict=True):
        assert len(set(part.labels)) == part.k
        np.testing.assert_allclose(part.cdf, whole.cdf, atol=4 * SHARE_ERROR)
        assert part.pac == pytest.approx(whole.pac, abs=4 * SHARE_ERROR)
    whole, part = exact[1], sampled[1]
    assert adjusted_rand_score(whole.labels, part.labels) >= 0.98
    assert np.median(np.abs(part.item_consensus - whole.item_consensus)) < 0.01


def test_a_cluster_too_rare_for_the_random_sample_is_found_without_a_matrix():
    points, truth = planted([15_000, 15_000, 3], 4, separation=20)
    points[truth == 2] += 3000
    space = Space(points, "euclidean")
    resampled = resample(space, Method("kmeans"), [3], Resampling(24_000), range(20))
    assert adjusted_rand_score(summarise_sampled(space, resampled, [3], 2000, seed=0)[0].labels, truth) == 1
    assert space._distances is None
