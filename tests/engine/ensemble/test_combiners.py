"""The consensus functions, against their definitions written out on dense matrices."""

import sys
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from consensa_engine.ensemble import hgpa
from consensa_engine.ensemble.anmi import anmi, member_anmi
from consensa_engine.ensemble.ballots import support
from consensa_engine.ensemble.combine import combine
from consensa_engine.ensemble.local_search import largest_part, pairs_cut
from consensa_engine.ensemble.mcla import cluster_groups
from consensa_engine.ensemble.members import Members
from consensa_engine.errors import DataError
from consensa_engine.runtime import threads
from testbed.ensembles import METHODS, noisy_members

seeds = st.integers(0, 2**32)


def ragged(seed, missing=0.2, most=6):
    """Members with unequal k, gaps in their numbers and missing labels. Each labels the first item."""
    rng = np.random.default_rng(seed)
    n, r = rng.integers(2, 60), rng.integers(1, 7)
    labels = 3 * rng.integers(0, rng.integers(1, most + 1, (r, 1)), (r, n))
    labels[:, 1:][rng.random((r, n - 1)) < missing] = -1
    return labels


def indicator(labels):
    return (labels[:, None] == np.unique(labels[labels >= 0])).astype(float)


def dense_cvaa(labels, reference, update):
    start = indicator(labels[reference])
    total = np.zeros_like(start)
    for member in labels:
        u, mean = indicator(member), total / np.maximum(total.sum(axis=1, keepdims=True), 1)
        w = u.T @ (mean if update and total.any() else start)
        total += u @ (w / np.maximum(w.sum(axis=1, keepdims=True), 1e-300))
    return total / np.maximum(total.sum(axis=1, keepdims=True), 1e-300)


@pytest.mark.parametrize(
    ("update", "first_column"),
    [(False, [1, 1, 5 / 6, 1 / 6, 0, 0]), (True, [35 / 36, 35 / 36, 29 / 36, 5 / 24, 1 / 24, 0])],
)
def test_cvaa_gives_the_votes_worked_by_hand(update, first_column):
    members = Members.of(np.array([[0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 2, 2], [0, 0, 0, 1, 1, 2]]))
    found = combine(members, "cvaa", 2, reference=0, update=update)
    assert found.labels.tolist() == [0, 0, 0, 1, 1, 1]
    assert np.where(found.labels == 0, found.confidence, 1 - found.confidence) == pytest.approx(first_column)


@given(seeds, st.booleans(), st.sampled_from([0, 0.3]), st.sampled_from([4, 200]))
def test_cvaa_equals_the_dense_algorithm(seed, update, missing, most):
    labels = ragged(seed, missing, most)
    reference = seed % len(labels)
    votes = dense_cvaa(labels, reference, update)
    found = combine(Members.of(labels), "cvaa", 200, reference=reference, update=update)
    assert found.confidence == pytest.approx(votes.max(axis=1))
    assert ((found.labels < 0) == (votes.sum(axis=1) == 0)).all()
    clear = (votes > votes.max(axis=1, keepdims=True) - 1e-9).sum(axis=1) == 1
    clear &= found.labels >= 0
    assert adjusted_rand_score(votes.argmax(axis=1)[clear], found.labels[clear]) == 1


