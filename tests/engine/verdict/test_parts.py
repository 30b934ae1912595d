"""The verdict's parts, each against SciPy, scikit-learn or an invariant."""

import numpy as np
import pytest
from scipy import stats
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.optimize import isotonic_regression
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

from consensa_engine.cluster.hierarchical import ward_cuts
from consensa_engine.cluster.method import Method
from consensa_engine.consensus.resample import Resampling, resample
from consensa_engine.consensus.summary import summarise
from consensa_engine.space import Space
from consensa_engine.verdict.cloud import Cloud, cloud_of
from consensa_engine.verdict.constants import LINE_CHANCES, LINE_RATIOS, TIE_WIDTH
from consensa_engine.verdict.evening import _falling_fit, at_one_depth, normal_scores, without_steps
from consensa_engine.verdict.gaps import Gaps, chance_on_a_line
from consensa_engine.verdict.structure import _within_squares, weigh_structure


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_the_cloud_is_the_leading_principal_components(rng):
    values = rng.normal(size=(80, 40)) * np.geomspace(5, 1, 40)
    ours, theirs = pdist(cloud_of(Space(values, "euclidean"), None, rng).points), pdist(PCA(20).fit_transform(values))
    np.testing.assert_allclose(ours / ours.mean(), theirs / theirs.mean())


@pytest.mark.parametrize(("width", "tie"), [(3, 0), (120, TIE_WIDTH)])
def test_normal_scores_take_out_skew_and_keep_spread_and_the_order_of_all_but_ties(rng, width, tie):
    values = rng.lognormal(size=(300, width))
    scores = normal_scores(values, rng)
    assert np.abs(stats.skew(scores)).max() < 0.15
    is_above = values[:, np.newaxis] - values > tie * values.std(axis=0)
    assert (scores[:, np.newaxis] > scores)[is_above].all()
    np.testing.assert_allclose(scores.std(axis=0), values.std(axis=0), rtol=0.1)


def test_a_slight_level_of_each_item_does_not_become_a_factor_among_zeros(rng):
    levels = rng.normal(0, 0.01, 200)
    values = (rng.random((200, 300)) < 0.2) + levels[:, np.newaxis]
    first_share = [PCA(1).fit(table).explained_variance_ratio_[0] for table in (values, normal_scores(values, rng))]
    assert first_share[1] < 1.5 * first_share[0]


def test_a_valley_in_a_narrow_table_survives_its_normal_scores(rng):
    scores = normal_scores((rng.normal(size=200) + 10 * (np.arange(200) < 100))[:, np.newaxis], rng)[:, 0]
    assert scores[:100].min() - scores[100:].max() > scores.std() / 4


def test_the_falling_fit_is_isotonic_regression(rng):
    spacings = rng.exponential(size=60) * np.linspace(3, 1, 60)
    fit, deviances = _falling_fit(spacings)
    np.testing.assert_allclose(fit, isotonic_regression(spacings, increasing=False).x)
    prefix = isotonic_regression(spacings[:25], increasing=False).x
    assert deviances[25] == pytest.approx(np.log(prefix).sum())


def test_steps_are_spread_evenly_and_single_values_stay(rng):
    values = np.column_stack([rng.integers(5, size=2000), rng.normal(size=2000)])
    spread = without_steps(values, rng)
    assert stats.kstest(spread[:, 0], "uniform", (-0.5, 5)).pvalue > 0.01
    np.testing.assert_array_equal(spread[:, 1], values[:, 1])


def test_items_at_one_depth_are_equally_noisy(rng):
    depths = np.repeat([1.0, 9], 50)
    radii = np.linalg.norm(at_one_depth(rng.normal(size=(100, 500)) / np.sqrt(depths)[:, np.newaxis], depths), axis=1)
    assert radii[:50].mean() == pytest.approx(radii[50:].mean(), rel=0.01)


def test_the_sum_of_squares_is_that_of_k_means_started_from_ward(rng):
    table, ks = rng.normal(size=(90, 5)) + 4 * np.eye(3, 5)[np.arange(90) % 3], np.array([3])
    labels, theirs = ward_cuts(table[np.newaxis], ks), cut_tree(linkage(table, "ward"), 3)[:, 0]
    assert adjusted_rand_score(labels[0, 0], theirs) == 1
    centres = np.array([table[theirs == cluster, :2].mean(axis=0) for cluster in range(3)])
    expected = KMeans(3, init=centres, n_init=1).fit(table[:, :2]).inertia_
    assert _within_squares(table[np.newaxis], labels, ks)[0, 0] == pytest.approx(expected)


def test_p_values_of_a_normal_cloud_are_not_too_small(rng):
    def p_values(seed):
        points = PCA().fit_transform(rng.normal(size=(60, 5)) * [3, 2, 1, 1, 1])
        return weigh_structure(Cloud(points, points), np.array([2, 4]), 30, seed).p_values

    small = (np.array([p_values(seed) for seed in range(150)]) <= 0.05).sum(axis=0)
    assert small.max() <= stats.binom.ppf(0.99, 150, 0.05)


@pytest.mark.parametrize("n", LINE_RATIOS)
def test_the_chance_on_a_line_follows_its_table(n):
    assert [chance_on_a_line(ratio, n) for ratio in LINE_RATIOS[n]] == pytest.approx(LINE_CHANCES)


@pytest.mark.parametrize("n", [10, 24, 60])
def test_the_widest_space_of_an_even_line_seldom_passes_for_a_gap(rng, n):
    def p_value():
        points = np.sort(rng.random(n))
        return Gaps(points[:, np.newaxis]).p_value((np.arange(n) > 2 + np.diff(points[2:-2]).argmax()).astype(np.int64))

    assert sum(p_value() <= 0.05 for _ in range(300)) <= stats.binom.ppf(0.99, 300, 0.05)


def test_only_clusters_without_a_gap_touch(rng):
    points = np.concatenate([rng.random(120), 3 + rng.random(60) / 2])[:, np.newaxis]
    assert Gaps(points).touching(np.digitize(points[:, 0], [0.5, 2]), 3) == [(0, 1)]


def test_stability_is_about_the_mean_ari_of_two_resamples(rng):
    space = Space(rng.normal(size=(100, 4)), "euclidean")
    labels = resample(space, Method(), [3], Resampling(80), range(200))
    pairs = zip(labels[0, ::2], labels[0, 1::2], strict=True)
    aris = [adjusted_rand_score(a[(a > 0) & (b > 0)], b[(a > 0) & (b > 0)]) for a, b in pairs]
    assert summarise(space, labels, [3])[0].stability == pytest.approx(np.mean(aris), abs=0.03)
