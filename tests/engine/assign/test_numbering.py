"""Matching cluster numbers, against a search of every pairing."""

from itertools import permutations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from consensa_engine.assign.numbering import match_clusters


@given(st.lists(st.tuples(st.integers(1, 4), st.integers(1, 4)), min_size=1, max_size=30))
def test_no_allowed_pairing_lets_more_items_keep_their_number(items):
    earlier, later = np.array(items).T

    def kept(new, old):
        shared = int(((later == new) & (earlier == old)).sum())
        return shared if 2 * shared >= min((later == new).sum(), (earlier == old).sum()) else 0

    pairs = match_clusters(earlier, later)
    assert len(set(pairs.values())) == len(pairs)
    assert all(kept(*pair) for pair in pairs.items())
    best = max(sum(kept(new, old) for new, old in enumerate(order, 1)) for order in permutations(range(1, 5)))
    assert sum(kept(*pair) for pair in pairs.items()) == best
