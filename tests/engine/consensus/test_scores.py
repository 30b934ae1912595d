"""The published scores that are reported beside the verdict."""

import numpy as np
import pytest
from scipy import stats

from consensa_engine.cluster.method import Method
from consensa_engine.consensus.resample import Resampling, resample
from consensa_engine.consensus.scores import consensus_score, entropy, rcsi
from consensa_engine.consensus.votes import Votes
from consensa_engine.space import Space


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_the_consensus_score_is_a_two_proportion_z(rng):
    resampled, labels = rng.integers(0, 4, (70, 25)).astype(np.uint8), rng.integers(0, 3, 25)
    resampled[:30] = (labels + 1) * (resampled[:30] > 0)
    first, second = np.triu_indices(25, 1)
    drawn = (resampled[:, first] > 0) & (resampled[:, second] > 0)
    joined, within = drawn & (resampled[:, first] == resampled[:, second]), labels[first] == labels[second]
    table = [[joined[:, side].sum(), (drawn & ~joined)[:, side].sum()] for side in (within, ~within)]
    expected = stats.chi2_contingency(table, correction=False).statistic ** 0.5
    assert consensus_score(resampled, labels, 3) == pytest.approx(expected)
    assert np.isnan(consensus_score(resampled, np.arange(25), 3))


def test_the_entropy_sums_over_distinct_pairs(rng):
    labels = resample(Space(rng.normal(size=(20, 3)), "euclidean"), Method(), [3], Resampling(16), range(50))[0]
    votes = Votes.of(labels, 3)
    shares = votes.consensus()[np.triu_indices(20, 1)]
    assert entropy(votes) == pytest.approx(stats.entropy([shares, 1 - shares], base=2).sum())


def test_rcsi_peaks_at_the_planted_k_and_is_near_zero_in_noise(rng):
    def of(values):
        return rcsi(Space(values, "euclidean"), Method(), [2, 3, 4, 5], Resampling(48))

    assert of(12 * np.eye(3, 10)[np.arange(60) % 3] + rng.normal(size=(60, 10))).argmax() == 1
    assert np.abs(of(rng.normal(size=(60, 10)))).max() < 0.4
