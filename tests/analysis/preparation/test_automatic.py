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


def default(values):
    return consensa.run(Consensus(dataset=consensa.read(values, items="rows")))


@pytest.mark.parametrize(("features", "level", "factor"), [(500, 4, 10), (500, -4, 10), (60, 7, 1.8)])
def test_two_depths_alone_are_no_clusters(features, level, factor):
    def counts(rng):
        return rng.poisson(2 ** rng.normal(level, 2, features) * np.repeat([1, factor], 30)[:, np.newaxis])

    assert sum(default(counts(np.random.default_rng(seed))).k > 1 for seed in range(10)) <= 1


def test_a_few_whole_scores_that_differ_in_level_are_not_taken_for_counts():
    values = np.random.default_rng(0).normal(np.repeat([25, 70], 40)[:, np.newaxis], 8, (80, 12)).round()
    assert default(values).sizes == [40, 40]


def test_doses_along_one_axis_stay_apart():
    rng, doses = np.random.default_rng(0), np.arange(80) % 4
    values = rng.normal(6, 2, 500) + np.outer(doses, rng.normal(size=500)) + rng.normal(0, 0.4, (80, 500))
    assert adjusted_rand_score(doses, default(values).clusters) == 1


def test_triplicates_of_many_conditions_are_clusters():
    rng, conditions = np.random.default_rng(0), np.arange(42) // 3
    values = rng.normal(6, 2, 500) + rng.normal(size=(14, 500))[conditions] + rng.normal(0, 0.3, (42, 500))
    assert adjusted_rand_score(conditions, default(values).clusters) == 1


def test_genes_cluster_by_pattern_and_not_by_level():
    rng, patterns = np.random.default_rng(0), np.arange(150) % 3
    means = 2 ** (rng.normal(9, 2, (150, 1)) + 2 * rng.normal(size=(3, 12))[patterns])
    genes = pd.DataFrame(rng.poisson(means * rng.gamma(20, 0.05, means.shape)), [f"ENSG{n:011}" for n in range(150)])
    assert adjusted_rand_score(patterns, default(genes.add_prefix("s")).clusters) == 1


def test_a_new_item_beside_an_outlier_is_an_outlier():
    values = families.clusters(np.random.default_rng(0), LABELS, 8, 12)
    values[0] += 200
    assert consensa.run(Assign(model=default(values), dataset=values[:3] + 0.01)).outlier == [True, False, False]
