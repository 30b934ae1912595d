"""Surveying a class and choosing its rows."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import zscore
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from consensa.kinds.undersample import Undersample
from consensa_engine.balance.comparison import stratified_folds
from consensa_engine.balance.scaling import z_scorer
from consensa_engine.balance.selection import LEANINGS, Balancer, Sampling, systematic
from consensa_engine.balance.survey import survey

DEFAULTS = Undersample(dataset="any")
KS = DEFAULTS.ks
STRATEGIES = ["random", *LEANINGS]


def balancer(values, classes, ratio=4, rows=None):
    rows = np.arange(len(values)) if rows is None else rows
    return Balancer(z_scorer(values), rows, classes[rows], Sampling(ratio, DEFAULTS.tilt, KS, 0))


def blobs(k, size):
    return np.random.default_rng(k).normal(size=(k * size, 6)) + np.repeat(12 * np.eye(6)[:k], size, axis=0)


def test_z_scores_pass_over_missing_constant_and_ignored_columns():
    values = np.random.default_rng(0).normal([1e9, 0, 0.1, 0, 0], [1, 1e-9, 0, 1, 1], (40_000, 5))
    values[::7, 0] = values[:, 4] = np.nan
    expected = np.zeros_like(values)
    expected[:, :2] = np.nan_to_num(zscore(values[:, :2] - [1e9, 0], nan_policy="omit"))
    np.testing.assert_allclose(z_scorer(values, ignored=3)(np.arange(40_000)), expected, atol=1e-5)


@pytest.mark.parametrize("k", [2, 3, 5])
def test_the_elbow_finds_separate_groups(k):
    found = survey(blobs(k, 700).astype(np.float32).__getitem__, np.arange(700 * k), KS, 0)
    assert found.k == k
    assert (found.clusters.reshape(k, -1) == found.clusters[::700, np.newaxis]).all()


def test_density_and_distance_follow_their_definitions():
    points = blobs(3, 30)
    found = survey(points.astype(np.float32).__getitem__, np.arange(90), [3], 0)
    centres = points.reshape(3, 30, -1).mean(axis=1)
    width = np.square(points - centres.repeat(30, axis=0)).sum(axis=1).mean()
    assert found.inertia[3] == pytest.approx(width)
    for own, members in enumerate(points.reshape(3, 30, -1)):
        density = (((1 + cdist(members, members, "sqeuclidean") / width) ** -4).sum(axis=1) - 1) / 29
        planes = [(centres[own] - other, (centres[own] + other) / 2) for other in np.delete(centres, own, axis=0)]
        distance = np.min([(members - middle) @ normal / np.linalg.norm(normal) for normal, middle in planes], axis=0)
        np.testing.assert_allclose(found.density[30 * own :][:30], density, atol=1e-5)
        np.testing.assert_allclose(found.distance[30 * own :][:30], distance, atol=1e-4)


@given(
    st.lists(st.integers(1, 120), min_size=2, max_size=4),
    st.sampled_from([1, 1.5, 2.3, 4]),
    st.sampled_from(STRATEGIES),
    st.sampled_from([1, 2, 50]),
)
def test_the_ratio_is_exact_and_small_classes_stay_whole(sizes, ratio, strategy, levels):
    random = np.random.default_rng(0)
    classes = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    kept = balancer(random.integers(levels, size=(len(classes), 2)).astype(float), classes, ratio).kept(strategy)
    assert (np.diff(kept) > 0).all()
    most = round(10 * ratio) * min(sizes) // 10
    assert np.bincount(classes[kept]).tolist() == [min(size, most) for size in sizes]


@given(st.lists(st.floats(-50, 50), max_size=12), st.integers(0, 12))
def test_a_systematic_draw_gives_each_place_its_chance(logs, count):
    weights, count = np.exp(np.sort(logs)), min(count, len(logs))
    order = np.argsort(np.argsort(logs))
    draws = [order[systematic(weights[order], count, start)] for start in (np.arange(200) + 0.5) / 200]
    assert all(len(set(draw)) == len(draw) == count for draw in draws)
    expected = np.zeros(len(weights))
    for place in reversed(range(len(weights))):
        expected[place] = min(1, (count - expected.sum()) * weights[place] / weights[: place + 1].sum())
        if expected[place] < 1:
            expected[:place] = expected[place] * weights[:place] / weights[place]
            break
    np.testing.assert_allclose(np.bincount(np.concatenate(draws), minlength=len(logs)) / 200, expected, atol=0.006)


def test_ldld_and_mdmd_shift_an_independent_measure_of_density_in_opposite_directions():
    values = blobs(3, 1000)
    classes = (np.arange(3000) % 20 == 0).astype(int)
    sparseness = zscore(np.sort(cdist(zscore(values), zscore(values)), axis=1)[:, 1:11].mean(axis=1))
    made = balancer(values, classes)
    shifts = {}
    for name in LEANINGS:
        kept = np.isin(made.members(0), made.kept(name))
        shifts[name] = -sparseness[made.members(0)][kept].mean(), made.survey(0).percentiles[1, kept].mean() - 0.5
        np.testing.assert_allclose(np.bincount(made.survey(0).clusters[kept]), 200, atol=1)
    assert shifts["ldld"][0] < -0.1 < 0.1 < min(shifts["mdmd"][0], shifts["density"][0])
    assert shifts["ldld"][1] < -0.025 < 0.025 < min(shifts["mdmd"][1], shifts["distance"][1])


def test_the_default_favours_no_row_and_strays_less_from_its_class_than_a_random_draw():
    values, classes = blobs(3, 300), (np.arange(900) % 30 == 0).astype(int)
    made, draws = balancer(values, classes), {DEFAULTS.strategy: [], "random": []}
    for seed in range(200):
        made.sampling = replace(made.sampling, seed=seed)
        for name, found in draws.items():
            found.append(made.survey(0).percentiles[:, np.isin(made.members(0), made.kept(name))].mean(axis=1))
    np.testing.assert_allclose(np.mean(draws[DEFAULTS.strategy], axis=0), 0.5, atol=0.003)
    assert (np.std(draws[DEFAULTS.strategy], axis=0) < np.std(draws["random"], axis=0) / 2).all()


def test_folds_share_out_each_class_evenly():
    classes = np.repeat([0, 1, 2], [103, 11, 10])
    counts = np.bincount(classes * 10 + stratified_folds(classes, 10, 0)).reshape(3, 10)
    assert np.ptp(counts, axis=1).tolist() == [1, 1, 0]


def test_the_default_strategy_leaves_another_classifier_no_worse_off_than_random_on_real_digits():
    values, digits = load_digits(return_X_y=True)
    classes, gains = (digits == 8).astype(int), []
    folds = stratified_folds(classes, 10, 0)
    for fold in range(10):
        made, held = balancer(values, classes, rows=np.flatnonzero(folds != fold)), folds == fold
        kept = [made.kept(DEFAULTS.strategy), made.kept("random")]
        fits = [LogisticRegression().fit(values[rows] / 16, classes[rows]) for rows in kept]
        ours, theirs = (
            average_precision_score(classes[held], fit.decision_function(values[held] / 16)) for fit in fits
        )
        gains.append(ours - theirs)
    assert np.mean(gains) > -2 * np.std(gains, ddof=1) / np.sqrt(10)
