import numba
import numpy as np

from consensa_analysis.jobs.compiling import on_compiling


def test_a_kernel_is_announced_once_whatever_is_compiled_within_it():
    inner = numba.njit(lambda values: values[0] + 1)
    outer = numba.njit(lambda values: inner(values) * 2)
    told = []
    with on_compiling(told.append):
        assert outer(np.ones(1)) == outer(np.ones(2)) == 4
    assert told == [True, False]
