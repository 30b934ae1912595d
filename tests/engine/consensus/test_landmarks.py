"""The default consensus of many items, through landmarks."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from consensa_engine.cluster.method import Method
from consensa_engine.consensus.analysis import analyse
from consensa_engine.consensus.design import Design
from consensa_engine.consensus.landmarks import choose_landmarks
from consensa_engine.distances.bits import Bits
from consensa_engine.runtime.threads import using_threads
from consensa_engine.space import Space
from testbed.calibration import default_job
from testbed.data import planted


def analysed(points, sampled=True, **fields):
    design = Design(Method("pooled"), range(2, 11), largest_k=50, sampled=sampled, **fields)
    return analyse(Space(points, "euclidean"), design)


def recovered(labels, members):
    """The Jaccard index of these members and the cluster that holds most of them."""
    cluster = labels == np.bincount(labels[members]).argmax()
    return (cluster & members).sum() / (cluster | members).sum()


@pytest.mark.parametrize(
    "sizes",
    [(5000, 3000, 2000, 30), (60_000, 39_900, 100), (9970, 30), (3000, 3000, *[30] * 10)],
    ids=["30 of 10,000", "0.1% of 100,000", "beside one cloud", "ten at once"],
)
def test_a_rare_group_is_a_cluster(sizes):
    points, truth = planted(sizes, 30)
    analysis = analysed(points)
    assert (analysis.judgement.k, analysis.touching) == (len(sizes), [])
    assert min(recovered(analysis.answer.labels, truth == group) for group in range(len(sizes))) > 0.97
    assert not analysis.outliers.any()


def test_a_rare_group_is_found_beside_one_cloud_in_a_wide_table():
    points, truth = planted((3970, 30), 300, separation=1.5)
    result = default_job(points)
    assert result.k == 2
    assert recovered(np.array(result.clusters), truth == 1) > 0.97


def test_a_rare_group_is_found_among_scattered_items():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(10_000, 5))
    points[:30, 0] += 12
    points[-300:] = rng.uniform(-15, 15, (300, 5))
    assert np.isin(np.arange(30), choose_landmarks(Space(points, "euclidean"), 1250, 0, None).items).mean() > 0.9


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: rng.normal(size=(8000, 30)),
        lambda rng: rng.random((8000, 1)),
        lambda rng: rng.standard_cauchy((8000, 3)),
        lambda rng: rng.integers(1, 6, (8000, 3)).astype(float),
        lambda rng: np.exp(rng.normal(size=(8000, 2))),
    ],
    ids=["normal", "a line", "heavy tails", "grades", "skewed"],
)
def test_without_a_rare_group_the_landmarks_are_a_plain_sample(make):
    for seed in range(3):
        landmarks = choose_landmarks(Space(make(np.random.default_rng(seed)), "euclidean"), 1250, seed, None)
        assert len(landmarks.items) == landmarks.roles.fair.sum() == 1250


def test_many_items_of_noise_have_no_clusters():
    assert analysed(np.random.default_rng(0).normal(size=(30_000, 10))).judgement.k == 1


def test_it_agrees_with_the_exact_route():
    points, _ = planted((1200, 900, 600, 300), 30, separation=1.4)
    exact, sampled = (analysed(points, sampled, resamples=48).answer for sampled in (False, True))
    assert exact.k == sampled.k == 4
    assert adjusted_rand_score(exact.labels, sampled.labels) >= 0.98


def test_an_item_between_two_clusters_is_ambiguous_and_a_far_one_an_outlier():
    points = np.random.default_rng(0).normal(size=(20_000, 2))
    points[10_000:, 0] += 7
    points[:20, 0], points[20] = 3.5, 500
    analysis = analysed(points)
    consensus = analysis.answer.item_consensus
    assert np.flatnonzero(analysis.outliers).tolist() == [20]
    assert np.isnan(consensus[20])
    assert consensus[:20].mean() < 0.9
    assert consensus[21:].mean() > 0.99


def test_one_seed_gives_one_answer_on_any_number_of_threads():
    points, _ = planted((15_000, 10_000, 40), 12)
    answers = []
    for threads in (1, 3):
        with using_threads(threads):
            answers.append(analysed(points, resamples=24).answer)
    assert np.array_equal(answers[0].labels, answers[1].labels)
    assert np.array_equal(answers[0].item_consensus, answers[1].item_consensus, equal_nan=True)


def test_landmarks_serve_bits_and_given_distances():
    rng = np.random.default_rng(0)
    truth = np.repeat([0, 1, 2], [1500, 970, 30])
    bits = (rng.random((3, 256)) < 0.2)[truth] ^ (rng.random((2500, 256)) < 0.03)
    design = Design(Method("pooled"), range(2, 6), resamples=24, sampled=True)
    by_bits = Space(Bits.pack(bits), "jaccard")
    for space in (by_bits, Space.precomputed(Space(bits * 1.0, "euclidean").distances)):
        assert adjusted_rand_score(analyse(space, design).answer.labels, truth) == 1


@pytest.mark.parametrize(("copies", "k"), [((2000,), 1), ((1000, 1000), 2)])
def test_many_copies_of_a_few_rows(copies, k):
    points = np.repeat(np.eye(len(copies), 4), copies, axis=0)
    assert analysed(points, resamples=12).judgement.k == k


def test_the_common_rows_among_many_of_a_few_bits_are_no_rare_groups():
    rng = np.random.default_rng(0)
    bits = rng.random((10_000, 20)) < rng.uniform(0.02, 0.4, (10_000, 1))
    assert not choose_landmarks(Space(Bits.pack(bits), "jaccard"), 1250, 0, None).roles.rare_groups
