import numpy as np
import pytest
from scipy import stats

from consensa_engine.distances.bits import Bits
from consensa_engine.statistics.association import compare_classes, compare_numbers
from consensa_engine.statistics.markers import find_bit_markers, find_markers
from testbed.data import planted


def markers_of(values, labels, k, test="wilcoxon"):
    return find_markers(lambda start, stop: values[:, start:stop], values.shape[1], labels, k, test)


@pytest.mark.parametrize("test", ["wilcoxon", "welch"])
def test_markers_are_scipys_with_ties_missing_values_and_noise(test):
    values, labels = planted([20, 15, 10, 5], 30, separation=1)
    values = np.where(np.random.default_rng(0).random(values.shape) < 0.1, np.nan, values.round(0))
    labels[:4] = -1
    found = markers_of(values, labels, 3, test)
    for c in range(3):
        own, others = values[labels == c], values[(labels != c) & (labels >= 0)]
        n, m = np.isfinite(own).sum(axis=0), np.isfinite(others).sum(axis=0)
        ranked = stats.mannwhitneyu(own, others, method="asymptotic", nan_policy="omit")
        p_values = (
            stats.ttest_ind(own, others, equal_var=False, nan_policy="omit") if test == "welch" else ranked
        ).pvalue
        cohens = stats.ttest_ind(own, others, nan_policy="omit").statistic * np.sqrt(1 / n + 1 / m)
        assert found.p_value[c] == pytest.approx(p_values)
        assert found.fdr[c] == pytest.approx(stats.false_discovery_control(p_values))
        assert found.auc[c] == pytest.approx(ranked.statistic / (n * m))
        assert found.effect_size[c] == pytest.approx(cohens * (1 - 3 / (4 * (n + m) - 9)))
        assert found.mean_others[c] == pytest.approx(np.nanmean(others, axis=0))


@pytest.mark.parametrize("test", ["wilcoxon", "welch"])
def test_packed_bits_have_the_markers_of_their_table(test):
    rng = np.random.default_rng(0)
    labels = rng.integers(-1, 5, 1500)
    table = np.column_stack([rng.random((1500, 70)) < np.linspace(0, 1, 70), labels == 0]).astype(float)
    found, expected = find_bit_markers(Bits.pack(table), labels, 3, test), markers_of(table, labels, 3, test)
    for name, figures in vars(expected).items():
        assert getattr(found, name) == pytest.approx(figures, nan_ok=True), name


def test_a_constant_feature_is_not_tested_and_a_perfect_marker_is():
    labels = np.arange(20) % 2
    found = markers_of(np.column_stack([np.full(20, 0.1), 0.1 + labels / 3, np.where(labels, np.nan, 1)]), labels, 2)
    assert np.isnan(found.p_value[:, [0, 2]]).all()
    assert found.auc[:, 1].tolist() == [0, 1]
    assert found.fdr[1, 1] == found.p_value[1, 1] < 1e-4


def labels_of(table):
    return np.repeat(np.indices(np.shape(table)).reshape(2, -1), np.ravel(table), axis=1)


def test_classes_get_the_test_that_their_counts_allow():
    rng = np.random.default_rng(0)
    large, square, sparse = [[30, 20, 10], [15, 25, 20]], [[7, 1], [2, 6]], [[4, 0, 1], [1, 3, 1], [0, 1, 3]]
    assert compare_classes(*labels_of(large), rng).p_value == pytest.approx(stats.chi2_contingency(large).pvalue)
    assert compare_classes(*labels_of(square), rng).p_value == pytest.approx(stats.fisher_exact(square).pvalue)
    shuffled = stats.chi2_contingency(sparse, correction=False, method=stats.PermutationMethod(20_000, rng=1)).pvalue
    assert compare_classes(*labels_of(sparse), rng).p_value == pytest.approx(
        shuffled, abs=5 * np.sqrt(shuffled / 20_000)
    )
    assert compare_classes(*labels_of([[5, 0], [4, 0]]), rng) is None


def test_cramers_v_is_one_for_equal_partitions_and_small_for_many_random_classes():
    rng, labels = np.random.default_rng(0), np.arange(120) % 3
    assert compare_classes(labels, labels, rng).effect_size == pytest.approx(1)
    assert compare_classes(labels, rng.integers(30, size=120), rng).effect_size < 0.3


def test_numbers_get_scipys_kruskal_wallis():
    values, labels = planted([12, 9, 7], 1, separation=1)
    values = values[:, 0].round(0)
    values[0], labels[1] = np.nan, -1
    expected = stats.kruskal(*(values[labels == c] for c in range(3)), nan_policy="omit")
    found = compare_numbers(labels, values)
    assert (found.statistic, found.p_value) == pytest.approx(expected)
    assert compare_numbers(labels, np.ones(28)) is None
