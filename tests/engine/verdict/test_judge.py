"""The verdict where the answer is known. `benchmarks/calibration.py` runs the same families at length."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score

from benchmarks.calibration import EXPRESSION, NOISE, PLANTED, expression, trial, verdict_of
from consensa_engine.cluster.method import Method
from consensa_engine.consensus.resample import Resampling, resample
from consensa_engine.consensus.summary import summarise
from consensa_engine.distances.bits import Bits
from consensa_engine.distances.matrix import Distances
from consensa_engine.runtime import threads
from consensa_engine.space import Space
from consensa_engine.verdict.judge import SAMPLE, judge
from testbed import families

WARD = Method()


def consensus_of(space, ks, method=WARD, resamples=60):
    plan = Resampling(len(space) * 4 // 5)
    return plan, summarise(space, resample(space, method, ks, plan, range(resamples)), ks)


def judged(space, ks=range(2, 7), method=WARD, references=50):
    return judge(space, method, *consensus_of(space, ks, method), references, 0.01)


def groups(n=90, k=3, p=8, apart=12, seed=0):
    rng = np.random.default_rng(seed)
    labels = families.memberships(rng, n, k, equal=False)
    return families.clusters(rng, labels, p, apart), labels


@pytest.mark.parametrize("listed", [NOISE, PLANTED], ids=["noise", "planted"])
def test_at_most_one_verdict_in_twenty_is_wrong(listed):
    trials = [(family.name, *trial(family, seed, [30, 60, 120])[:2]) for family in listed for seed in range(6)]
    wrong = [entry for entry in trials if entry[1] != entry[2]]
    assert len(wrong) <= len(trials) / 20, wrong


@pytest.mark.parametrize("count", [1, 2, 9])
def test_outliers_neither_hide_nor_add_clusters(count):
    values, labels = groups()
    found = judged(Space(families.with_outliers(np.random.default_rng(1), values, count), "euclidean"))
    assert found.k == 3
    assert np.flatnonzero(found.outliers).tolist() == list(range(count))
    assert adjusted_rand_score(labels[count:], found.labels[count:]) == 1
    assert set(found.labels) == {0, 1, 2}


def test_an_outlier_makes_no_cluster_of_noise():
    values = np.random.default_rng(0).normal(size=(80, 30))
    values[7] += 50
    found = judged(Space(values, "euclidean"))
    assert (found.k, found.finding, np.flatnonzero(found.outliers).tolist()) == (1, "noise", [7])
    assert not found.labels.any()


@pytest.mark.parametrize("empty", [20, 80, 99])
def test_empty_rows_are_no_cluster_under_jaccard(empty):
    table = families.binary(np.random.default_rng(0), 100, 40)
    table[:empty] = 0
    for points in (table, Bits.pack(table)):
        found = judged(Space(points, "jaccard"))
        assert found.k == 1
        assert np.flatnonzero(found.outliers).tolist() == list(range(empty))


def test_a_curve_in_much_noise_is_no_cluster():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 100))
    angles = rng.uniform(0, 1.5 * np.pi, 300)
    values[:, :2] += 6 * np.column_stack([np.cos(angles), np.sin(angles)])
    assert judged(Space(values, "euclidean")).k == 1


def test_a_diffuse_cluster_is_not_a_heap_of_outliers():
    values = np.random.default_rng(0).normal(size=(100, 60))
    values[:15] = 2.5 * values[:15] + 8
    found = judged(Space(values, "euclidean"))
    assert (found.k, found.outliers.sum()) == (2, 0)


def test_a_diffuse_cluster_in_a_wide_table_is_not_either():
    values = np.random.default_rng(0).normal(size=(200, 500))
    values[:30] *= 2
    concentric = judged(Space(values.copy(), "euclidean"))
    values[:30, :50] += 2
    found = judged(Space(values, "euclidean"))
    assert (concentric.k, concentric.outliers.sum(), found.k, found.outliers.sum()) == (1, 30, 2, 0)


@pytest.mark.parametrize("seed", range(4))
def test_a_thin_curve_through_many_axes_is_no_cluster(seed):
    rng = np.random.default_rng(seed)
    values = np.exp(-np.square(rng.random((200, 1)) - np.linspace(-0.2, 1.2, 100)) / 0.02)
    assert judged(Space(values + 0.1 * rng.normal(size=values.shape), "euclidean"), range(2, 11)).k == 1


@pytest.mark.parametrize(("n", "k"), [(200, 2), (300, 3), (600, 5)])
def test_overlapping_normal_clusters_are_found_among_enough_items(n, k):
    rng = np.random.default_rng(0)
    values = families.equidistant(rng, families.memberships(rng, n, k, equal=True), 10, apart=4)
    assert judged(Space(values, "euclidean"), range(2, 9)).k == k


def test_long_clusters_are_not_sliced():
    tables = [families.elongated(np.random.default_rng(seed), np.arange(300) % 2, 10) for seed in range(8)]
    assert [judged(Space(values, "euclidean")).k for values in tables] == [2] * 8


@pytest.mark.parametrize("metric", ["pearson", "cosine"])
def test_a_few_skewed_features_make_no_poles_under_a_correlation(metric):
    rng = np.random.default_rng(0)
    assert judged(Space(rng.lognormal(size=(300, 10)), metric), range(2, 11)).k == 1
    profiles = rng.lognormal(size=(3, 10))[np.arange(90) % 3]
    assert judged(Space(profiles * rng.lognormal(0, 0.15, profiles.shape), metric)).k == 3


@pytest.mark.parametrize("algorithm", ["hierarchical", "kmeans", "pam", "gmm", "spectral"])
def test_every_algorithm_gets_the_verdict(algorithm):
    assert judged(Space(groups()[0], "euclidean"), method=Method(algorithm)).k == 3


def test_an_algorithm_that_only_peels_items_off_is_said_to_miss_the_structure():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(400, 10))
    values[:200, 0] += 5
    assert judged(Space(values, "euclidean"), [2, 3], Method("hierarchical", "single")).finding == "missed"


def test_only_a_close_call_takes_more_references():
    found = [judged(Space(groups(40, 2, 2, apart)[0], "euclidean"), [2]).evidence for apart in np.arange(1, 9, 0.5)]
    assert found[0].references == found[-1].references == 50
    assert {entry.references for entry in found if 0.002 < entry.p_value < 0.05} == {200}


def test_a_single_k_stands_if_there_are_clusters_at_all():
    assert judged(Space(groups()[0], "euclidean"), [5]).k == 5
    assert judged(Space(np.random.default_rng(0).normal(size=(90, 8)), "euclidean"), [5]).k == 1


def test_without_references_the_best_separated_of_the_most_stable_cuts_is_reported():
    found = judged(Space(groups(apart=30)[0], "euclidean"), references=0)
    assert (found.finding, found.evidence, found.k) == ("off", None, 3)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "correlation"])
def test_uploaded_distances_between_points_are_tested(metric):
    def of(values):
        return judged(Space.precomputed(Distances.of(squareform(pdist(values, metric)))))

    assert of(groups(p=30)[0]).k == 3
    assert of(np.random.default_rng(0).normal(size=(90, 30))).finding == "noise"


def test_distances_that_no_points_could_have_get_no_p_value():
    found = judged(Space.precomputed(Distances.of(squareform(np.random.default_rng(0).random(60 * 59 // 2)))))
    assert (found.finding, found.evidence) == ("no_null", None)
    assert found.k > 1


def test_packed_bits_are_judged_as_their_table_is():
    rng = np.random.default_rng(0)
    table = families.binary_clusters(rng, families.memberships(rng, 80, 4, equal=True), 256, 0.1)
    packed, plain = judged(Space(Bits.pack(table), "jaccard")), judged(Space(table, "jaccard"))
    assert packed.k == plain.k == 4
    np.testing.assert_allclose(packed.evidence.effects, plain.evidence.effects)


def test_copies_of_a_few_items_are_clusters():
    assert judged(Space(np.repeat([[0.0, 0], [10, 0], [0, 10]], 12, axis=0), "euclidean"), [2, 3]).k == 3


@pytest.mark.parametrize(("unit", "offset"), [(2.0**-600, 0), (2.0**500, 0), (1, 2.0**20)])
def test_units_and_offsets_change_nothing(unit, offset):
    values = groups(p=30, apart=6)[0]
    plain, moved = judged(Space(values, "euclidean")), judged(Space(values * unit + offset, "euclidean"))
    np.testing.assert_allclose(moved.evidence.effects, plain.evidence.effects, rtol=1e-3)


def test_threads_change_nothing(monkeypatch):
    effects = []
    for count in (1, 3):
        monkeypatch.setattr(threads, "_threads", count)
        effects.append(judged(Space(groups(n=300, p=1200, apart=5)[0], "pearson")).evidence.effects)
    np.testing.assert_array_equal(*effects)


def test_beyond_the_sample_every_item_is_screened_and_no_full_matrix_is_needed():
    values, labels = groups(n=2 * SAMPLE, p=6)
    values = families.with_outliers(np.random.default_rng(1), values, 6)
    space = Space(values, "euclidean")
    found = judge(space, WARD, *consensus_of(Space(values, "euclidean"), range(2, 5), resamples=20), 20, 0.01)
    assert space._distances is None
    assert found.k == 3
    assert np.flatnonzero(found.outliers).tolist() == list(range(6))
    assert adjusted_rand_score(labels[6:], found.labels[6:]) == 1


@given(
    arrays(np.float64, st.tuples(st.integers(4, 24), st.integers(1, 4)), elements=st.sampled_from([0, 0, 1, 2, 1e6])),
    st.sampled_from(["euclidean", "manhattan", "chebyshev", "jaccard", "hamming"]),
)
def test_any_small_table_gets_a_consistent_verdict(values, metric):
    found = judged(Space(values, metric), [2, 3])
    assert set(found.labels) == set(range(found.k))
    assert found.evidence is None or 0 < found.evidence.p_value <= 1


@pytest.mark.parametrize(("name", "log2"), EXPRESSION.items())
def test_expression_sets_have_structure_at_a_k_that_the_range_does_not_set(shared_data, name, log2):
    values = expression(shared_data, name)[0]
    short, long = (verdict_of(values, most=most, resamples=1000, log2=log2, top_features=2000)[0] for most in (8, 12))
    assert 1 < short.k == long.k < 8
