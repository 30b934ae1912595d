"""The verdict's statistics, each against an outside oracle or a known value."""

import numpy as np
import pytest
from scipy import stats
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans

from consensa_engine.cluster.method import Method
from consensa_engine.consensus.resample import Resampling, resample
from consensa_engine.consensus.votes import Votes
from consensa_engine.space import Space
from consensa_engine.verdict.cloud import metric_cloud
from consensa_engine.verdict.likelihood import fit, tidied
from consensa_engine.verdict.measures import CHAINING, COMPACTNESS, SEPARATION, measure
from consensa_engine.verdict.normal import normal_cloud
from consensa_engine.verdict.null import predictive_tail, weigh_evidence
from consensa_engine.verdict.references import draw_references
from consensa_engine.verdict.scores import consensus_score, entropy, rcsi
from consensa_engine.verdict.valleys import separation
from testbed.data import planted


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_the_cloud_is_the_leading_principal_components(rng):
    values = rng.normal(size=(120, 40)) * 0.8 ** np.arange(40)
    points = metric_cloud(Space(values, "euclidean"), rng).points
    left, singular, _ = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)
    np.testing.assert_allclose(np.abs(points), np.abs(left * singular)[:, :10] * 120**0.5 / singular[0], atol=1e-3)


@pytest.mark.parametrize("metric", ["manhattan", "chebyshev"])
def test_a_narrow_table_is_not_bent_by_its_metric(rng, metric):
    values = rng.normal(size=(50, 3))
    ratios = pdist(metric_cloud(Space(values, metric), rng).points) / pdist(values)
    np.testing.assert_allclose(ratios, ratios[0], rtol=1e-4)


@pytest.mark.parametrize("shape", [(60, 30), (40, 2000), (200, 50)])
@pytest.mark.parametrize(("factors", "signal"), [(0, 10), (1, 1), (3, 3)])
def test_the_axes_above_the_noise_are_the_planted_factors(rng, shape, factors, signal):
    def found():
        values = rng.normal(size=(shape[0], factors)) @ rng.normal(size=(factors, shape[1])) + rng.normal(size=shape)
        return metric_cloud(Space(values, "euclidean"), rng).signal

    # By Tracy and Widom's law, the widest axis of noise passes the edge about one time in six.
    assert sum(found() == signal for _ in range(20)) >= 13


@pytest.mark.parametrize("metric", ["euclidean", "pearson"])
def test_references_have_the_exact_covariance_of_the_cloud(rng, metric):
    cloud = metric_cloud(Space(planted([20, 30], 25)[0], metric), rng)
    for reference in draw_references(cloud, 3, rng):
        np.testing.assert_allclose(np.cov(reference), np.cov(cloud.points.T), atol=1e-8)


def test_compactness_is_that_of_k_means_started_from_ward(rng):
    points = rng.normal(size=(100, 4))
    points -= points.mean(axis=0)
    expected = []
    for k in range(2, 7):
        labels = cut_tree(linkage(points, "ward"), k)[:, 0]
        start = np.array([points[labels == c].mean(axis=0) for c in range(k)])
        labels = KMeans(k, init=start, max_iter=2, tol=0).fit(points).labels_
        residuals = points - np.array([points[labels == c].mean(axis=0) for c in range(k)])[labels]
        clustered, single = (stats.norm.logpdf(x, scale=x.std(axis=0)).sum() / 100 for x in (residuals, points))
        expected.append(clustered - single - max(stats.entropy(np.bincount(labels)), np.log(k) - 0.1))
    np.testing.assert_allclose(measure(points.T[np.newaxis], 6, COMPACTNESS)[0], expected, atol=1e-4)


def test_only_the_pieces_of_a_curve_form_a_chain(rng):
    at = rng.uniform(0, 9, 300)
    helix, ball = np.array([np.cos(at), np.sin(at), at]), rng.normal(size=(3, 300))
    assert measure(helix[np.newaxis], 10, CHAINING)[0, -1] == 1
    assert measure(ball[np.newaxis], 10, CHAINING)[0, -1] < 0.7
    groups = 20 * np.eye(5)[:, np.arange(50) % 5] + rng.normal(size=(5, 50))
    assert measure(groups[np.newaxis], 10, CHAINING)[0, -1] == 0


