import numpy as np
import pandas as pd
import pytest
from rdkit.Chem import MolFromSmiles, rdFingerprintGenerator
from scipy import stats

from consensa.errors import InvalidInput, JobFailed
from consensa.kinds.characterize import Characterize
from consensa.kinds.cluster import Cluster
from consensa.kinds.ensemble import Ensemble
from consensa_analysis.annotations.roles import is_batch, read_events, survival_pairs
from consensa_engine.statistics.survival import log_rank
from testbed.data import file_of, sheet_of

RNG, TRUTH = np.random.default_rng(0), np.arange(90) % 3
IDS = [f"{i:03}" for i in range(90)]
VALUES = pd.DataFrame(RNG.normal(size=(90, 60)), IDS, [f"g{i}" for i in range(60)])
VALUES.iloc[:, :15] += 4 * np.equal.outer(TRUTH, np.arange(15) // 5)
CLINICAL = pd.DataFrame(
    {
        "sex": RNG.choice(["F", "M"], 90),
        "age": (50 + 10 * TRUTH + 8 * RNG.normal(size=90)).round(1),
        "batch": 1 + TRUTH,
        "plate": RNG.integers(4, size=90),
        "os_months": RNG.exponential(40 / (1 + 2 * TRUTH)).round(1),
        "os_status": RNG.choice(["Dead", "Alive"], 90, p=[0.8, 0.2]),
        "dose": ["<5", *map(str, range(5, 94))],
    },
    pd.Index(IDS, name="id"),
)


@pytest.fixture(scope="module")
def job(local):
    dataset = local.upload(VALUES).id
    return local.run(Cluster(dataset=dataset, k=[2, 3, 4], preprocess={"top_features": 20})).provenance.job


@pytest.fixture(scope="module")
def result(local, job):
    clinical = CLINICAL.rename({"001": "1"}).sample(frac=1, random_state=0)
    return local.run(Characterize(job=job, annotations=local.upload(clinical, type="annotations").id))


def test_planted_markers_come_first_and_every_feature_is_tested(local, result, tmp_path):
    for cluster in range(3):
        first = [marker.feature for marker in result.markers if marker.cluster == cluster + 1][:5]
        assert set(first) == {f"g{5 * cluster + i}" for i in range(5)}
    table = (
        sheet_of(local, result, "markers.csv", tmp_path).query("cluster == 2").set_index("feature").loc[VALUES.columns]
    )
    assert table.p_value.to_numpy() == pytest.approx(stats.mannwhitneyu(VALUES[TRUTH == 1], VALUES[TRUTH != 1]).pvalue)
    assert table.used_in_clustering.sum() == 20
    assert any("optimistic" in warning for warning in result.warnings)


def test_annotations_are_joined_by_id_and_tested_by_type(result):
    found, rows, truth = (
        {entry.annotation: entry for entry in result.associations},
        CLINICAL.drop("001"),
        np.delete(TRUTH, 1),
    )
    assert set(found) == {"sex", "age", "batch", "plate", "os_months"}
    assert found["age"].p_value == pytest.approx(stats.kruskal(*(rows.age[truth == c] for c in range(3))).pvalue)
    assert found["sex"].p_value == pytest.approx(stats.chi2_contingency(pd.crosstab(truth, rows.sex.to_numpy())).pvalue)
    for c, curve in enumerate(found["os_months"].curves):
        own = rows[truth == c]
        expected = stats.ecdf(stats.CensoredData.right_censored(own.os_months, own.os_status == "Alive")).sf
        assert curve.survival == pytest.approx(expected.probabilities)
    test, _ = log_rank(truth, rows.os_months.to_numpy(), (rows.os_status == "Dead").to_numpy())
    assert found["os_months"].p_value == pytest.approx(test.p_value)
    assert [(entry.annotation, "'<5'" in entry.reason) for entry in result.untested] == [("dose", True)]


def test_mismatches_are_listed_with_their_likely_cause(result):
    assert (result.mismatches.without_annotations, result.mismatches.without_items) == (["001"], ["1"])
    assert any("leading zeros" in warning for warning in result.warnings)


def test_only_a_batch_that_explains_the_clusters_is_warned_of(local, result, tmp_path):
    assert result.batch_effects == ["batch"]
    assert "'batch' explains the clusters" in result.warnings[0]
    assert b"Kaplan-Meier" in file_of(local, result, "report.html", tmp_path)


def test_annotations_read_as_a_table_serve_as_well(local, job):
    typed, plain = (
        local.run(Characterize(job=job, annotations=local.upload(CLINICAL.drop(columns="dose"), **options).id))
        for options in ({"type": "annotations"}, {})
    )
    assert {a.annotation: a.p_value for a in plain.associations} == {
        a.annotation: a.p_value for a in typed.associations
    }


def test_six_items_split_wholly_by_batch_are_warned_of(local):
    table = VALUES[TRUTH < 2][:6].assign(batch=["a", "b"] * 3)
    job = local.run(Cluster(dataset=local.upload(table).id, k=2)).provenance.job
    assert local.run(Characterize(job=job)).batch_effects == ["batch"]


def test_a_cls_file_is_matched_by_position(local, job, tmp_path):
    (tmp_path / "a.cls").write_text(f"90 3 1\n# x y z\n{' '.join(map(str, TRUTH))}\n")
    assert local.run(Characterize(job=job, annotations=local.upload(tmp_path / "a.cls").id)).associations[0].ari == 1


def test_another_k_of_the_job_can_be_characterised(local, job):
    assert len(local.run(Characterize(job=job, k=4)).clusters) == 4


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"k": 9}, "did not try"),
        ({"time_column": "t"}, "needs both"),
        ({"batch_columns": ["lot"]}, "no annotation 'lot'"),
    ],
)
def test_parameters_that_cannot_work_are_refused_at_submission(local, job, fields, message):
    with pytest.raises(InvalidInput, match=message):
        local.submit(Characterize(job=job, **fields))