def test_cvaa_merges_a_reference_that_is_finer_than_k():
    truth = np.arange(60) // 20
    found = combine(Members.of(np.array([np.arange(60) // 10, truth, truth])), "cvaa", 3, reference=0)
    assert found.labels.tolist() == truth.tolist()


@given(seeds)
def test_anmi_is_the_weighted_mean_of_scikit_learns_nmi(seed):
    labels = ragged(seed)
    members = Members.of(labels)

    def expected(own):
        shared = [(own >= 0) & (row >= 0) for row in labels]
        each = [
            normalized_mutual_info_score(own[both], row[both], average_method="geometric")
            for row, both in zip(labels, shared, strict=True)
        ]
        return np.average(each, weights=(labels >= 0).sum(axis=1))

    consensus = np.random.default_rng(seed + 1).integers(0, 3, labels.shape[1])
    assert anmi(members, consensus) == pytest.approx(expected(consensus), abs=1e-9)
    assert member_anmi(members) == pytest.approx([expected(row) for row in labels], abs=1e-9)


@given(seeds)
def test_the_cuts_and_the_support_equal_their_definitions(seed):
    labels = ragged(seed)
    members, parts = Members.of(labels), np.random.default_rng(seed + 1).integers(0, 3, labels.shape[1])
    h, together = np.hstack([indicator(row) for row in labels]), parts[:, None] == parts
    assert pairs_cut(members, parts) == (h @ h.T)[~together].sum() / 2
    assert hgpa.edges_cut(members, parts) == sum(len(set(parts[edge > 0])) > 1 for edge in h.T)
    shares = h * (together @ h) / h.sum(axis=0)
    assert support(members, parts) == pytest.approx(shares.sum(axis=1) / np.maximum(h.sum(axis=1), 1))


@given(seeds)
def test_mcla_averages_the_indicators_of_each_group(seed):
    labels = ragged(seed, missing=0)
    members, k = Members.of(labels), min(3, labels.shape[1])
    h, groups = np.hstack([indicator(row) for row in labels]), indicator(cluster_groups(members, k, 0))
    association = h @ groups / groups.sum(axis=0)
    assert combine(members, "mcla", k).confidence == pytest.approx(association.max(axis=1) / association.sum(axis=1))


@pytest.mark.parametrize("most_copies", [1, 9])
def test_eac_is_average_linkage_on_the_share_of_the_members_that_label_both(most_copies):
    labels, _ = noisy_members([30, 20, 10], 200, noise=0.5, missing=0.3)
    labels = np.repeat(labels, np.random.default_rng(0).integers(1, most_copies + 1, 60), axis=1)
    both = (labels[:, :, None] >= 0) & (labels[:, None] >= 0)
    joined = both & (labels[:, :, None] == labels[:, None])
    tree = linkage(squareform(1 - joined.sum(axis=0) / both.sum(axis=0)), "average")
    for k in (2, 3, 7, 20):
        assert adjusted_rand_score(fcluster(tree, k, "maxclust"), combine(Members.of(labels), "eac", k).labels) == 1


@pytest.mark.parametrize(("method", "cut"), [("cspa", pairs_cut), ("hgpa", hgpa.edges_cut)])
@pytest.mark.parametrize("seed", range(5))
def test_the_balanced_methods_find_the_least_cut_of_a_small_ensemble(method, cut, seed):
    members = Members.of(noisy_members([3, 3, 3, 3], 4, noise=0.3, seed=seed)[0])
    least = min(cut(members, np.isin(np.arange(12), half).astype(int)) for half in combinations(range(11), 6))
    assert cut(members, combine(members, method, 2).labels) == least


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("sizes", [[30] * 3, [3] * 450])
def test_members_that_agree_are_given_back(method, sizes):
    labels, truth = noisy_members(sizes, 5, noise=0)
    found = combine(Members.of(labels), method, len(sizes))
    assert adjusted_rand_score(truth, found.labels) == 1
    assert found.anmi == pytest.approx(1)
    assert found.confidence == pytest.approx(1)


@pytest.mark.parametrize(
    ("method", "sizes"),
    [*((m, [300, 100, 50, 20]) for m in ("cvaa", "mcla", "hbgf", "eac")), ("cspa", [120] * 4)],
)
def test_a_consensus_is_far_better_than_its_noisy_members(method, sizes):
    labels, truth = noisy_members(sizes, 20, noise=0.15, missing=0.1)
    assert adjusted_rand_score(truth, combine(Members.of(labels), method, 4).labels) > 0.9


@given(seeds, st.sampled_from(METHODS), st.integers(2, 60))
def test_any_ensemble_gives_a_valid_partition(seed, method, k):
    labels = ragged(seed)
    found, labelled = combine(Members.of(labels), method, k, seed), (labels >= 0).any(axis=0)
    sizes, k = np.bincount(found.labels[found.labels >= 0]), min(k, labelled.sum())
    assert (found.labels[~labelled] == -1).all()
    assert method == "cvaa" or (found.labels[labelled] >= 0).all()
    assert sizes.min() > 0
    assert len(sizes) == k if method in ("cspa", "eac") else len(sizes) <= k
    assert method not in ("cspa", "hgpa") or sizes.max() <= largest_part(labelled.sum(), k)
    assert ((found.confidence >= 0) & (found.confidence <= 1)).all()
    assert 0 <= found.anmi <= 1


@pytest.mark.parametrize("k", [40, 200])
def test_a_seed_gives_one_result_on_any_number_of_threads_and_after_any_other_call(k):
    members, before, runs = Members.of(noisy_members([8] * 150, 6, noise=0.1)[0]), threads.thread_count(), []
    try:
        for count, order in ((1, METHODS), (4, METHODS[::-1])):
            threads.use_threads(count)
            found = threads.parallel_map(lambda method: combine(members, method, k, 7).labels.tolist(), order)
            runs.append(dict(zip(order, found, strict=True)))
            other = combine(members, "hgpa", k, 8).labels.tolist()
    finally:
        threads.use_threads(before)
    assert runs[0] == runs[1]
    assert other != runs[0]["hgpa"]


def test_hgpa_says_what_it_lacks_where_its_partitioner_is_not_installed(monkeypatch):
    monkeypatch.setitem(sys.modules, "mtkahypar", None)
    monkeypatch.setattr(hgpa, "_library", hgpa._library.__wrapped__)
    with pytest.raises(DataError, match="mtkahypar") as raised:
        combine(Members.of(noisy_members([5, 5], 3)[0]), "hgpa", 2)
    assert raised.value.code == "method_unavailable"


def test_hgpa_takes_large_clusters_that_nearly_coincide():
    """The default members of a table of 10,000 items, on which Mt-KaHyPar 1.7 crashes if it finds its own start."""
    patterns_and_copies = """
        000000 1664  003000 1    010000 1    011111 418  011112 290  011121 380  011122 515  011131 463
        011132 385   011331 1    021111 378  021112 340  021121 388  021122 593  021131 404  021132 437
        021141 1     021331 1    031113 1    031132 1    031141 1    031241 1    032243 780  032244 894
        034444 1     042243 883  042244 774  100000 1    221122 1    311121 1    411332 1
    """
    words = patterns_and_copies.split()
    labels = np.repeat(np.array([*map(list, words[::2])], int).T, np.array(words[1::2], int), axis=1)
    assert np.bincount(combine(Members.of(labels), "hgpa", 5).labels).max() <= largest_part(10_000, 5)
