import numpy as np
import pytest

from consensa_engine.preprocess.recognise import recognise
from testbed.cells import cell_counts


@pytest.mark.parametrize("depth", [600, 20_000])
def test_each_stage_of_scanpys_recipe_is_recognised(depth):
    counts = cell_counts(200, 20_000, shares=(1, 1), depth=depth)[0].toarray().astype(float)
    scaled = 1e4 * counts / counts.sum(axis=1, keepdims=True)
    logged = np.log1p(scaled)
    scores = (logged - logged.mean(axis=0)) / np.maximum(logged.std(axis=0), 1e-9)
    stages = [recognise(values) for values in (counts, scaled, logged, scores)]
    assert stages == ["sparse_counts", "scaled_counts", "logarithms", "logarithms"]
