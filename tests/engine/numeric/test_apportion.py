"""Sharing places among groups."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from consensa_engine.numeric.apportion import apportion, seats


@given(st.lists(st.integers(1, 50), min_size=1, max_size=12), st.floats(0, 1))
def test_seats_are_even_or_within_one_of_the_share(sizes, share):
    sizes = np.array(sizes)
    count, none = int(share * sizes.sum()), np.zeros_like(sizes)
    even, fair = (np.bincount(seats(sizes, none, sizes, count, how), minlength=len(sizes)) for how in (False, True))
    assert even.sum() == fair.sum() == count
    assert np.array_equal(apportion(sizes, count), fair)
    assert np.all(np.abs(fair - count * sizes / sizes.sum()) < 1)
    assert np.all((even >= even.max() - 1) | (even == sizes))
    assert np.all(np.diff(even[np.lexsort((even, sizes))]) >= 0)


def test_seats_count_what_is_taken_and_stop_at_what_is_free():
    sizes, taken, free = np.array([60, 30, 10]), np.array([0, 3, 0]), np.array([2, 27, 10])
    assert np.bincount(seats(sizes, taken, free, 7, True)).tolist() == [2, 2, 3]
    assert seats(sizes, taken, free, 3, False).tolist() == [0, 2, 0]
