"""Hazard ratios, gene sets, gene names and the tables that `characterize` adds; and validation in another cohort."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import consensa
from consensa import Assign, Characterize, Cluster, Consensus, InvalidInput
from testbed.data import ROOT
from testbed.subtypes import nested
from tests.support.pages import open_report

R = json.loads((ROOT / "tests/oracles/cox.json").read_text())
PATIENTS = pd.DataFrame(R["patients"]).rename(index="p{}".format).rename_axis("id")
TABLE, TRUTH = nested(np.random.default_rng(0), 90, 400)
GENES = pd.Series([f"SYM{probe // 2}" for probe in range(400)], TABLE.columns)
"""Each gene has two probes."""


def run(spec):
    return consensa.run(spec, progress=False)


@pytest.fixture(scope="module")
def patients():
    """A job that numbers its clusters as the oracle does."""
    job = run(Cluster(dataset=10.0 * PATIENTS[["cluster"]].rename(columns={"cluster": "x"}).assign(y=0.1), k=3))
    assert job.clusters == PATIENTS["cluster"].tolist()
    return job


def cox_of(job, clinical=PATIENTS, **parameters):
    result = run(Characterize(job=job, annotations=clinical.drop(columns="cluster"), **parameters))
    return next(entry.cox for entry in result.associations if entry.type == "survival"), result


@pytest.mark.parametrize(("name", "covariates"), [("alone", []), ("adjusted", ["age", "stage"])])
def test_hazard_ratios_are_those_of_rs_survival(patients, name, covariates):
    cox, result = cox_of(patients, covariates=covariates)
    assert (cox.n_items, cox.events) == (R[name]["n_items"], R[name]["events"])
    assert cox.p_value == pytest.approx(R[name]["p_value"], rel=1e-6)
    ours = result.table("hazard_ratios")[["hazard_ratio", "lower", "upper", "p_value"]].to_numpy()
    assert ours == pytest.approx(np.array(R[name]["hazards"]), rel=1e-6)
    assert any("leaves out 3" in warning for warning in result.warnings) == bool(covariates)


def test_another_reference_and_a_cluster_without_events(patients):
    inverse = cox_of(patients, reference_cluster=2)[0].hazards[0]
    assert (inverse.level, 1 / inverse.hazard_ratio) == ("1", pytest.approx(R["alone"]["hazards"][0][0]))
    cox, result = cox_of(patients, PATIENTS.assign(os_status=PATIENTS.os_status * (PATIENTS.cluster > 1)))
    assert [(each.level, each.hazard_ratio is None) for each in cox.hazards] == [("1", True), ("3", False)]
    assert result.figure("hazards_os_months").svg


@pytest.mark.parametrize(
    ("columns", "parameters", "named"),
    [
        ({}, {"covariates": ["sex"]}, "no annotation 'sex'"),
        ({}, {"covariates": ["os_months"]}, "'os_months'"),
        ({"site": "Oslo"}, {"covariates": ["site"]}, "'site'.*one value"),
        ({"arm": PATIENTS.cluster == 2}, {"covariates": ["age", "arm"]}, "'arm'.*follows from"),
        ({"os_status": None}, {"covariates": ["age"]}, "`time_column`"),
        ({}, {"reference_cluster": 9}, "`reference_cluster` 9"),
    ],
)
def test_bad_covariates_are_refused_by_name(patients, columns, parameters, named):
    with pytest.raises(InvalidInput, match=named):
        cox_of(patients, PATIENTS.assign(**columns), **parameters)


@pytest.mark.parametrize("where", [[], ["os_months>1"]])
def test_the_jobs_annotations_are_the_default_and_others_take_their_place(where):
    values, clinical = 10.0 * PATIENTS[["cluster"]].set_axis(["x"], axis=1), PATIENTS.drop(columns="cluster")
    job = run(Cluster(dataset=values.assign(y=0.1), k=3, annotations=clinical, where=where))
    by_default = run(Characterize(job=job, covariates=["age"]))
    assert "survival" in {entry.type for entry in by_default.associations}
    assert by_default.associations == run(Characterize(job=job, annotations=clinical, covariates=["age"])).associations
    assert len(by_default.table("annotated")["stage"]) == job.n_items
    other = run(Characterize(job=job, annotations=clinical[["stage"]]))
    assert [entry.annotation for entry in other.associations] == ["stage"]


def test_the_cross_tables_and_the_joined_table_download(patients):
    result = cox_of(patients, PATIENTS.sample(frac=1, random_state=0))[1]
    expected = pd.crosstab(PATIENTS.cluster, PATIENTS.stage)
    assert result.table("cross_table_stage").set_index("cluster").to_dict() == expected.to_dict()
    joined = result.table("annotated").set_index("id")
    assert joined[["cluster", "stage"]].to_dict() == PATIENTS[["cluster", "stage"]].to_dict()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("genes")
    sets = {
        "LINEAGE": range(5, 35),
        "SUBTYPE": range(40, 55),
        "<b>OTHER</b>": range(90, 130),
        "UNKNOWN": range(900, 910),
    }
    lines = ("\t".join([name, "na", *(f"Sym{gene}" for gene in genes)]) for name, genes in sets.items())
    (folder / "sets.gmt").write_text("\n".join(lines))
    pd.concat([GENES.rename("gene_symbol"), TABLE.T], axis=1).to_csv(folder / "named.csv", index_label="probe_id")
    return folder


@pytest.fixture(scope="module")
def model(folder):
    return run(Consensus(dataset=consensa.read(folder / "named.csv", items="columns"), k=3))


def test_markers_have_gene_names_and_fall_in_their_sets(model, folder, browser, tmp_path):
    result = run(Characterize(job=model, gene_sets=folder / "sets.gmt"))
    assert all(marker.gene == GENES[marker.feature] for marker in result.markers)
    markers, lineage = result.table("markers"), model.clusters[2]
    assert markers["gene"].tolist() == GENES[markers["feature"]].tolist()
    assert (result.enrichment.n_genes, result.enrichment.n_sets) == (200, 3)
    higher = {(each.cluster, each.gene_set): each for each in result.enrichment.sets if each.direction == "higher"}
    assert set(higher) == {(lineage, "LINEAGE"), (model.clusters[1], "SUBTYPE")}
    chosen = set(markers.query(f"cluster == {lineage} and fdr <= 0.05 and effect_size > 0")["gene"])
    overlap = chosen & {f"SYM{gene}" for gene in range(5, 35)}
    best = higher[lineage, "LINEAGE"]
    assert set(best.genes) == overlap
    assert best.p_value == pytest.approx(stats.hypergeom.sf(len(overlap) - 1, 200, 30, len(chosen)), rel=1e-8, abs=0)
    assert len(result.table("gene_sets")) >= len(result.enrichment.sets)
    result.save(tmp_path)
    assert "LINEAGE" in open_report(browser, tmp_path / "report.html").inner_text("body")


def test_gene_names_can_come_from_another_file_and_sets_need_them(model, folder):
    unnamed = run(Consensus(dataset=TABLE, k=3))
    with pytest.raises(InvalidInput, match=r"'Sym5'.*'g0'.*`gene_names`"):
        run(Characterize(job=unnamed, gene_sets=folder / "sets.gmt"))
    names = GENES.rename("symbol").rename_axis("id").to_frame()
    result = run(Characterize(job=unnamed, gene_sets=folder / "sets.gmt", gene_names=names))
    assert result.enrichment == run(Characterize(job=model, gene_sets=folder / "sets.gmt")).enrichment


def other_platform(table, seed=5):
    """Each gene with a gain and a level of its own."""
    rng = np.random.default_rng(seed)
    return table * rng.uniform(0.5, 2, table.shape[1]) + rng.normal(8, 3, table.shape[1])


@pytest.mark.parametrize("platform", ["array", "counts", "by symbol"])
def test_a_cohort_from_another_platform_is_placed_and_reproduces(model, platform):
    new, truth = nested(np.random.default_rng(1), 60, 400)
    rng = np.random.default_rng(2)
    cohort = other_platform(new)
    if platform == "counts":
        cohort = pd.DataFrame(rng.poisson(2 ** (cohort / 2) * rng.uniform(1, 9, (60, 1))), new.index, new.columns)
    if platform == "by symbol":
        cohort = cohort.iloc[:, ::2].rename(columns=GENES)
    placed = run(Assign(dataset=cohort, model=model, standardize=True))
    assert placed.clusters == [model.clusters[label] for label in truth]
    traits = run(Characterize(job=placed, annotations=pd.DataFrame({"truth": truth}, new.index.rename("id"))))
    assert [(each.size, each.reproduces) for each in traits.reproduction] == [(20, True)] * 3
    assert traits.associations[0].ari == 1
    assert b"Kapp and Tibshirani" in traits.file("report.html")


def test_a_cohorts_own_batches_are_removed_if_the_models_were():
    def in_batches(table, names, seed):
        batches = np.repeat(names, len(table) // 2)
        effect = np.random.default_rng(seed).normal(0, 3, table.shape[1]) * (batches == names[0])[:, None]
        return (table + effect).assign(batch=batches)

    model = run(Consensus(dataset=in_batches(TABLE, ["a", "b"], 0), k=3, preprocess={"batch": "batch"}))
    new, truth = nested(np.random.default_rng(1), 60, 400)
    placed = run(Assign(dataset=in_batches(other_platform(new), ["x", "y"], 1), model=model, standardize=True))
    assert placed.clusters == [model.clusters[label] for label in truth]


def test_an_nmf_model_is_validated_too():
    amounts = 2 ** (TABLE / 2)
    model = run(Cluster(dataset=amounts, algorithm="nmf", k=2, restarts=1))
    placed = run(Assign(dataset=50 * amounts, model=model, standardize=True))
    assert placed.clusters == model.clusters
    assert all(each.reproduces for each in run(Characterize(job=placed)).reproduction)


def test_gene_sets_have_only_the_views_that_they_name_as_background(folder):
    other = nested(np.random.default_rng(7), 90, 100)[0].add_prefix("mir")
    joint = run(Cluster(views={"rna": consensa.read(folder / "named.csv", items="columns"), "mir": other}, k=3))
    assert run(Characterize(job=joint, gene_sets=folder / "sets.gmt")).enrichment.n_genes == 200


def test_standardizing_the_training_items_changes_nothing(model):
    plain, standardized = (run(Assign(dataset=TABLE, model=model, standardize=asked)) for asked in (False, True))
    assert standardized.clusters == plain.clusters
    assert standardized.confidence == pytest.approx(plain.confidence, abs=1e-5)


def test_clusters_do_not_reproduce_in_noise_or_in_a_cohort_with_other_clusters(model):
    noise = pd.DataFrame(np.random.default_rng(3).normal(size=TABLE.shape), TABLE.index, TABLE.columns)
    unrelated = TABLE.set_axis(np.random.default_rng(4).permutation(TABLE.columns), axis=1)
    for cohort in (noise, unrelated):
        traits = run(Characterize(job=run(Assign(dataset=cohort, model=model, standardize=True))))
        assert not any(each.reproduces for each in traits.reproduction)


def test_what_cannot_be_standardized_is_refused(model):
    with pytest.raises(InvalidInput, match=r"`standardize`.*has 3 items"):
        run(Assign(dataset=TABLE[:3], model=model, standardize=True))
    with pytest.raises(InvalidInput, match="`standardize` is for"):
        run(Assign(dataset="drugs", model=run(Cluster(dataset="drugs", k=3)), standardize=True))
