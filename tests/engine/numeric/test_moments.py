import numpy as np
import pytest

from consensa_engine.numeric.moments import moments


@pytest.mark.parametrize("unit", [1.0, 1e-200, 1e250])
def test_moments_agree_with_numpy_in_any_unit_and_far_from_zero(unit):
    rng = np.random.default_rng(0)
    values = rng.normal([0, 1e8, 5, 0], [1, 1, 1e-3, 1e4], (150_000, 4))
    values[rng.random(values.shape) < 0.1] = np.nan
    values[:70_000, 3] = np.nan
    means, deviations = moments(values * unit)
    np.testing.assert_allclose(means / unit, np.nanmean(values, axis=0), rtol=1e-10)
    np.testing.assert_allclose(deviations / unit, np.nanstd(values, axis=0), rtol=1e-9)


def test_constant_and_empty_columns_have_no_spread_at_all():
    values = np.tile([0.1, np.nan, -1e300], (200_001, 1))
    values[::3, 0] = np.nan
    means, deviations = moments(values)
    assert (means.tolist(), deviations.tolist()) == ([0.1, 0, -1e300], [0, 0, 0])
