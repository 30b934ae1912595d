import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import distance
from sklearn.impute import KNNImputer

from consensa_analysis.data import codec
from consensa_engine.distances.incomplete import pairwise_complete
from consensa_engine.errors import DataError
from consensa_engine.preprocess.fitting import Steps, fit_transform


def holed(seed, n=14, width=30, share=0.15):
    rng = np.random.default_rng(seed)
    values = rng.normal(5, 1, (n, width))
    values[rng.random(values.shape) < share] = np.nan
    return values


@given(st.integers(0, 999), st.integers(1, 70))
def test_nearest_neighbours_agree_with_scikit_learn(seed, count):
    values = holed(seed, n=60)  # In fewer rows, the spreads can differ enough to pass for mixed units.
    points = fit_transform(values, Steps(impute="knn", neighbours=count)).points
    np.testing.assert_allclose(points, KNNImputer(n_neighbors=count).fit_transform(values), rtol=1e-12)


def test_nearest_neighbours_do_not_depend_on_the_units_of_a_mixed_table():
    values, units = holed(1, 40, 6), np.array([1, 1e3, 1, 1e-3, 1, 1])
    first, second = (fit_transform(values * each, Steps(impute="knn")).points / each for each in (units, units[::-1]))
    np.testing.assert_allclose(first, second, rtol=1e-12)


@pytest.mark.parametrize("impute", ["median", "mean", "knn", "drop", "pairwise"])
@given(seed=st.integers(0, 999), log2=st.booleans(), top=st.sampled_from([None, 3]))
def test_stored_steps_repeat_on_items_alone_or_together(impute, seed, log2, top):
    values, new = holed(seed, share=0.04), holed(seed + 1)
    values[:, 4] = np.nan
    fit = fit_transform(values, Steps(log2=log2, impute=impute, top_features=top, scale="zscore"))
    fitted, points = fit.transform, fit.points
    stored = codec.load(codec.stream(fitted), type(fitted))
    assert np.array_equal(stored.apply(values), points)
    assert np.array_equal(stored.apply(new), np.vstack([stored.apply(row[None]) for row in new]))
    assert np.isfinite(stored.apply(new)).all()
    assert 4 not in stored.kept


@pytest.mark.parametrize(("impute", "fill"), [("median", np.nanmedian), ("mean", np.nanmean)])
def test_a_gap_takes_its_features_centre(impute, fill):
    values = holed(2)
    expected = np.where(np.isnan(values), fill(values, axis=0), values)
    np.testing.assert_allclose(fit_transform(values, Steps(impute=impute)).points, expected, rtol=1e-14)


def test_drop_keeps_the_complete_features():
    values = holed(3, share=0.03)
    assert np.array_equal(fit_transform(values, Steps(impute="drop")).points, pd.DataFrame(values).dropna(axis=1))


def test_pairwise_scales_by_the_known_values():
    values = holed(4)
    fitted = fit_transform(values, Steps(impute="pairwise", scale="zscore")).transform
    np.testing.assert_allclose([fitted.centre, fitted.spread], [np.nanmean(values, 0), np.nanstd(values, 0)])


def over_shared(a, b, metric):
    known = ~np.isnan(a + b)
    a, b, share = a[known], b[known], known.mean()
    if metric in ("pearson", "spearman"):
        return 1 - pd.Series(a).corr(pd.Series(b), method=metric)
    if metric == "jaccard":
        return distance.jaccard(a != 0, b != 0)
    scaled = {"euclidean": share**0.5, "manhattan": share}.get(metric, 1)
    return getattr(distance, metric.replace("manhattan", "cityblock"))(a, b) / scaled


@pytest.mark.parametrize(
    "metric", ["euclidean", "manhattan", "chebyshev", "hamming", "jaccard", "cosine", "pearson", "spearman"]
)
def test_pairwise_distances_are_those_of_the_shared_features(metric):
    values = np.round(holed(5, n=19) - 5) * 1000
    found = pairwise_complete(values, metric, 3)
    expected = [[over_shared(a, b, metric) for a in values] for b in values]
    np.testing.assert_allclose(found.matrix * found.unit, expected, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize(
    ("metric", "overlap", "code"), [("euclidean", 3, "too_little_overlap"), ("pearson", 2, "constant_items")]
)
def test_a_pair_without_a_distance_is_named(metric, overlap, code):
    values = np.array([[1, 2, 3, 5], [0.1, 0.1, 4, np.nan], [3, 1, np.nan, 2]])
    with pytest.raises(DataError) as caught:
        pairwise_complete(values, metric, overlap)
    assert (caught.value.code, caught.value.items) == (code, [1, 2])
