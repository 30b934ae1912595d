"""`metric: gower`."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import consensa
from consensa import Assign, Characterize, Cluster, Consensus, InvalidInput
from consensa_analysis.preparation.grades import in_order
from testbed.studies import patients
from tests.support.pages import open_report
from tests.support.study import ORACLE

TRUTH = np.arange(120) % 3
TABLE = patients(TRUTH, fidelity=0.95)
PAIN = {"pain": ["ache", "burn", "sting", "agony"]}


def types_of(result):
    return {column.name: column.type for column in result.preprocessing.columns}


@pytest.fixture(scope="module")
def clustered():
    return consensa.run(Consensus(dataset=TABLE[:90], metric="gower"))


@pytest.mark.parametrize(("table", "answer"), [("complete", "distances"), ("incomplete", "incomplete_distances")])
def test_the_distances_equal_daisys(table, answer, tmp_path):
    pd.DataFrame(ORACLE["gower"][table]).rename(index="P{}".format).to_csv(tmp_path / "t.csv", index_label="id")
    result = consensa.run(Cluster(dataset=tmp_path / "t.csv", metric="gower", k=2, ordered_columns=PAIN))
    np.testing.assert_allclose(result.table("distances").set_index("id"), ORACLE["gower"][answer], atol=1e-6)


def test_categories_alone_make_clusters_and_are_not_called_unused(clustered):
    assert adjusted_rand_score(TRUTH[:90], clustered.clusters) > 0.9
    assert [types_of(clustered)[name] for name in ("age", "stage", "smoker")] == ["number", "ordered", "category"]
    assert "Not used" not in " ".join(clustered.summary)
    assert clustered.agreement == []


def test_independent_columns_have_no_clusters():
    tables = (patients(TRUTH, seed, fidelity=0) for seed in range(6))
    assert sum(consensa.run(Consensus(dataset=table, metric="gower")).k > 1 for table in tables) <= 1


def test_many_items_are_not_cut_into_every_combination_of_levels():
    assert consensa.run(Consensus(dataset=patients(np.arange(450) % 3, fidelity=0.7), metric="gower")).k == 3


def test_answers_names_and_described_columns_stay_out_unless_named(tmp_path):
    table = TABLE.assign(
        subtype=TRUTH, name=[f"Pt {n}x" for n in range(120)], ward=["north", "south"] * 60, code=TRUTH + 1
    )
    table.to_csv(tmp_path / "t.csv", index_label="id")
    dataset = consensa.read(tmp_path / "t.csv", annotation_columns=["ward"])
    result = consensa.run(Cluster(dataset=dataset, metric="gower", k=3, categorical_columns=["code", "stage"]))
    types = types_of(result)
    assert set(types) == {*TABLE.columns, "code"}
    assert types["code"] == types["stage"] == "category"
    assert {entry.annotation for entry in result.agreement} == {"subtype", "ward"}


def test_a_table_without_numbers_is_clustered_and_extended():
    text = consensa.read(TABLE.drop(columns=["age", "bmi"]), type="annotations")
    result = consensa.run(Cluster(dataset=text, metric="gower", algorithm="pam", k=3))
    assert adjusted_rand_score(TRUTH, result.clusters) > 0.9
    assert consensa.run(Assign(model=result, dataset=text)).clusters == result.clusters
    assert consensa.run(Characterize(job=result)).markers


def test_levels_are_markers_and_no_clustered_column_is_tested_as_an_annotation(clustered):
    result = consensa.run(Characterize(job=clustered))
    assert {"histology: ductal", "stage"} <= {marker.feature for marker in result.markers}
    assert result.associations == []


def test_new_items_keep_the_training_ranges_and_levels(clustered):
    new = TABLE[90:].assign(er=TABLE.er.str.upper())
    new.loc["s90", "histology"] = "tubular"
    placed = consensa.run(Assign(model=clustered, dataset=new))
    assert adjusted_rand_score(TRUTH[90:], placed.clusters) > 0.85
    assert placed.imputed == [1] + [0] * 29
    assert any("never seen 'tubular' in 'histology'" in warning for warning in placed.warnings)
    assert consensa.run(Assign(model=clustered, dataset=new[1:3])).distance == placed.distance[1:3]
    with pytest.raises(InvalidInput, match="lacks 5 of the model's 7 columns"):
        consensa.run(Assign(model=clustered, dataset=new[["age", "bmi"]]))


def test_the_report_has_each_clusters_profile(clustered, browser, tmp_path):
    clustered.save(tmp_path)
    text = open_report(browser, tmp_path / "report.html").inner_text("body")
    assert all(words in text for words in ("I < II < III", "ductal (", "Gower's (1971)"))


def test_the_clinical_export_has_three_groups(shared_data):
    result = consensa.run(Consensus(dataset=shared_data / "exports/22-mixed-clinical.csv", metric="gower"))
    assert adjusted_rand_score(np.arange(120) % 3, result.clusters) == 1


@pytest.mark.parametrize(
    "levels",
    [
        ["I", "IIa", "IIb", "IV"],
        ["pT1c", "pT2", "pT3"],
        ["0", "1+", "3+"],
        ["G1", "G2", "G3"],
        ["None", "Mild", "Severe"],
    ],
)
def test_usual_grades_are_put_in_order(levels):
    assert in_order(levels[::-1]) == levels


@pytest.mark.parametrize("levels", [["site 1", "site 2", "site 3"], ["T1", "T2", "TX"], ["T1", "N2", "M1"]])
def test_other_levels_are_categories(levels):
    assert in_order(levels) is None


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"categorical_columns": ["sex"]}, "no column 'sex'"),
        ({"ordered_columns": {"stage": ["I", "II"]}}, "'stage' has 'III', which `ordered_columns` does not list"),
        ({"ordered_columns": {"stage": ["I", "I"]}}, "a level of 'stage' twice"),
        ({"metric": "euclidean", "categorical_columns": ["er"]}, "are for `metric` gower"),
        ({"preprocess": {"log2": True}}, "takes `impute` alone"),
        ({"dataset": TABLE.replace("ductal", None), "preprocess": {"impute": "none"}}, "missing in items 's0'"),
        ({"dataset": pd.DataFrame({"a": [1, None, 3], "b": [None, 2, 4]}, list("xyz"))}, "in common.*'x', 'y'"),
        ({"dataset": "drugs"}, "needs table or annotations"),
    ],
)
def test_what_cannot_be_compared_is_refused_by_name(fields, message):
    with pytest.raises(InvalidInput, match=message):
        consensa.run(Cluster(**{"dataset": TABLE, "metric": "gower", "k": 2} | fields))


def test_survival_and_ids_make_no_clusters_and_numbered_sites_are_categories():
    rng = np.random.default_rng(0)
    extra = {"os_months": rng.exponential(1 + 20 * TRUTH), "os_status": rng.integers(0, 2, 120)}
    table = TABLE.assign(**extra, mrn=rng.integers(10**5, 10**6, 120), site=rng.integers(1, 4, 120))
    result = consensa.run(Cluster(dataset=table, metric="gower", algorithm="pam", k=3))
    assert set(types_of(result)) == {*TABLE.columns, "site"}
    assert types_of(result)["site"] == "category"
    assert any("Left 'os_months', 'os_status' out" in warning for warning in result.warnings)
    tested = consensa.run(Characterize(job=result)).associations
    assert next(entry for entry in tested if entry.annotation == "os_months").p_value < 0.001


@pytest.mark.parametrize(("gap", "evidence"), [(0, "overlapping"), (20, "distinct")])
def test_categories_that_cut_one_gradient_in_one_place_are_no_gap(gap, evidence):
    rng = np.random.default_rng(0)
    gradient = rng.uniform(-1, 1, 200)
    signs = {f"sign {n}": np.where(gradient + rng.normal(0, 0.02, 200) > 0, "yes", "no") for n in range(5)}
    table = pd.DataFrame(signs)
    table["age"] = gradient + rng.normal(size=200) + gap * ((table == "yes").sum(axis=1) > 2)
    assert consensa.run(Consensus(dataset=table.rename(index="s{}".format), metric="gower")).evidence == evidence


def test_a_job_is_rerun_by_an_algorithm_that_needs_coordinates(clustered):
    compared = consensa.run(consensa.Compare(jobs=[clustered], algorithms=["kmeans"], seeds=0))
    assert compared.clusterings[1].ari > 0.8
