"""Against the stored answers of clusGap, pvclust and survival. Random methods agree within their sampling error."""

import json
import os

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from consensa_engine.cluster.hierarchical import build_tree
from consensa_engine.cluster.method import Method
from consensa_engine.runtime import draws
from consensa_engine.runtime.threads import use_threads
from consensa_engine.space import Space
from consensa_engine.statistics.survival import kaplan_meier, log_rank
from consensa_engine.validity.gap import gap_statistic
from consensa_engine.validity.support import branch_support, fit_support
from testbed.data import ROOT, planted

R = json.loads((ROOT / "tests/oracles/validity.json").read_text())


@pytest.mark.parametrize("case", R["gap"], ids=lambda case: case["metric"])
def test_the_gap_is_clusgaps(case):
    space, method, ks = Space(np.array(case["points"]), case["metric"]), Method(linkage=case["linkage"]), [2, 3, 4, 5]
    gap = gap_statistic(space, method, ks, method.partition(space, ks), 2000)
    assert (np.abs(gap.values - case["gap"]) < 4 * np.array(case["se"]) * np.sqrt(1 / 2000 + 1 / 4000)).all()
    assert gap.errors == pytest.approx(case["se"], rel=4 * np.sqrt(1 / 4000 + 1 / 8000))
    assert gap.one_standard_error == case["one_standard_error"]


@pytest.mark.parametrize("case", R["support"], ids=lambda case: case["metric"])
def test_pvclusts_counts_give_its_fit(case):
    found = fit_support(np.array(case["counts"]), np.full(10, 10_000), np.array(case["scales"]))
    assert found.au == pytest.approx(case["au"], abs=1e-8)
    assert found.bp == pytest.approx(case["bp"], abs=1e-8)


@pytest.mark.parametrize("case", R["support"], ids=lambda case: case["metric"])
def test_branch_support_is_pvclusts(case):
    space = Space(np.array(case["points"]), case["metric"])
    tree = build_tree(space.distances, "average")
    found = branch_support(space, tree, "average", 5000)
    assert tree[:, 2] == pytest.approx(case["heights"], rel=1e-6)
    assert (np.abs(found.au - case["au"]) <= 4 * np.array(case["au_se"]) * np.sqrt(1 + 2) + 1e-9).all()
    assert found.bp == pytest.approx(case["bp"], abs=4 * np.sqrt(0.25 / 5000))


@pytest.mark.parametrize(
    ("metric", "scipys", "linkage"),
    [
        ("euclidean", "euclidean", "ward"),
        ("cosine", "cosine", "complete"),
        ("pearson", "correlation", "single"),
        ("manhattan", "cityblock", "centroid"),
    ],
)
def test_support_counts_the_branches_of_scipys_trees_of_the_same_draws(metric, scipys, linkage):
    points = planted([6, 5, 4], 40, separation=0.8)[0] + 3

    def branches(tree):
        return [frozenset(node.pre_order()) for node in hierarchy.to_tree(tree, rd=True)[1][15:]]

    space, sizes, counts = Space(points, metric), np.arange(20, 57, 4), np.zeros((14, 10), int)
    tree = build_tree(space.distances, linkage)
    for stream in draws.streams(0, "support", range(30)).tolist():
        drawn = np.random.default_rng(stream).integers(40, size=56)
        for scale, size in enumerate(sizes):
            found = branches(hierarchy.linkage(pdist(points[:, drawn[:size]], scipys), linkage))
            counts[:, scale] += [branch in found for branch in branches(tree)]
    expected = fit_support(counts, np.full(10, 30), sizes / 40)
    assert branch_support(space, tree, linkage, 30).au == pytest.approx(expected.au)


@pytest.mark.parametrize("case", R["survival"], ids=["ties", "a group never at risk"])
def test_curves_and_log_rank_are_survivals(case):
    groups, times, events = np.array(case["group"]), np.array(case["time"], float), np.array(case["event"], bool)
    test, expected = log_rank(groups, times, events)
    curves = [kaplan_meier(times[groups == group], events[groups == group]) for group in range(3)]
    assert (test.statistic, test.p_value) == pytest.approx((case["statistic"], case["p_value"]))
    assert expected == pytest.approx(case["expected"])
    assert np.concatenate([curve.survival for curve in curves]) == pytest.approx(case["survival"])
    assert np.concatenate([curve.at_risk for curve in curves]).tolist() == case["at_risk"]
    assert [curve.median for curve in curves] == pytest.approx(np.array(case["medians"], float), nan_ok=True)


def test_no_random_answer_depends_on_the_threads():
    space = Space(planted([15, 15], 20, separation=0.7)[0], "euclidean")
    tree, method, answers = build_tree(space.distances, "ward"), Method("spectral"), []
    try:
        for threads in (1, 3):
            use_threads(threads)
            gap = gap_statistic(space, method, [2, 3], method.partition(space, [2, 3]), 12)
            answers.append([*gap.values, *branch_support(space, tree, "ward", 50).au])
    finally:
        use_threads(os.cpu_count())
    assert answers[0] == answers[1]
