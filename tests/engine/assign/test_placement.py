"""Placing new items in a frozen clustering."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

from consensa_engine.assign.placement import fit_rule
from consensa_engine.assign.references import nearest
from consensa_engine.distances.bits import Bits
from testbed.data import planted

SCIPY = {"manhattan": "cityblock", "pearson": "correlation", "spearman": "correlation"}
METRICS = ["euclidean", "manhattan", "chebyshev", "pearson", "spearman", "cosine", "jaccard", "hamming"]


def rule_of(points, labels, metric="euclidean"):
    return fit_rule(points, metric, labels + 1, np.ones(len(labels), bool))


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("metric", METRICS)
def test_distances_are_scipys_and_the_same_alone_as_in_a_batch(metric, packed):
    table, labels = planted([40, 30, 30], 50)
    table = (table > 0).astype(float) if packed or metric in ("jaccard", "hamming") else table
    points = Bits.pack(table) if packed else table
    rule, new = rule_of(points[:80], labels[:80], metric), points[80:]
    placed, rows = rule.place(new), rankdata(table, axis=1) if metric == "spearman" else table
    assert placed.distance == pytest.approx(cdist(rows[80:], rows[:80], SCIPY.get(metric, metric)).min(axis=1), 1e-6)
    for item in range(20):
        alone = rule.place(new[[item]])
        assert {name: value[0] for name, value in vars(alone).items()} == {
            name: value[item] for name, value in vars(placed).items()
        }


@pytest.mark.parametrize("apart", [False, True])
@pytest.mark.parametrize("spread", [1, 1e-7, 1e-25, 1e25])
def test_single_precision_never_rules_out_the_nearest_or_its_rival(spread, apart):
    """Two far groups of near ties and copies, which products in single precision cannot tell apart."""
    rng = np.random.default_rng(0)
    points = rng.integers(0, 3, (400, 7)) * spread + rng.integers(0, 2, (400, 1)) * 1000 * (spread < 1e-3)
    labels, square = rng.integers(1, 4, 300), cdist(points, points[:300])
    square[(square == 0) & apart] = np.inf
    found = nearest(points, points[:300], labels, "euclidean", apart)
    rivals = np.where(labels == labels[found.index, np.newaxis], np.inf, square)
    for index, distance, rows in ((found.index, found.distance, square), (found.rival, found.rival_distance, rivals)):
        assert distance == pytest.approx(rows.min(axis=1), rel=1e-12, abs=0)
        assert rows[np.arange(400), index] == pytest.approx(distance, rel=1e-12, abs=0)


def test_round_clusters_go_by_the_nearest_mean_and_confidence_falls_to_0_between_them():
    points, labels = planted([60, 60], 4, separation=6)
    rule, (a, b) = rule_of(points, labels), (points[labels == c].mean(axis=0) for c in (0, 1))
    placed = rule.place(np.array([a + share * (b - a) for share in (0, 0.2, 0.4, 0.4999, 0.6)]))
    assert placed.labels.tolist() == [1, 1, 1, 1, 2]
    assert placed.runner_up.tolist() == [2, 2, 2, 2, 1]
    assert placed.confidence[0] > placed.confidence[1] > placed.confidence[2] > 0.01 > placed.confidence[3]
    assert np.median(rule.place(points).confidence) == pytest.approx(0.9, abs=0.001)


def test_rings_which_share_their_centre_go_by_the_nearest_item():
    rng = np.random.default_rng(0)
    angles, labels = rng.random(600) * 2 * np.pi, np.arange(600) % 2
    points = np.column_stack([np.cos(angles), np.sin(angles)]) * (1 + labels + 0.05 * rng.normal(size=600))[:, None]
    rule = rule_of(points[:400], labels[:400])
    assert (rule.centres, rule.agreement) == (None, 1)
    assert rule.place(points).labels.tolist() == (labels + 1).tolist()


def test_centres_that_suit_only_the_core_items_are_not_used():
    points = np.linspace(0, 1, 200)[:, None]
    labels, core = 1 + (points[:, 0] > 0.2), np.abs(points[:, 0] - 0.3) > 0.1
    assert fit_rule(points, "euclidean", labels, core).place(points).labels.tolist() == labels.tolist()


@pytest.mark.parametrize(("size", "features"), [(300, 2), (100, 10), (50, 1000), (4000, 5)])
def test_an_unseen_cluster_is_flagged_and_few_ordinary_items_are(size, features):
    points, labels = planted([2 * size] * 3, features, separation=12)
    old = (labels < 2) & (np.arange(len(labels)) % 2 == 0)
    points[np.argmax(old)] += 1000
    placed = rule_of(points[old], labels[old]).place(points[~old])
    flagged = placed.distance > placed.limit
    assert flagged[labels[~old] == 2].mean() > 0.95
    assert flagged[labels[~old] < 2].mean() < 0.05


def test_noise_takes_no_part_and_one_cluster_is_certain():
    points = np.array([[0.0], [1], [2], [50]])
    placed = rule_of(points, np.array([0, 0, 0, -2])).place(points)
    assert (placed.labels.tolist(), placed.confidence.tolist()) == ([1] * 4, [1] * 4)
    assert (placed.distance > placed.limit).tolist() == [False, False, False, True]


def test_a_sample_of_many_items_keeps_enough_of_a_rare_cluster():
    def cells(seed):
        points = np.random.default_rng(seed).normal(size=(40_000, 30))
        points[:40] += 3
        return points

    labels = np.where(np.arange(40_000) < 40, 2, 1)
    placed = fit_rule(cells(0), "euclidean", labels, labels > 0, sampled=True).place(cells(1)[:400])
    assert np.array_equal(placed.labels, labels[:400])
    assert (placed.distance > placed.limit)[:40].sum() <= 3


def test_a_sample_stands_for_many_items_under_the_rule_of_the_nearest():
    rng, labels = np.random.default_rng(0), 1 + np.arange(30_000) % 2
    angles = rng.uniform(0, 2 * np.pi, 30_000)
    rings = labels[:, np.newaxis] * np.column_stack([np.cos(angles), np.sin(angles)])
    sampled, whole = (fit_rule(rings, "euclidean", labels, labels > 0, each) for each in (True, False))
    assert (sampled.centres, len(sampled.items), len(whole.items)) == (None, 20_000, 30_000)
    assert np.array_equal(sampled.place(rings[:500]).labels, labels[:500])