def test_nothing_to_compare_or_to_join_is_a_clear_error(local, job):
    with pytest.raises(JobFailed, match="No id of the annotations"):
        local.run(
            Characterize(job=job, annotations=local.upload(CLINICAL.rename(lambda id: f"p{id}"), type="annotations").id)
        )
    one = local.run(Cluster(dataset=local.upload(VALUES).id, algorithm="dbscan", max_distance=1000))
    with pytest.raises(JobFailed, match="found one cluster"):
        local.run(Characterize(job=one.provenance.job))


@pytest.mark.parametrize(
    ("names", "pairs"),
    [
        (["time", "status", "age"], [("time", "status")]),
        (["OS", "OS.time", "PFI", "PFI.time"], [("OS.time", "OS"), ("PFI.time", "PFI")]),
        (["futime", "fustat"], [("futime", "fustat")]),
        (["Overall Survival (Months)", "vital_status"], [("Overall Survival (Months)", "vital_status")]),
        (["smoking_years", "smoking_status", "age_years", "ER_status"], []),
        (["time", "censored"], [("time", "censored")]),
        (["Disease Free (Months)", "Disease Free Status"], [("Disease Free (Months)", "Disease Free Status")]),
        (["Event-free survival (days)", "EFS status", "vital_status"], [("Event-free survival (days)", "EFS status")]),
        (["met_time", "met_event", "disease_duration", "disease_status"], [("met_time", "met_event")]),
    ],
)
def test_survival_columns_are_paired_by_name(names, pairs):
    assert survival_pairs(names) == pairs


@pytest.mark.parametrize(
    "cells", [["0", "1"], ["1", "2"], ["0:LIVING", "1:DECEASED"], ["FALSE", "TRUE"], ["0.0", "1.0"]]
)
def test_events_are_read_as_they_are_usually_coded(cells):
    assert read_events("status", [*cells, None], None)[0] == pytest.approx([0, 1, np.nan], nan_ok=True)


def test_times_of_death_are_completed_by_those_of_follow_up_or_else_refused(local, job):
    def tested(table):
        return local.run(Characterize(job=job, annotations=local.upload(table, type="annotations").id))

    dead, times, status = CLINICAL.os_status == "Dead", CLINICAL.os_months, CLINICAL[["os_status"]]
    (whole,) = tested(status.assign(os_months=times)).associations
    partial = status.assign(days_to_death=times.where(dead))
    (joined,) = tested(partial.assign(days_to_last_followup=times.where(~dead, 0))).associations
    assert (joined.curves, joined.p_value) == (whole.curves, whole.p_value)
    assert "No censored item has a time" in tested(partial).untested[0].reason


def test_an_unclear_event_must_be_named():
    assert "event_value" in read_events("censored", ["0", "1"], None).reason
    assert "event_value" in read_events("status", ["0", "1", "2"], None).reason
    assert read_events("status", ["0", "1", "2"], "2")[0].tolist() == [0, 0, 1]


def test_batches_are_known_by_name():
    assert all(map(is_batch, ["Batch", "seqBatch", "plate_id", "ScanDate", "site", "run2"]))
    assert not any(map(is_batch, ["platelets", "tumour_site", "label", "birth_date"]))


def test_an_ensemble_of_uploaded_partitions_is_tested_against_annotations_alone(local):
    dataset = local.upload(pd.DataFrame({"a": TRUTH, "b": 2 - TRUTH}, CLINICAL.index), type="partitions").id
    job = local.run(Ensemble(dataset=dataset, k=3)).provenance.job
    with pytest.raises(InvalidInput, match="give `annotations`"):
        local.submit(Characterize(job=job))
    result = local.run(Characterize(job=job, annotations=local.upload(CLINICAL, type="annotations").id))
    assert (result.markers, result.caveat, result.batch_effects) == ([], None, ["batch"])


def test_the_markers_of_molecules_are_their_bits(local, tmp_path):
    series = [core + "C" * n for core in ("c1ccc2ccccc2c1", "NC(=O)C1CCN(CC1)") for n in range(3, 11)]
    (tmp_path / "series.smi").write_text("".join(f"{smiles} m{i}\n" for i, smiles in enumerate(series)))
    job = local.run(Cluster(dataset=local.upload(tmp_path / "series.smi").id, k=2)).provenance.job
    first = local.run(Characterize(job=job)).markers[0]
    assert (first.cluster, first.mean, first.mean_others, first.auc) == (1, 1, 0, 1)
    naphthalene = rdFingerprintGenerator.GetMorganGenerator(2, fpSize=1024).GetFingerprint(MolFromSmiles(series[0]))
    assert naphthalene[int(first.feature.removeprefix("ecfp4_"))]
