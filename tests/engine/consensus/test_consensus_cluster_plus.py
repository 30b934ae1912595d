"""Given ConsensusClusterPlus's subsamples, we give its answers. tests/oracles has the script that asked it."""

import json
from dataclasses import dataclass

import numpy as np
import pytest
from scipy.spatial.distance import cdist, squareform

from consensa_engine.cluster.method import Method, by_appearance
from consensa_engine.consensus.resample import Resampling, resample
from consensa_engine.consensus.summary import summarise
from consensa_engine.space import Space
from testbed.data import ROOT

ORACLE = json.loads((ROOT / "tests/oracles/consensus_cluster_plus.json").read_text())
SUBSAMPLES = np.array(ORACLE["subsamples"])
OUR_NAMES = {"hc": "hierarchical", "ward.D2": "ward", "mcquitty": "weighted", "maximum": "chebyshev"}


@dataclass(frozen=True)
class TheirSubsamples(Resampling):
    def members(self, population, resamples):
        return SUBSAMPLES[resamples]


@pytest.mark.parametrize("run", ORACLE["runs"], ids=lambda run: f"{run['algorithm']}-{run['linkage']}-{run['metric']}")
def test_matrices_labels_and_scores_equal_consensus_cluster_plus(run):
    algorithm, linkage, metric = (OUR_NAMES.get(run[name], run[name]) for name in ("algorithm", "linkage", "metric"))
    space, ks = Space(np.array(ORACLE["points"]), metric), [entry["k"] for entry in run["by_k"]]
    plan = TheirSubsamples(SUBSAMPLES.shape[1])
    each = summarise(space, resample(space, Method(algorithm, linkage), ks, plan, range(len(SUBSAMPLES))), ks)
    drawn = np.eye(len(space))[SUBSAMPLES].sum(axis=1)
    together = squareform(drawn.T @ drawn, checks=False)
    for found, expected in zip(each, run["by_k"], strict=True):
        np.testing.assert_array_equal(
            found.votes.consensus(), squareform(expected["joined"] / together) + np.eye(len(space))
        )
        np.testing.assert_array_equal(by_appearance(found.labels) + 1, expected["labels"])
        theirs = np.array(expected["cluster_consensus"], float)[by_appearance(found.labels)]
        np.testing.assert_allclose(found.cluster_consensus[found.labels], theirs, atol=1e-6)
        np.testing.assert_allclose(found.item_consensus, np.array(expected["item_consensus"], float), atol=1e-6)


def test_pam_reaches_the_cost_of_rs():
    points = np.array(ORACLE["pam"]["points"])
    distances, cuts = (
        cdist(points, points, "cityblock"),
        Method("pam").partition(Space(points, "manhattan"), range(2, 13)),
    )
    costs = [sum(distances[np.ix_(cut == c, cut == c)].sum(axis=0).min() for c in set(cut)) for cut in cuts]
    assert np.all(np.array(costs) <= np.array(ORACLE["pam"]["costs"]) + 1e-6)
