import numpy as np
import pytest
from scipy import stats
from scipy.sparse import csr_array

from consensa_engine.statistics.overrepresentation import overrepresentation


def test_p_values_are_scipys_down_to_the_smallest():
    rng = np.random.default_rng(0)
    sets = rng.random((40, 900)) < np.geomspace(0.005, 1, 40)[:, None]
    chosen = np.stack([rng.random(900) < 0.1, sets[20], np.zeros(900, bool), np.ones(900, bool)])
    overlaps = overrepresentation(csr_array(sets.astype(int)), chosen)
    counts = chosen.astype(int) @ sets.T
    expected = stats.hypergeom.sf(counts - 1, 900, sets.sum(axis=1), chosen.sum(axis=1)[:, None])
    assert np.array_equal(overlaps.counts, counts)
    assert expected.min() < 1e-80
    assert overlaps.p_value == pytest.approx(expected, rel=1e-8, abs=0)
    assert overlaps.fdr == pytest.approx(stats.false_discovery_control(expected, axis=1), rel=1e-8, abs=0)
