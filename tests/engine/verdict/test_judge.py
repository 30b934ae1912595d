"""The verdict where the answer is known."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import pdist, squareform
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score

from consensa_engine.cluster.method import Method
from consensa_engine.consensus.analysis import analyse
from consensa_engine.consensus.design import Design
from consensa_engine.distances.bits import Bits
from consensa_engine.distances.matrix import Distances
from consensa_engine.runtime import threads
from consensa_engine.space import Space
from testbed import families

POOLED = Method("pooled")


def judged(space, ks=range(2, 7), method=POOLED, **design):
    """The analysis, with what the tests ask of it most."""
    analysis = analyse(space, Design(method, ks, **{"resamples": 60} | design))
    return SimpleNamespace(
        **vars(analysis),
        k=analysis.judgement.k,
        finding=analysis.judgement.finding,
        labels=analysis.answer.labels if analysis.answer else np.zeros(len(space), int),
        effects=[test.effect for test in analysis.judgement.tests.values()],
        distinct=analysis.judgement.k > 1 and not analysis.touching,
    )


def groups(n=90, k=3, p=8, apart=12, seed=0):
    rng = np.random.default_rng(seed)
    labels = families.memberships(rng, n, k, equal=False)
    return families.clusters(rng, labels, p, apart), labels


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


@pytest.mark.parametrize("empty", [20, 80])
def test_empty_rows_are_no_cluster_under_jaccard(empty):
    table = families.binary(np.random.default_rng(0), 100, 40)
    table[:empty] = 0
    for points in (table, Bits.pack(table)):
        found = judged(Space(points, "jaccard"))
        assert found.k == 1
        assert np.flatnonzero(found.outliers).tolist() == list(range(empty))


def test_one_item_among_empty_rows_is_no_cluster():
    table = np.zeros((100, 40))
    table[0, :9] = 1
    assert judged(Space(table, "jaccard")).k == 1


def test_a_curve_in_much_noise_is_not_distinct():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 100))
    angles = rng.uniform(0, 1.5 * np.pi, 300)
    values[:, :2] += 6 * np.column_stack([np.cos(angles), np.sin(angles)])
    assert not judged(Space(values, "euclidean")).distinct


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
def test_a_thin_curve_through_many_axes_is_not_distinct(seed):
    rng = np.random.default_rng(seed)
    values = np.exp(-np.square(rng.random((200, 1)) - np.linspace(-0.2, 1.2, 100)) / 0.02)
    assert not judged(Space(values + 0.1 * rng.normal(size=values.shape), "euclidean"), range(2, 11)).distinct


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


@pytest.mark.parametrize("algorithm", ["pooled", "hierarchical", "kmeans", "pam", "gmm", "spectral"])
def test_every_algorithm_gets_the_verdict(algorithm):
    assert judged(Space(groups()[0], "euclidean"), method=Method(algorithm)).k == 3


def test_an_algorithm_that_only_peels_items_off_is_said_to_miss_the_structure():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(400, 10))
    values[:200, 0] += 5
    assert judged(Space(values, "euclidean"), [2, 3], Method("hierarchical", "single")).finding == "missed"


@pytest.mark.parametrize("name", ["moons", "circles"])
def test_curved_clusters_are_found_whole(name):
    points, labels = getattr(datasets, f"make_{name}")(
        400, noise=0.05, random_state=0, **{"circles": {"factor": 0.4}}.get(name, {})
    )
    found = judged(Space(points, "euclidean"), range(2, 11), resamples=None)
    assert found.distinct
    assert adjusted_rand_score(labels, found.labels) == 1


@pytest.mark.parametrize(("k", "each", "p"), [(18, 10, 30), (18, 25, 2), (30, 8, 50)])
def test_the_range_grows_to_many_clusters(k, each, p):
    labels = np.arange(k * each) % k
    values = families.clusters(np.random.default_rng(0), labels, p, 14)
    found = judged(Space(values, "euclidean"), range(2, 11), largest_k=50)
    assert adjusted_rand_score(labels, found.labels) == 1
    assert found.cuts[-1].k > k


def test_resampling_goes_on_only_for_a_close_call():
    assert judged(Space(groups()[0], "euclidean"), resamples=None).resamples == 192
    rng = np.random.default_rng(0)
    runs = [judged(Space(families.bent_line(rng, 150, 20), "euclidean"), resamples=None) for _ in range(8)]
    assert max(run.resamples for run in runs) > 192


def test_strays_of_average_linkage_join_the_outliers_and_the_reported_cut_agrees():
    values, labels = groups(n=120, k=2, apart=7)
    values[0] += 9 * np.linalg.svd(values - values.mean(axis=0))[2][-1] * 1.3
    found = judged(Space(values, "euclidean"), method=Method("hierarchical", "average"))
    assert (found.k, np.flatnonzero(found.outliers).tolist()) == (2, [0])
    assert found.cuts[0] is found.answer
    assert adjusted_rand_score(labels[1:], found.labels[1:]) == 1


def test_a_single_k_stands_if_there_are_clusters_at_all():
    assert judged(Space(groups()[0], "euclidean"), [5]).k == 5
    assert judged(Space(np.random.default_rng(0).normal(size=(90, 8)), "euclidean"), [5]).k == 1


def test_without_references_the_best_separated_of_the_most_stable_cuts_is_reported():
    found = judged(Space(groups(apart=30)[0], "euclidean"), references=0)
    assert (found.finding, found.judgement.p_value, found.k) == ("off", None, 3)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "correlation"])
def test_uploaded_distances_between_points_are_tested(metric):
    def of(values):
        return judged(Space.precomputed(Distances.of(squareform(pdist(values, metric)))))

    assert of(groups(p=30)[0]).k == 3
    assert of(np.random.default_rng(0).normal(size=(90, 30))).finding == "noise"


def test_distances_that_no_points_could_have_get_no_p_value():
    found = judged(Space.precomputed(Distances.of(squareform(np.random.default_rng(0).random(60 * 59 // 2)))))
    assert (found.finding, found.judgement.p_value) == ("no_null", None)
    assert found.k > 1


def test_packed_bits_are_judged_as_their_table_is():
    rng = np.random.default_rng(0)
    table = families.binary_clusters(rng, families.memberships(rng, 80, 4, equal=True), 256, 0.1)
    packed, plain = judged(Space(Bits.pack(table), "jaccard")), judged(Space(table, "jaccard"))
    assert packed.k == plain.k == 4
    assert packed.judgement.p_value == pytest.approx(plain.judgement.p_value)


def test_copies_of_a_few_items_are_clusters():
    assert judged(Space(np.repeat([[0.0, 0], [10, 0], [0, 10]], 12, axis=0), "euclidean"), [2, 3]).k == 3


@pytest.mark.parametrize(("unit", "offset"), [(2.0**-600, 0), (2.0**500, 0), (1, 2.0**20)])
def test_units_and_offsets_change_nothing(unit, offset):
    values = groups(p=30, apart=6)[0]
    plain, moved = judged(Space(values, "euclidean")), judged(Space(values * unit + offset, "euclidean"))
    np.testing.assert_allclose(moved.effects, plain.effects, rtol=1e-3)


def test_threads_change_nothing(monkeypatch):
    effects = []
    for count in (1, 3):
        monkeypatch.setattr(threads, "_threads", count)
        effects.append(judged(Space(groups(n=300, p=1200, apart=5)[0], "pearson")).effects)
    np.testing.assert_array_equal(*effects)


def test_beyond_the_landmarks_every_item_is_screened_and_no_full_matrix_is_needed():
    values, labels = groups(n=5000, p=6)
    space = Space(families.with_outliers(np.random.default_rng(1), values, 6), "euclidean")
    found = judged(space, range(2, 5), sampled=True, resamples=20, references=20)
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
    assert found.judgement.p_value is None or 0 < found.judgement.p_value <= 1
