"""Automatic preparation as a user meets it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import consensa
from consensa import Assign, Cluster, Consensus, Ensemble, InvalidInput
from testbed import families

LABELS = np.arange(90) % 3


@pytest.fixture(scope="module")
def counts():
    values = families.counted_clusters(np.random.default_rng(0), LABELS, 1500)
    return pd.DataFrame(values, [f"s{n}" for n in range(90)], [f"ENSG{n:011}" for n in range(1500)])


def test_the_summary_says_what_was_done_and_the_result_lists_the_features(counts):
    result = consensa.run(Consensus(dataset=counts))
    assert result.summary[-1].startswith(
        "Took the values for counts; corrected for depth by the median of ratios, took"
    )
    assert (result.preprocessing.recognised, result.preprocessing.n_features) == ("counts", 20)
    assert len(set(result.preprocessing.features) & set(counts.columns)) == 1000
    assert adjusted_rand_score(LABELS, result.clusters) == 1


@pytest.mark.parametrize(
    "spec", [Cluster, Ensemble, lambda **fields: Consensus(**fields, linkage="ward", resamples=50)]
)
def test_other_jobs_get_depth_and_logarithm_alone(counts, spec):
    result = consensa.run(spec(dataset=counts, k=3))
    assert [step.split()[0] for step in result.preprocessing.steps] == ["Corrected", "Took"]
    assert adjusted_rand_score(LABELS, result.clusters) == 1
    raw = consensa.run(spec(dataset=counts, k=3, preprocess={"auto": False}))
    assert raw.preprocessing.steps == []


def test_clusters_that_follow_depth_get_a_warning(counts):
    uneven = (counts.T / counts.sum(axis=1) * np.where(np.arange(90) < 45, 1e5, 1e6)).T.round()
    raw, corrected = (
        consensa.run(Cluster(dataset=uneven, k=k, preprocess={"auto": auto})) for k, auto in [(4, False), (3, True)]
    )
    assert any("follow depth" in warning for warning in raw.warnings)
    assert not any("follow depth" in warning for warning in corrected.warnings)


def test_assign_freezes_every_step(counts):
    model = consensa.run(Consensus(dataset=counts[:60]))
    together, deeper = (consensa.run(Assign(model=model, dataset=counts[60:] * depth)) for depth in (1, 5))
    alone = consensa.run(Assign(model=model, dataset=counts[60:61]))
    assert adjusted_rand_score(LABELS, model.clusters + together.clusters) == 1
    assert (alone.clusters[0], alone.confidence[0]) == (together.clusters[0], together.confidence[0])
    assert deeper.confidence == pytest.approx(together.confidence, abs=1e-5)


def test_the_parameters_of_a_result_repeat_it(counts):
    first = consensa.run(Consensus(dataset=counts))
    again = consensa.run(Consensus(**first.provenance.parameters | {"dataset": counts}))
    assert again.by_k == first.by_k


def test_genes_are_known_by_their_ids_and_keep_their_depth(counts):
    result = consensa.run(Cluster(dataset=consensa.read(counts.iloc[:, :200].T, items="rows"), k=3))
    assert "with genes as the items; took log2" in result.preprocessing.summary


def test_clusters_that_follow_missing_values_get_a_warning():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(60, 30)) + np.outer(np.arange(60) < 30, 4 * rng.normal(size=30))
    values[:30][rng.random((30, 30)) < 0.3] = np.nan
    assert any("share of missing values" in text for text in consensa.run(Cluster(dataset=values, k=2)).warnings)


def test_a_depth_correction_of_logarithms_is_refused():
    with pytest.raises(InvalidInput, match="For logarithms, choose median"):
        consensa.run(Cluster(dataset=np.random.default_rng(0).normal(size=(20, 5)), preprocess={"normalize": "tmm"}))
