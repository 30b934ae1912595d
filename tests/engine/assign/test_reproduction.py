import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import zscore

from consensa_engine.assign.reproduction import reproduction
from consensa_engine.runtime.threads import using_threads

LABELS = np.arange(90) % 3


def study(seed, width, strength):
    """Training items, and a cohort with that much of their pattern, each item with its nearest centroid."""
    rng = np.random.default_rng(seed)
    pattern = rng.normal(size=(3, width))
    training = pattern[LABELS] + rng.normal(size=(90, width))
    cohort = strength * pattern[LABELS] + rng.normal(size=(90, width))
    centroids = [training[cluster == LABELS].mean(axis=0) for cluster in range(3)]
    return training, cohort, cdist(zscore(cohort), centroids, "correlation").argmin(axis=1)


@pytest.mark.parametrize(("width", "metric"), [(12, "euclidean"), (300, "correlation")])
def test_the_proportion_is_that_of_nearest_neighbours_in_the_same_cluster(width, metric):
    training, cohort, labels = study(0, width, 0.3)
    neighbours = (cdist(zscore(cohort), zscore(cohort), metric) + np.diag(np.full(90, np.inf))).argmin(axis=1)
    expected = [(labels[neighbours] == cluster)[labels == cluster].mean() for cluster in range(3)]
    assert reproduction(training, LABELS, cohort, labels, 20, 0).in_group_proportion == pytest.approx(expected)


@pytest.mark.parametrize("width", [20, 300])
def test_noise_seldom_reproduces_and_the_pattern_does(width):
    def p_values(strength, sets):
        studies = (study(seed, width, strength) for seed in range(sets))
        return np.array([reproduction(old, LABELS, new, labels, 99, 0).p_value for old, new, labels in studies])

    assert (p_values(0, 60) <= 0.05).mean() <= 0.09
    assert (p_values(1, 10) <= 0.05).mean() >= 0.9
    assert (p_values(20, 5) <= 0.05).all()


def test_a_strong_cluster_neither_hides_a_weak_split_nor_vouches_for_an_absent_one():
    def p_values(seed, weak):
        rng = np.random.default_rng(seed)
        strong, split = 5 * rng.normal(size=200) * (LABELS == 2)[:, None], rng.normal(size=200)
        training, cohort = (
            strong + share * split * (LABELS == 1)[:, None] + rng.normal(size=(90, 200)) for share in (1, weak)
        )
        labels = np.where(LABELS == 2, 2, (cohort @ split > np.median(cohort[LABELS < 2] @ split)))
        return reproduction(training, LABELS, cohort, labels, 99, 0).p_value

    assert (np.array([p_values(seed, 1) for seed in range(5)]) <= 0.05).all()
    assert (np.array([p_values(seed, 0)[:2] for seed in range(40)]) <= 0.05).mean() <= 0.1


def test_a_cluster_that_took_one_item_is_not_tested_and_threads_change_nothing():
    training, cohort, labels = study(1, 50, 0.3)
    labels = np.minimum(labels, 1)
    labels[0] = 2
    found = reproduction(training, LABELS, cohort, labels, 300, 0)
    assert np.isnan(found.p_value).tolist() == [False, False, True]
    with using_threads(1):
        assert np.array_equal(reproduction(training, LABELS, cohort, labels, 300, 0).p_value, found.p_value, True)
