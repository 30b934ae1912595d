"""Whatever is computed from a sparse table is checked against the dense code on the same values."""

from dataclasses import replace

import numpy as np
import pytest

from consensa_engine.preprocess.automatic import Named, complete
from consensa_engine.preprocess.fitting import fit_transform
from consensa_engine.preprocess.thinning import thinned
from consensa_engine.runtime.threads import using_threads
from consensa_engine.sparse.markers import find_sparse_markers
from consensa_engine.sparse.normalised import normalised
from consensa_engine.sparse.parts import by_feature, dense_part, sparse_part
from consensa_engine.sparse.preparation import dense_step, fit_sparse, plan_for
from consensa_engine.sparse.rows import SparseRows
from consensa_engine.sparse.survey import survey
from consensa_engine.statistics.markers import find_markers
from testbed.cells import cell_counts

COUNTS, TYPES = cell_counts(1100, 1300, shares=(0.5, 0.3, 0.2), depth=500)
COUNTS = COUNTS.toarray().astype(float)
COUNTS[7] = 0
PER_10K = 1e4 * COUNTS / np.maximum(COUNTS.sum(axis=1, keepdims=True), 1)
DEEP = np.hstack([COUNTS, 1 + np.random.default_rng(0).poisson(20, (1100, 250))])
TABLES = {
    "counts": COUNTS,
    "few cells": COUNTS[:90],
    "per 10,000": PER_10K,
    "logarithms": np.log1p(PER_10K),
    "signed": np.log1p(PER_10K) * np.where(np.arange(1300) % 3, 1, -1),
    "deep": DEEP,
}


def test_parts_are_those_of_the_dense_table():
    rows, rng = SparseRows.of(COUNTS), np.random.default_rng(0)
    items, features = rng.integers(1100, size=40), rng.permutation(1300)[:500]
    places = np.full(1300, -1)
    places[features] = np.arange(500)
    moved = sparse_part(rows, items, places, 500)
    assert rows.values.dtype == rows.columns.dtype == np.uint16
    assert np.array_equal(dense_part(rows, items, features), COUNTS[np.ix_(items, features)])
    assert np.array_equal(by_feature(moved, 30, 90).dense(), COUNTS[np.ix_(items, features[30:90])].T)


def test_the_survey_counts_the_zeros_and_finds_equal_items():
    values = np.vstack([TABLES["signed"], TABLES["signed"][:5]])
    seen = survey(SparseRows.of(values))
    for margin, axis in ((seen.items, 1), (seen.features, 0)):
        assert np.array_equal(margin.least, values.min(axis))
        assert np.array_equal(margin.most, values.max(axis))
        np.testing.assert_allclose(margin.total, values.sum(axis), atol=1e-9)
    assert len(set(seen.hashes)) == len(np.unique(values, axis=0))


@pytest.mark.parametrize(
    ("table", "named", "reduce"),
    [
        *((table, Named(), True) for table in TABLES),
        ("counts", Named(top_features=200, scale="zscore", pca=10), True),
        ("counts", Named(top_features=200, scale="center"), False),
        ("counts", Named(normalize="clr"), True),
        ("counts", Named(normalize="none", log2=True), True),
        ("deep", Named(normalize="median_ratio"), True),
    ],
)
def test_the_plan_and_the_points_are_those_of_the_dense_table(table, named, reduce):
    values = TABLES[table]
    rows = SparseRows.of(values)
    plan = plan_for(rows, named, reduce)
    assert plan == complete(values, named, reduce)
    assert dense_step(plan.steps, values.min()) is None
    expected, (fitted, features) = fit_transform(values, plan.steps), fit_sparse(rows, plan.steps)
    assert np.array_equal(fitted.transform.kept, expected.transform.kept)
    assert fitted.scarce == expected.scarce
    np.testing.assert_allclose(features.points(), expected.features, atol=1e-10)
    np.testing.assert_allclose(fitted.points, expected.points, atol=1e-7)
    np.testing.assert_allclose(fitted.transform.apply(values), expected.points, atol=1e-7)


@pytest.mark.parametrize("named", [Named(), Named(normalize="total"), Named(top_features=200, scale="zscore")], ids=str)
def test_batches_are_removed_as_from_the_dense_table(named):
    steps = replace(complete(COUNTS, named, True).steps, batches=[f"run {item % 7 // 3}" for item in range(1100)])
    expected, (fitted, _) = fit_transform(COUNTS, steps), fit_sparse(SparseRows.of(COUNTS), steps)
    assert np.array_equal(fitted.transform.kept, expected.transform.kept)
    np.testing.assert_allclose(fitted.points, expected.points, atol=1e-6)


def test_the_points_do_not_depend_on_the_threads():
    rows = SparseRows.of(np.tile(COUNTS, (3, 1)))
    steps, points = plan_for(rows, Named(), True).steps, []
    for threads in (1, 3):
        with using_threads(threads):
            points.append(fit_sparse(rows, steps)[0].points)
    assert np.array_equal(*points)


@pytest.mark.parametrize(("table", "named"), [("counts", Named()), ("deep", Named(normalize="median_ratio"))])
def test_features_that_were_not_measured_are_passed_over_as_missing_values_are(table, named):
    values = TABLES[table]
    transform = fit_transform(values, replace(complete(values, named, True).steps, centre_items=True)).transform
    known = np.arange(values.shape[1]) % 4 > 0
    expected = transform.normalisation.apply(np.where(known, values, np.nan))[:, known]
    part = normalised(SparseRows.of(values * known), transform, known).part(np.arange(1100), np.flatnonzero(known))
    np.testing.assert_allclose(part, expected, atol=1e-10)


@pytest.mark.parametrize("test", ["wilcoxon", "welch"])
@pytest.mark.parametrize(("table", "with_offset"), [("counts", False), ("signed", False), ("counts", True)])
def test_the_markers_are_those_of_the_dense_table(table, with_offset, test):
    values = TABLES[table]
    transform = fit_transform(
        values, replace(complete(values, Named(), True).steps, centre_items=with_offset)
    ).transform
    labels = np.where(np.arange(1100) % 50, TYPES, -1)
    sparse = normalised(SparseRows.of(values), transform)
    dense = sparse.columns(0, 1300)
    np.testing.assert_allclose(dense, transform.normalisation.apply(values), atol=1e-10)
    expected = find_markers(lambda start, stop: dense[:, start:stop], 1300, labels, 2, test)
    for name, figures in vars(find_sparse_markers(sparse, labels, 2, test)).items():
        np.testing.assert_allclose(figures, getattr(expected, name), rtol=1e-7, atol=1e-10, err_msg=name)


def test_of_many_items_only_those_asked_for_are_thinned_and_always_alike():
    values = np.tile(COUNTS, (4, 1))
    fitted, asked = fit_transform(values, complete(values, Named(), True).steps), []

    def counts_of(items, features):
        asked.extend(items)
        return values[np.ix_(items, features)]

    space, _ = thinned(counts_of, fitted.size_factors, fitted.transform, seed=1)
    first, second = space.subset(np.array([3, 900])), space.subset(np.array([900, 4000]))
    assert asked == [3, 900, 900, 4000]
    assert np.array_equal(first.points[1], second.points[0])
