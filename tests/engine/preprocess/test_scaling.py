import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits, load_wine

from consensa_engine.preprocess.mixed_units import has_mixed_units


def test_measurements_in_different_units_are_mixed_and_pixels_are_not():
    assert [has_mixed_units(load().data) for load in (load_wine, load_breast_cancer, load_digits)] == [
        True,
        True,
        False,
    ]


def test_far_clusters_along_a_few_features_are_not_taken_for_units():
    rng = np.random.default_rng(0)
    assert not has_mixed_units(np.eye(6, 20)[rng.integers(6, size=120)] * 30 + rng.normal(size=(120, 20)))
