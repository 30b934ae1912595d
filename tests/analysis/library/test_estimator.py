"""`ConsensusClustering` as scikit-learn's users and tools meet it."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import consensa
from consensa import Consensus, ConsensusClustering, InvalidInput
from consensa.spec_fields import dataset_types
from testbed.data import planted

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

VALUES, PLANTED = planted((40, 30, 20), 12, separation=6)


def test_it_passes_scikit_learns_own_checks():
    """scikit-learn itself skips the array API's check, unless SciPy was started in that mode."""
    outcomes = check_estimator(ConsensusClustering(), on_skip=None)
    assert len(outcomes) > 40
    assert {outcome["check_name"] for outcome in outcomes if outcome["status"] != "passed"} <= {"check_array_api_input"}


def test_it_has_every_parameter_of_the_spec_that_applies_to_an_array():
    for_molecules = {"fingerprint", "fingerprint_bits", "activity", "hit"}
    for_other_inputs = {"view_preprocess", "view_weights", "categorical_columns", "ordered_columns"}
    for_other_inputs |= {"within", "within_clusters", "where", "features"}  # An array's subset is taken by indexing.
    fields = {name for name, field in Consensus.model_fields.items() if not dataset_types(field)}
    parameters = ConsensusClustering().get_params()
    assert set(parameters) - {"random_state", "verbose"} == fields - for_molecules - for_other_inputs - {"kind", "seed"}
    assert not any(parameters.values())


def test_it_gives_the_clusters_of_the_kind_numbered_from_0():
    model = ConsensusClustering(range(2, 6), algorithm="kmeans", resamples=40, random_state=3)
    labels = model.fit_predict(VALUES)
    result = consensa.run(Consensus(dataset=VALUES, k=range(2, 6), algorithm="kmeans", resamples=40, seed=3))
    assert (labels + 1).tolist() == result.clusters
    assert model.result_.by_k == result.by_k
    assert (model.n_clusters_, adjusted_rand_score(labels, PLANTED)) == (3, 1)


def test_it_splits_clusters_again_and_predicts_the_leaves():
    values = np.r_[VALUES, VALUES[::-1] + 1000]
    model = ConsensusClustering(k=2, recursive=True).fit(values)
    assert adjusted_rand_score(model.labels_, np.r_[PLANTED, 3 + PLANTED[::-1]]) == 1
    assert np.array_equal(model.predict(values), model.labels_)


def test_a_pickled_pipeline_places_new_items_and_keeps_its_tables():
    pipeline = make_pipeline(StandardScaler(), ConsensusClustering(resamples=50)).fit(VALUES[:70])
    restored = pickle.loads(pickle.dumps(pipeline))
    every = np.r_[restored[-1].labels_, restored.predict(VALUES[70:])]
    assert adjusted_rand_score(every, PLANTED) == 1
    assert len(restored[-1].result_.table("consensus_k3")) == 70


def test_every_row_is_an_item_and_every_column_a_feature_whatever_their_names():
    frame = pd.DataFrame(VALUES[:, :3], index=["Total", *["twin"] * 89], columns=["id", "class", "mean"])
    model = ConsensusClustering(resamples=20).fit(frame)
    assert (len(model.labels_), model.result_.preprocessing.n_features) == (90, 3)


def test_noise_is_one_cluster():
    noise = np.random.default_rng(1).normal(size=(80, 6))
    model = ConsensusClustering(resamples=100).fit(noise)
    assert (model.n_clusters_, set(model.labels_), set(model.predict(noise[:5]))) == (1, {0}, {0})


def test_an_item_that_cannot_be_measured_is_minus_1_with_a_warning():
    model = ConsensusClustering(resamples=20).fit(VALUES)
    with pytest.warns(UserWarning, match="missing"):
        assert model.predict([VALUES[0], [np.nan] * 12]).tolist() == [model.labels_[0], -1]


@pytest.mark.parametrize(("parameters", "code"), [({"k": 500}, "k_too_large"), ({"metric": "x"}, "invalid_parameter")])
def test_a_refusal_has_its_code_and_is_a_value_error(parameters, code):
    with pytest.raises(InvalidInput) as refusal:
        ConsensusClustering(**parameters).fit(VALUES)
    assert refusal.value.code == code
    assert isinstance(refusal.value, ValueError)
