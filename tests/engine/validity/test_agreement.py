import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from consensa_engine.validity.agreement import Contingency, ari

PAIRS = st.lists(st.tuples(st.integers(-1, 6), st.integers(-1, 3)), max_size=40).map(
    lambda pairs: np.array([(0, 0), *pairs]).T
)


@given(PAIRS)
def test_indices_are_scikit_learns_over_the_items_that_both_label(pairs):
    known = pairs[:, (pairs >= 0).all(axis=0)]
    assert ari(*pairs) == pytest.approx(metrics.adjusted_rand_score(*known), abs=1e-12)
    assert Contingency.of(*pairs).nmi() == pytest.approx(metrics.normalized_mutual_info_score(*known), abs=1e-12)


@given(PAIRS)
def test_the_table_counts_each_pair_of_labels(pairs):
    for (row, column), count in np.ndenumerate(Contingency.of(*pairs).dense()):
        assert count == ((pairs[0] == row) & (pairs[1] == column)).sum()


@pytest.mark.parametrize("k", [3, 60_000])
def test_a_million_items_neither_overflow_nor_fill_a_table(k):
    rng = np.random.default_rng(0)
    first = rng.integers(k, size=10**6).astype(np.uint16)
    second = np.where(rng.random(10**6) < 0.5, first, np.roll(first, 1))
    assert len(Contingency.of(first, second).counts) <= 10**6
    assert ari(first, second) == pytest.approx(metrics.adjusted_rand_score(first, second))


def test_partitions_that_share_no_item_have_no_agreement():
    assert np.isnan(ari(np.array([0, -1]), np.array([-1, 0])))
    assert np.isnan(Contingency.of(np.array([-1, -1]), np.array([-1, -1])).nmi())
