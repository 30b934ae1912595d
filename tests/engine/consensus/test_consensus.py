"""The consensus statistics against their definitions, written out plainly."""

import os
from fractions import Fraction
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.stats import chisquare
from sklearn.metrics import silhouette_samples

from consensa_engine.cluster.method import Method, by_appearance
from consensa_engine.consensus.resample import Resampling, constant_in_some_draws, resample
from consensa_engine.consensus.summary import delta_areas, summarise
from consensa_engine.consensus.votes import Votes
from consensa_engine.runtime import draws
from consensa_engine.runtime.threads import use_threads
from consensa_engine.space import Space
from testbed.data import planted


def counts(labels):
    """For each pair, the resamples that joined it, and those that drew both."""
    both = (labels[:, :, None] > 0) & (labels[:, None, :] > 0)
    return (both & (labels[:, :, None] == labels[:, None, :])).sum(axis=0), both.sum(axis=0)


@given(
    seed=st.integers(0, 999),
    resamples=st.sampled_from([1, 3, 10, 64, 65, 200]),
    k=st.sampled_from([2, 3, 8, 17, 40, 300]),
)
def test_votes_count_what_a_plain_loop_counts(seed, resamples, k):
    rng = np.random.default_rng(seed)
    labels = rng.choice([0, *rng.integers(1, k + 1, 3), k], (resamples, 21)).astype(np.uint16)
    votes, (joined, both) = Votes.of(labels, k), counts(labels)
    expected = np.where(np.eye(21), 1, joined / np.where(both, both, np.nan))
    np.testing.assert_array_equal(votes.consensus(), expected)
    histogram = np.zeros(101, int)
    for i, j in combinations(range(21), 2):
        histogram[max(-(-100 * joined[i, j] // both[i, j]) - 1, 0) if both[i, j] else 100] += 1
    out = np.empty((21, 21), np.float32)
    np.testing.assert_array_equal(votes.disagreement(out), histogram)
    np.testing.assert_allclose(out, 1 - np.nan_to_num(expected), atol=1e-7)


@pytest.mark.parametrize("resamples", [3, 50])
def test_statistics_follow_their_definitions(resamples):
    points, _ = planted([12, 9, 9], 4, separation=1.5)
    space, ks = Space(points, "euclidean"), [2, 3, 7]
    resampled = resample(space, Method(), ks, Resampling(20), range(resamples))
    each = summarise(space, resampled, ks)
    for found, labels in zip(each, resampled, strict=True):
        joined, both = counts(labels)
        shares = {
            (i, j): Fraction(int(joined[i, j]), int(both[i, j])) for i, j in combinations(range(30), 2) if both[i, j]
        }
        assert found.unsampled_pairs == 435 - len(shares)
        assert found.pac == np.mean([Fraction(1, 10) < share <= Fraction(9, 10) for share in shares.values()])
        cdf = [np.mean([share <= Fraction(edge, 100) for share in shares.values()]) for edge in range(1, 101)]
        np.testing.assert_allclose(found.cdf, cdf)
        np.testing.assert_allclose(found.silhouettes, silhouette_samples(points, found.labels), atol=1e-6)
        for cluster in range(found.k):
            members = set(np.flatnonzero(found.labels == cluster))
            within = {pair: float(share) for pair, share in shares.items() if members >= set(pair)}
            np.testing.assert_allclose(found.cluster_consensus[cluster], mean(within.values()), atol=1e-6)
            for item in members:
                own = [share for pair, share in within.items() if item in pair]
                np.testing.assert_allclose(found.item_consensus[item], mean(own), atol=1e-6)
            np.testing.assert_allclose(found.jaccard[cluster], hennig(members, labels))
    areas = [found.area for found in each]
    np.testing.assert_allclose(delta_areas(each), [areas[0], *(b / a - 1 for a, b in pairwise(areas))])


def mean(values):
    return np.mean(list(values)) if values else np.nan


def hennig(members, resampled):
    best = []
    for labels in resampled:
        if drawn := members & set(np.flatnonzero(labels)):
            others = [set(np.flatnonzero(labels == other)) for other in set(labels) - {0}]
            best.append(max(len(drawn & other) / len(drawn | other) for other in others))
    return mean(best)


def test_a_cluster_that_does_not_split_keeps_its_number():
    points, _ = planted([20, 15, 30, 10, 12], 10, separation=6)
    space, ks = Space(points, "euclidean"), [2, 3, 4, 5]
    kept = 0
    for before, after in pairwise(summarise(space, resample(space, Method(), ks, Resampling(70), range(40)), ks)):
        for cluster in range(before.k):
            if len(now := set(after.labels[before.labels == cluster])) == 1:
                assert now == {cluster}
                kept += 1
    assert kept == 1 + 2 + 3


@pytest.mark.parametrize("algorithm", ["hierarchical", "kmeans", "pam"])
@pytest.mark.parametrize("features", [None, 4])
def test_neither_threads_nor_the_division_of_the_work_change_the_labels(algorithm, features):
    points, _ = planted([200, 150], 9, separation=0.5)
    plan, method = Resampling(280, features, seed=5), Method(algorithm)
    try:
        use_threads(1)
        whole = resample(Space(points, "euclidean"), method, [2, 5], plan, range(30))
        use_threads(3)
        parts = [resample(Space(points, "euclidean"), method, [2, 5], plan, part) for part in (range(7), range(7, 30))]
    finally:
        use_threads(os.cpu_count())
    np.testing.assert_array_equal(whole, np.concatenate(parts, axis=1))
    assert ((whole > 0).sum(axis=2) == 280).all()


@pytest.mark.parametrize(("items", "features"), [(100, None), (480, 3)])
def test_small_shares_of_items_and_shares_of_features_are_clustered_as_drawn(items, features):
    points = np.random.default_rng(0).normal(size=(600, 8))
    labels = resample(Space(points, "euclidean"), Method(), [4], Resampling(items, features), range(3))[0]
    for row, columns in zip(
        labels, draws.subsets(draws.streams(0, "features", range(3)), 8, features or 8), strict=True
    ):
        expected = hierarchy.fcluster(hierarchy.ward(points[row > 0][:, columns]), 4, "maxclust")
        np.testing.assert_array_equal(by_appearance(row[row > 0]), by_appearance(expected))


def test_an_item_that_is_constant_over_the_features_drawn_sits_that_resample_out():
    points = np.random.default_rng(0).normal(size=(20, 6))
    points[17] = [1, 1, 1, 1, 1, 2]
    space, plan, resamples = Space(points, "pearson"), Resampling(15, 3), range(50)
    expected = np.zeros((50, 20), bool)
    np.put_along_axis(expected, plan.members(20, resamples), True, axis=1)
    expected[:, 17] &= (draws.subsets(draws.streams(0, "features", resamples), 6, 3) == 5).any(axis=1)
    assert np.array_equal(resample(space, Method(), [2], plan, resamples)[0] > 0, expected)
    assert (constant_in_some_draws(space, 5).tolist(), constant_in_some_draws(space, 6).tolist()) == ([17], [])


def test_every_subset_is_as_likely_as_any_other():
    subsets = draws.subsets(draws.streams(0, "items", range(20_000)), 6, 3)
    distinct, times = np.unique(subsets, axis=0, return_counts=True)
    assert distinct.tolist() == [list(subset) for subset in combinations(range(6), 3)]
    assert chisquare(times).pvalue > 0.001
