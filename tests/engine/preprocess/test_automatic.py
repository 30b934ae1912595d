"""Recognising a table, correcting its depth, and freezing both."""

import json

import numpy as np
import pytest
from scipy.stats import gmean

from consensa_engine.preprocess.automatic import Named, complete
from consensa_engine.preprocess.depth import fit_depth
from consensa_engine.preprocess.fitting import Steps, fit_transform
from consensa_engine.preprocess.recognise import recognise
from testbed.data import ROOT

ORACLE = {
    name: np.array(value, float) for name, value in json.loads((ROOT / "tests/oracles/depth.json").read_text()).items()
}


def tables(seed=0, n=40, p=600):
    rng = np.random.default_rng(seed)
    logs = rng.normal(6, 2.5, p) + rng.normal(0, 0.5, (n, p)) + rng.normal(0, 0.5, (n, 1))
    counts, sparse = (rng.poisson(2**logs * depth).astype(float) for depth in (0.3, 0.0005))
    return {
        "counts": counts,
        "sparse_counts": sparse,
        "scaled_counts": 1e6 * counts / counts.sum(axis=1, keepdims=True),
        "intensities": 2**logs,
        "ratios": 2 ** rng.normal(0, 0.8, (n, p)),
        "compositions": counts / counts.sum(axis=1, keepdims=True),
        "proportions": rng.beta(0.4, 0.6, (n, p)),
        "logarithms": logs,
        "scores": rng.integers(3, size=(n, p)).astype(float),
        "mixed_units": rng.normal(5, 1, (n, 6)) * [1, 1000, 0.01, 5, 70, 1],
        "one_unit": rng.normal(5, 1, (n, 6)),
    }


@pytest.mark.parametrize("kind", tables())
@pytest.mark.parametrize("missing", [0, 0.05])
def test_each_kind_is_recognised(kind, missing):
    for seed in range(5):
        values = tables(seed)[kind]
        if kind != "compositions":
            values[np.random.default_rng(seed).random(values.shape) < missing] = np.nan
        assert recognise(values) == kind


@pytest.mark.parametrize("kind", ["counts", "sparse_counts", "scaled_counts"])
def test_logged_counts_are_not_logged_again(kind):
    assert not complete(np.log2(tables()[kind] + 1), Named(), reduce=True).steps.log2


@pytest.mark.parametrize("method", ["median_ratio", "tmm"])
def test_size_factors_are_those_of_deseq2_and_edger(method):
    ours = fit_depth(ORACLE["counts"], method).size_factors(ORACLE["counts"])
    np.testing.assert_allclose(ours / gmean(ours), ORACLE[method] / gmean(ORACLE[method]), rtol=1e-9)


def test_total_clr_and_median_follow_their_definitions():
    counts = ORACLE["counts"]
    total, clr, median = (fit_transform(counts, Steps(normalize=name)).points for name in ("total", "clr", "median"))
    np.testing.assert_allclose(total.sum(axis=1), counts.sum(axis=1).mean())
    np.testing.assert_allclose(clr, np.log2((counts + 1) / gmean(counts + 1, axis=1, keepdims=True)), atol=1e-12)
    np.testing.assert_allclose(median, counts - np.median(counts, axis=1, keepdims=True))


@pytest.mark.parametrize("kind", tables())
@pytest.mark.parametrize("normalize", [None, "tmm", "total", "clr", "median"])
def test_an_item_is_transformed_alike_in_any_company(kind, normalize):
    values = np.abs(tables()[kind])
    fitted = fit_transform(values, complete(values, Named(normalize), reduce=True).steps)
    alone = np.concatenate([fitted.transform.before_pca.apply(values[[item]]) for item in range(5)])
    np.testing.assert_allclose(alone, fitted.features[:5], rtol=1e-12, atol=1e-12)


@pytest.mark.parametrize("kind", ["counts", "sparse_counts", "intensities"])
def test_a_new_item_at_another_depth_lands_in_the_same_place(kind):
    values = tables()[kind]
    fitted = fit_transform(values, complete(values, Named(), reduce=True).steps)
    np.testing.assert_allclose(fitted.transform.apply(7 * values), fitted.points, atol=1e-9)


def test_named_steps_win():
    steps = complete(tables()["counts"], Named("none", False, 50, "zscore", 3), reduce=True).steps
    assert (steps.normalize, steps.log2, steps.top_features, steps.scale, steps.pca) == ("none", False, 50, "zscore", 3)
    assert not steps.centre_items


def test_without_reducing_only_depth_and_logarithm_are_taken():
    assert complete(tables()["counts"], Named(), reduce=False).steps == Steps("median_ratio", log2=True, softened=True)


@pytest.mark.parametrize("samples", [6, 40, 150])
def test_depth_is_never_corrected_across_genes(samples):
    plan = complete(tables(n=samples)["counts"].T.copy(), Named(), reduce=True)
    assert (plan.items_are_genes, plan.steps.normalize, plan.steps.log2) == (True, "none", True)