@pytest.mark.parametrize(
    ("quantile", "ratio", "tails"),
    [
        (lambda share: share, 3**0.5, 0),
        (stats.norm.ppf, (2 / (np.pi - 2)) ** 0.5, 0.3),
        (lambda share: stats.norm.ppf(2 * share % 1) + 10 * (share > 0.5), 5, np.log(16.6 / (12 * 26) ** 0.5)),
    ],
    ids=["uniform", "normal", "two normals"],
)
def test_separation_compares_the_centres_distance_from_the_cut_with_their_spread(rng, quantile, ratio, tails):
    line = rng.permutation(quantile((np.arange(2000) + 0.5) / 2000))
    valley = measure(line[np.newaxis, np.newaxis], 2, SEPARATION)[0, 0] / (2000 / 4) ** 0.5
    assert valley == pytest.approx(np.log(ratio / 3**0.5) + 0.75 * tails - 0.05, abs=0.03)


def test_a_few_scattered_items_have_no_valley_before_them(rng):
    # Five items, each far out on an axis of its own, all lie equally far along the line to their centre.
    points = np.vstack([rng.normal(size=(95, 10)), 20 * np.eye(5, 10)])
    labels = (np.arange(100) >= 95).astype(np.int32)

    def valley():
        centres = np.array([points[labels == c].mean(axis=0) for c in range(2)])
        squares = np.square(points - centres[:, np.newaxis]).sum(axis=2)
        columns, centres, squares = (np.ascontiguousarray(a, np.float32) for a in (points.T, centres, squares))
        return separation(columns, labels, centres, squares, np.array([95.0, 5.0]), 5)

    scattered = valley()
    points[95:] = points[95:].mean(axis=0) + rng.normal(size=(5, 10))
    assert scattered < 0 < valley()


def test_the_normal_cloud_has_neither_skew_nor_heavy_tails(rng):
    values = rng.lognormal(size=(600, 12)) / rng.chisquare(3, (600, 1))
    points = normal_cloud(values - values.mean(axis=0), rng).points
    assert np.abs(stats.skew(points)).max() < 0.5
    assert np.abs(stats.kurtosis(points)).max() < 1


@pytest.mark.parametrize("references", [10, 50, 1000])
@pytest.mark.parametrize("effect", [-2, 0, 1, 3, 5])
def test_the_tail_is_students(references, effect):
    expected = stats.t.sf(effect / (1 + 1 / references) ** 0.5, references - 1)
    assert predictive_tail(effect, references) == pytest.approx(expected, rel=0.05)


def test_p_values_of_the_hardest_null_are_not_too_small(rng):
    clouds = [
        metric_cloud(Space(rng.random((60, 1)) * [9, 9] + rng.random((60, 2)), "euclidean"), rng) for _ in range(200)
    ]
    p_values = np.array([weigh_evidence(cloud, 6, 30, rng).p_value for cloud in clouds])
    for level in (0.01, 0.05, 0.2):
        assert (p_values <= level).sum() <= stats.binom.ppf(0.99, 200, level)


def test_the_fit_peaks_at_the_planted_labels():
    points, labels = planted([40, 30, 20], 4, separation=6)
    points -= points.mean(axis=0)
    split = np.where((labels == 0) & (points[:, 0] > points[labels == 0, 0].mean()), 3, labels)
    right, *wrong = (fit(points, each) for each in (labels, np.minimum(labels, 1), split))
    assert all(right.free > each.free and right.alike > each.alike for each in wrong)


def test_clusters_fit_as_alike_only_if_they_are(rng):
    labels, noise = np.arange(400) % 2, rng.normal(size=(400, 3))
    same, other = (fit(10 * (labels[:, None] - 0.5) + noise * (1 + more * labels[:, None]), labels) for more in (0, 1))
    assert same.free - same.alike < 0.01
    # Normal clusters with variances 1 and 4 lose 3 ln(2.5 / 2) / 2 an item by sharing one.
    assert other.free - other.alike == pytest.approx(1.5 * np.log(1.25), abs=0.1)


def test_tidying_mends_ragged_borders_and_empties_no_cluster():
    points, labels = planted([40, 30, 20], 4, separation=12)
    np.testing.assert_array_equal(tidied(points, np.where(np.arange(90) % 10, labels, 0)), labels)
    assert tidied(np.array([[-1.0], [-1], [1], [1]]), np.array([0, 1, 1, 2])).tolist() == [0, 1, 1, 2]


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
