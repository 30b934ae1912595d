"""`preprocess.batch`."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import consensa
from consensa import Assign, Characterize, Cluster, Consensus, InvalidInput
from testbed.studies import batched, frame_of
from tests.support.pages import open_report
from tests.support.study import ORACLE

BATCH = {"batch": "batch"}
TRUTH = np.arange(90) % 3
STUDY = batched([42, 30, 18], TRUTH)
TRAINING, NEW = STUDY[np.arange(90) % 5 > 0], STUDY[::5]


@pytest.fixture(scope="module")
def corrected():
    return consensa.run(Consensus(dataset=TRAINING, preprocess=BATCH))


def test_the_clusters_follow_the_groups_where_they_followed_the_batches(corrected):
    assert adjusted_rand_score(TRAINING.batch, consensa.run(Consensus(dataset=TRAINING)).clusters) > 0.3
    assert adjusted_rand_score(TRUTH[np.arange(90) % 5 > 0], corrected.clusters) == 1
    record = corrected.preprocessing.batch
    assert record.sizes == TRAINING.batch.value_counts().to_dict()
    assert record.variance_after < 0.01 < 0.3 < record.variance_before


def test_the_values_clustered_are_those_of_sva(tmp_path):
    sva = ORACLE["combat"]
    table = frame_of(np.array(sva["values"]))
    annotations = pd.DataFrame({"site": sva["batch"]}, table.index)[::-1]
    steps = {"auto": False, "batch": "site"}
    result = consensa.run(Cluster(dataset=table, annotations=annotations, k=2, preprocess=steps))
    gct = pd.read_csv(io.BytesIO(result.file("clustered.gct")), sep="\t", skiprows=[0, 1, 3], index_col=0)
    np.testing.assert_allclose(gct[table.index].T, sva["corrected"], atol=1e-4)


@pytest.mark.parametrize("sizes", [(20, 20, 20), (50, 10, 4, 2)], ids=["balanced", "unbalanced"])
def test_corrected_noise_has_no_clusters(sizes):
    tables = [batched(sizes, seed=seed, as_counts=seed % 2 == 1) for seed in range(6)]
    assert sum(consensa.run(Consensus(dataset=table, preprocess=BATCH)).k > 1 for table in tables) <= 1


def test_a_class_that_follows_the_batches_is_warned_of():
    known = pd.DataFrame({"tissue": np.where(STUDY.batch == "run 1", "liver", "lung"), "group": TRUTH}, STUDY.index)
    result = consensa.run(Cluster(dataset=STUDY, annotations=known, k=3, preprocess=BATCH))
    assert list(result.preprocessing.batch.confounded) == ["tissue"]
    assert any("confounded with 'tissue'" in warning for warning in result.warnings)


def test_markers_come_from_the_corrected_values(corrected):
    result = consensa.run(Characterize(job=corrected))
    marker = result.markers[0]
    members = np.array(corrected.clusters) == marker.cluster
    within = TRAINING[marker.feature].groupby(members).std().max()
    assert marker.effect_size > 1.2 * (marker.mean - marker.mean_others) / within
    assert result.batch_effects == []


def test_new_items_take_their_batchs_frozen_correction(corrected):
    placed = consensa.run(Assign(model=corrected, dataset=NEW))
    assert adjusted_rand_score(TRUTH[::5], placed.clusters) == 1
    assert "correction" not in " ".join(placed.warnings)
    joined = consensa.run(Assign(model=corrected, dataset=NEW.drop(columns="batch")[:1], annotations=STUDY[["batch"]]))
    assert joined.distance == placed.distance[:1]
    unknown = consensa.run(Assign(model=corrected, dataset=NEW.assign(batch="run 9")))
    assert any("no batch 'run 9'" in warning for warning in unknown.warnings)
    assert np.mean(unknown.distance) > 1.1 * np.mean(placed.distance)
    assert consensa.run(Assign(model=corrected, dataset=TRAINING.drop(columns="batch"))).clusters == corrected.clusters


def test_the_report_shows_before_and_after(corrected, browser, tmp_path):
    corrected.save(tmp_path)
    text = open_report(browser, tmp_path / "report.html").inner_text("body")
    assert all(words in text for words in ("before the correction", "after the correction", "parametric ComBat"))


def test_stem_cells_follow_their_types_and_not_their_studies(shared_data):
    table, labels = (shared_data / f"benchmark/bulk/stemcells_mint.{end}" for end in ("csv.gz", "labels.csv"))
    result = consensa.run(Consensus(dataset=table, annotations=labels, preprocess={"batch": "study"}))
    ari = {entry.annotation: entry.ari for entry in result.agreement}
    assert ari["study"] < 0.1 < 0.4 < ari["class"]


@pytest.mark.parametrize(
    ("batch", "fields", "code", "message"),
    [
        (["alone", *STUDY.batch[1:]], {}, "batch_of_one", "batch 'alone' has only one item \\('s0'\\)"),
        ([None, *STUDY.batch[1:]], {}, "missing_batch", "no batch for 1 item: 's0'"),
        (STUDY.batch, {"preprocess": {"batch": "lab"}}, "unknown_column", "names 'lab'.*are 'batch'"),
        (STUDY.batch, {"metric": "hamming"}, "invalid_parameter", "hamming cannot take"),
        (STUDY.batch, {"dataset": "drugs"}, "invalid_parameter", "not for molecules"),
    ],
)
def test_batches_that_cannot_be_corrected_are_refused_by_name(batch, fields, code, message):
    with pytest.raises(InvalidInput, match=message) as refusal:
        consensa.run(Cluster(**{"dataset": STUDY.assign(batch=batch), "k": 2, "preprocess": BATCH} | fields))
    assert refusal.value.code == code


@pytest.mark.parametrize("subset", [{}, {"where": ["study!=3"]}], ids=["all", "subset"])
def test_batches_numbered_among_the_features_serve_as_any_others(subset):
    table = STUDY.drop(columns="batch").assign(study=STUDY.batch.str[-1].astype(int))
    outcomes = []
    for dataset in (consensa.read(table), consensa.read(table, annotation_columns=["study"])):
        job = consensa.run(Cluster(dataset=dataset, k=3, preprocess={"batch": "study"}, **subset))
        placed = consensa.run(Assign(model=job, dataset=dataset, standardize=True))
        markers = [consensa.run(Characterize(job=each, permutations=100)).markers for each in (job, placed)]
        outcomes.append([job.preprocessing, job.file("clustered.gct"), placed.distance, placed.warnings, markers])
    assert "study" not in consensa.read(table).annotations
    assert outcomes[0] == outcomes[1]
