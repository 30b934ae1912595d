"""F, QPI, class similarity and the paired test."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from scipy.stats import ttest_rel

from consensa_engine.distances.bits import Bits
from consensa_engine.ensemble.actives import Classes, mean_tanimoto
from consensa_engine.statistics.paired import paired_test


def test_f_and_qpi_worked_by_hand():
    labels = np.array([0, 0, 0, 0, 1, 1, 1, 1, 1, 2, 3, 3])
    active = np.array([1, 1, 1, 0, 1, 0, 0, 0, 0, 1, 0, 0], np.int8)
    f, qpi = Classes(active[np.newaxis]).separation(labels)
    assert f == pytest.approx([100 * 6 / 9])
    assert qpi == pytest.approx([100 * 3 / (3 + 1 + 1 + 1)])


@given(st.integers(0, 2**32))
def test_f_and_qpi_follow_the_paper_on_the_tested_items_alone(seed):
    rng = np.random.default_rng(seed)
    labels, status = rng.integers(-1, 12, 50), rng.integers(-1, 2, (3, 50)).astype(np.int8)
    status[:, 0] = 1
    groups = [np.flatnonzero(labels == c) for c in range(12)] + [[item] for item in np.flatnonzero(labels < 0)]
    for row, f, qpi in zip(status, *Classes(status).separation(labels), strict=True):
        clusters = [known for group in groups if (known := [int(row[item]) for item in group if row[item] >= 0])]
        total, tested = sum(map(sum, clusters)), sum(map(len, clusters))
        rich = [c for c in clusters if len(c) > 1 and sum(c) * tested > total * len(c)]
        p, q = sum(map(sum, rich)), sum(c.count(0) for c in rich)
        r = sum(sum(c) for c in clusters if len(c) > 1 and c not in rich)
        s = clusters.count([1])
        harmonic = [2 / (len(c) / sum(c) + total / sum(c)) for c in clusters if sum(c)]
        assert (f, qpi) == pytest.approx((100 * max(harmonic), 100 * p / (p + q + r + s)))


@pytest.mark.parametrize("count", [2, 256, 600])
def test_mean_tanimoto_equals_scipys(count):
    table, items = np.random.default_rng(0).random((700, 100)) < 0.2, np.arange(50, 50 + count)
    assert mean_tanimoto(Bits.pack(table), items) == pytest.approx(1 - pdist(table[items], "jaccard").mean(), abs=1e-6)


def test_the_paired_test_gives_saeeds_table_6_from_his_table_3():
    cvaa, ward = np.array([[35.71, 33.17, 28.66, 21.8, 19.63, 18.86], [11.61, 10.71, 9.04, 8.29, 7.64, 7.02]])
    found, expected = paired_test(cvaa - ward), ttest_rel(cvaa, ward)
    assert (found.t, found.p) == pytest.approx((expected.statistic, expected.pvalue))
    assert (found.lower, found.upper) == pytest.approx(tuple(expected.confidence_interval()))
    assert (found.mean, found.sd, found.lower, found.upper) == pytest.approx((17.25, 5.48, 11.49, 23.01), abs=0.01)


def test_differences_that_do_not_vary_have_no_p():
    assert np.isnan(paired_test(np.full(3, 0.1)).p)
