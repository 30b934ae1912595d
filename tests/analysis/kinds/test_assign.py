"""`assign`, through the service."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.metrics import adjusted_rand_score

from consensa.errors import InvalidInput, JobFailed
from consensa.kinds import KINDS
from consensa.kinds.assign import Assign
from consensa.kinds.cluster import Cluster
from consensa.kinds.consensus import Consensus
from consensa.kinds.ensemble import Ensemble
from consensa.schemas.clustering import CLUSTERING_KINDS
from testbed.data import planted, sheet_of

POINTS, TRUTH = planted([60, 40, 40], 30, separation=2.5)
FRAME = pd.DataFrame(2 ** (POINTS + 10), [f"s{item}" for item in range(140)], [f"g{gene}" for gene in range(30)])
OLD, NEW = FRAME[:100], FRAME[100:]
STEPS = {"log2": True, "top_features": 20, "scale": "zscore", "pca": 5}


def assign(client, model, frame):
    return client.run(Assign(dataset=client.upload(frame, items="rows").id, model=model.provenance.job))


def answers(result):
    return list(zip(result.clusters, result.confidence, result.outlier, result.distance, strict=True))


@pytest.fixture(scope="module")
def model(local):
    return local.run(Consensus(dataset=local.upload(OLD).id, k=3, resamples=50, null_references=0, preprocess=STEPS))


@pytest.fixture(scope="module")
def plain(local):
    return local.run(Ensemble(dataset=local.upload(OLD).id, k=3, metric="pearson", preprocess={"log2": True}))


@pytest.mark.parametrize("kind", CLUSTERING_KINDS)
def test_every_kind_of_model_gives_its_own_items_their_clusters(local, kind):
    wine = local.sample("wine").id
    model = local.run(KINDS[kind](dataset=wine, k=[3] if kind in ("explore", "linkage_grid") else 3))
    result = local.run(Assign(dataset=wine, model=model.provenance.job))
    assert np.mean(np.equal(result.clusters, model.clusters)) >= 0.95
    assert not any(result.outlier)


def test_new_samples_join_their_planted_clusters_whatever_the_order_of_the_features(local, model, tmp_path):
    result = assign(local, model, NEW.iloc[:, ::-1].assign(novel=NEW.g0))
    sheet = sheet_of(local, result, "assignments.csv", tmp_path)
    assert list(sheet)[:4] == ["id", "cluster", "confidence", "outlier"]
    assert adjusted_rand_score(TRUTH, [*model.clusters, *sheet.cluster]) == 1
    assert (result.missing_features, result.extra_features) == ([], ["novel"])
    assert answers(result) == answers(assign(local, model, NEW))


def test_an_item_gets_the_same_answer_alone_as_in_a_batch(local, model):
    batch = NEW.copy()
    batch.iloc[0] *= 1e200
    batch.iloc[1, :5] = np.nan
    result = assign(local, model, batch)
    assert result.outlier[:3] == [True, False, False]
    for item in range(3):
        assert answers(assign(local, model, batch[item : item + 1])) == [answers(result)[item]]


def test_outliers_are_judged_before_the_projection(local):
    points, truth = planted([30, 30, 30], 2000, separation=0.5)
    old, new = points[:60], points[60:].copy()
    model = local.run(Cluster(dataset=local.upload(old).id, k=3, preprocess={"pca": 2}))
    axes, odd = (
        np.linalg.svd(old - old.mean(axis=0), full_matrices=False)[2],
        np.random.default_rng(1).normal(size=2000),
    )
    new[0] += 3 * (odd - odd @ axes.T @ axes)
    result = assign(local, model, new)
    assert adjusted_rand_score(truth[60:], result.clusters) == 1
    assert result.distance == pytest.approx(cdist(new, old).min(axis=1))
    assert result.outlier[0]
    assert sum(result.outlier) <= 3


def test_a_feature_that_passes_for_a_code_in_one_row_is_still_used(local, tmp_path):
    old, new = (frame.rename(columns={"g1": "site"}).copy() for frame in (OLD, NEW))
    new.iloc[0, 1] = 1000
    model = local.run(Cluster(dataset=local.upload(old).id, k=3))
    new[:1].to_csv(tmp_path / "one.csv")
    assert "site" in local.upload(tmp_path / "one.csv").annotations
    assert answers(assign(local, model, tmp_path / "one.csv")) == answers(assign(local, model, new))[:1]


def test_advice_on_clustering_the_new_items_is_not_passed_on(local, plain):
    batch = NEW.assign(g0=1024.5)
    batch.iloc[0, 1::2] *= 1000
    assert len(local.upload(batch).warnings) == 2
    assert assign(local, plain, batch).warnings == []


def test_unnamed_columns_must_be_as_many_as_the_models(local):
    model = local.run(Cluster(dataset=local.upload(POINTS).id, k=3))
    with pytest.raises(JobFailed, match="30 unnamed features"):
        assign(local, model, POINTS[:, 1:])


def test_a_model_of_one_cluster_still_flags_outliers(local):
    points = np.random.default_rng(0).normal(size=(80, 4))
    model = local.run(Consensus(dataset=local.upload(points).id, k=[2, 3], resamples=50))
    result = assign(local, model, np.array([[0.1] * 4, [9.5] * 4]))
    assert (model.k, result.clusters, result.outlier) == (1, [1, 1], [False, True])


def test_a_batch_in_other_units_is_warned_of(local):
    model = local.run(Cluster(dataset=local.upload(np.log2(OLD)).id, k=3))
    assert assign(local, model, np.log2(NEW)).warnings == []
    assert "Most of the samples (40) are outliers" in assign(local, model, NEW).warnings[0]


def test_missing_features_are_reported_and_filled_from_the_training_items(local, plain):
    result = assign(local, plain, NEW.drop(columns=["g3", "g7"]))
    filled = assign(local, plain, NEW.assign(**(2 ** np.log2(OLD[["g3", "g7"]]).median())))
    assert (result.missing_features, set(result.imputed)) == (["g3", "g7"], {2})
    assert any("'g3', 'g7'" in warning for warning in result.warnings)
    assert (result.clusters, result.confidence) == (filled.clusters, pytest.approx(filled.confidence))


def test_filled_values_make_no_outliers(local):
    frame = pd.DataFrame(planted([70, 70, 70], 10, separation=10)[0]).add_prefix("g")
    model = local.run(Cluster(dataset=local.upload(frame[:150]).id, k=3))
    new = frame[150:].drop(columns=["g0", "g4"])
    new.iloc[0] += 50
    result = assign(local, model, new)
    assert result.outlier[0]
    assert sum(result.outlier) <= 3


def test_an_item_that_cannot_be_measured_gets_no_cluster_and_the_others_do(local, plain, tmp_path):
    batch = NEW[:3].copy()
    batch.iloc[0], batch.iloc[1, 5:] = 2.0**12, np.nan
    result = assign(local, plain, batch)
    assert answers(result)[:2] == [(-1, 0, True, None)] * 2
    assert result.clusters[2] > 0
    assert local.download(result, "report.html", tmp_path).stat().st_size
    assert assign(local, plain, batch[:1]).clusters == [-1]


@pytest.mark.parametrize(("frame", "cause"), [(NEW.iloc[:, :10], "lacks 20 of"), (NEW.T, "other way round")])
def test_a_table_without_most_of_the_features_is_refused(local, plain, frame, cause):
    with pytest.raises((InvalidInput, JobFailed), match=cause):
        assign(local, plain, frame)


@pytest.mark.parametrize("type", ["distances", "partitions"])
def test_a_model_without_features_is_refused_at_submission(local, type):
    distances = pd.DataFrame(squareform(pdist(POINTS)), FRAME.index, FRAME.index)
    dataset = local.upload(distances if type == "distances" else pd.DataFrame({"m": TRUTH}, FRAME.index), type=type)
    model = local.run(Ensemble(dataset=dataset.id, k=3, methods=["cvaa"]))
    with pytest.raises(InvalidInput, match=f"uploaded {type}") as raised:
        local.submit(Assign(dataset=local.upload(NEW).id, model=model.provenance.job))
    assert raised.value.code == "model_without_features"


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"fingerprint": "maccs"},
        {"fingerprint": "crippen", "metric": "euclidean", "preprocess": {"scale": "zscore"}},
    ],
)
def test_new_molecules_join_their_series(local, fields, tmp_path):
    def series(name, lengths, *others):
        smiles = ["C" * n + core for core in ("NC(=O)c1ccc(Cl)cc1", "OP(=O)(O)OCC(O)CO") for n in lengths]
        (tmp_path / name).write_text("".join(f"{s} m{index}\n" for index, s in enumerate([*smiles, *others])))
        return local.upload(tmp_path / name).id

    model = local.run(Ensemble(dataset=series("old.smi", [2, 5, 8, 11]), k=2, **fields))
    result = local.run(Assign(dataset=series("new.smi", [6], "FC(F)(F)S(=O)(=O)n1nnnc1I"), model=model.provenance.job))
    assert result.clusters[:2] == [model.clusters[0], model.clusters[-1]] == [1, 2]
    assert result.outlier == [False, False, True]
    with pytest.raises(InvalidInput, match="needs molecules"):
        local.submit(Assign(dataset=local.upload(NEW).id, model=model.provenance.job))


@pytest.mark.parametrize("kind", CLUSTERING_KINDS)
def test_another_k_gives_the_clusters_that_the_job_had_at_that_k(local, kind):
    dataset = local.upload(planted([20, 20, 20, 20], 6, separation=8)[0]).id
    fixed = {
        "consensus": {"algorithm": "hierarchical", "null_references": 0},
        "linkage_grid": {"linkage": "ward", "metric": "euclidean"},
    }
    several, only = (local.run(KINDS[kind](dataset=dataset, k=ks, **fixed.get(kind, {}))) for ks in ([3, 4], [3]))
    assert several.k == 4
    result = local.run(Assign(dataset=dataset, model=several, k=3))
    assert adjusted_rand_score(result.clusters, only.at(3).labels if kind == "consensus" else only.clusters) == 1
    with pytest.raises(JobFailed, match="no clustering at `k` = 7"):
        local.run(Assign(dataset=dataset, model=several, k=7))
