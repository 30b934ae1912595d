import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy

from consensa_engine.cluster.agglomerate import LINKAGES, agglomerate, scratch_rows
from consensa_engine.cluster.hierarchical import build_tree, cut_tree, tree_of
from consensa_engine.cluster.method import Method, by_appearance
from consensa_engine.space import Space


@pytest.mark.parametrize("linkage", LINKAGES)
@given(seed=st.integers(0, 999), n=st.integers(2, 200), features=st.sampled_from([1, 3, 40]))
def test_trees_agree_with_scipy(linkage, seed, n, features):
    points = np.random.default_rng(seed).normal(size=(n, features))
    tree = build_tree(Space(points, "euclidean").distances, linkage)
    assert hierarchy.is_valid_linkage(tree)
    # Cophenetic distances fix a tree whole, yet let two merges at one height come in either order.
    np.testing.assert_allclose(hierarchy.cophenet(tree), hierarchy.cophenet(hierarchy.linkage(points, linkage)), 1e-5)


@pytest.mark.parametrize("linkage", LINKAGES)
def test_a_subsample_gets_the_cuts_of_its_own_tree(linkage):
    rng = np.random.default_rng(1)
    points, ks = rng.normal(size=(150, 5)), [2, 3, 9, 90]
    members = np.sort([rng.choice(150, 90, replace=False) for _ in range(5)])
    found = Method(linkage=linkage).on(Space(points, "euclidean"))(members, np.array(ks), np.zeros(5, np.uint64))
    for drawn, cuts in zip(members, found, strict=True):
        tree = hierarchy.linkage(points[drawn], linkage)
        tree[:, 2] = np.arange(len(tree))
        for k, labels in zip(ks, cuts, strict=True):
            np.testing.assert_array_equal(by_appearance(labels), by_appearance(hierarchy.fcluster(tree, k, "maxclust")))


@pytest.mark.parametrize("linkage", LINKAGES)
@given(seed=st.integers(0, 999), n=st.integers(2, 90), levels=st.integers(1, 3))
def test_heavy_ties_still_give_a_valid_tree_and_exactly_k_nested_clusters(linkage, seed, n, levels):
    points = np.random.default_rng(seed).integers(0, levels, (n, 3)) * 1.0
    tree = build_tree(Space(points, "manhattan").distances, linkage)
    assert hierarchy.is_valid_linkage(tree)
    assert tree[-1, 3] == n
    cuts = cut_tree(tree, range(1, n + 1))
    for k in range(1, n):
        assert len(np.unique(cuts[k])) == k + 1
        assert set(cuts[k][cuts[k] != cuts[k - 1]]) == {k}


def test_a_weighted_item_counts_as_its_copies():
    rng = np.random.default_rng(2)
    points, weights = rng.normal(size=(60, 4)), rng.integers(1, 9, 60)
    tree = build_tree(Space(points, "euclidean").distances, "average", weights)
    np.testing.assert_allclose(tree[:, 2], hierarchy.average(np.repeat(points, weights, axis=0))[-59:, 2], 1e-5)


@pytest.mark.parametrize("features", [1, 3, 6])
def test_ward_on_a_tall_narrow_table_needs_no_matrix_and_agrees_with_scipy(features):
    points, ks = np.random.default_rng(features).exponential(size=(2100, features)) + 1e5, [2, 7, 150]
    space = Space(points, "euclidean")
    for k, labels in zip(ks, Method().partition(space, ks), strict=True):
        np.testing.assert_array_equal(labels, by_appearance(hierarchy.fcluster(hierarchy.ward(points), k, "maxclust")))
    np.testing.assert_allclose(tree_of(space, "ward")[:, 2], hierarchy.ward(points)[:, 2], 1e-5)
    assert space._distances is None


def test_ward_on_a_tall_tied_table_keeps_equal_items_together():
    points = np.random.default_rng(0).integers(0, 4, (2500, 3)) / 10
    labels = Method().partition(Space(points, "euclidean"), [64])[0]
    np.testing.assert_array_equal(labels, by_appearance(np.unique(points, axis=0, return_inverse=True)[1]))


@pytest.mark.parametrize("linkage", ["ward", "average", "weighted"])
def test_replaying_merges_among_many_items_gives_the_tree_that_pulling_does(linkage):
    """The same 900 items, alone and as a subsample of a matrix large enough to be replayed. Rounding makes ties."""
    rng = np.random.default_rng(0)
    matrix = Space(rng.normal(size=(5000, 8)).round(), "euclidean").distances.matrix
    some, code = np.sort(rng.choice(5000, 900, replace=False)), LINKAGES.index(linkage)
    trees = []
    for distances, members in ((matrix, some), (matrix[np.ix_(some, some)], np.arange(900))):
        children, heights = np.empty((1, 899, 2), np.int64), np.empty((1, 899), np.float32)
        agglomerate(distances, members[np.newaxis], code, scratch_rows(len(distances), 900), children, heights, None)
        trees.append((children.tolist(), heights.tolist()))
    assert trees[0] == trees[1]
