"""Subsets, trees, batches, views, mixed and sparse tables together, and the jobs that build on them."""

import anndata
import flowio
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import consensa
from consensa import Assign, Characterize, Cluster, Compare, Consensus, Ensemble, InvalidInput, Pick, Undersample
from testbed.cells import barcodes, cell_counts, gene_names
from testbed.subtypes import nested

TABLE, TRUTH = nested(np.random.default_rng(0), 90, 200)
PLATES = 1 + np.arange(90) // 3 % 2
SHIFTED = TABLE + np.outer(PLATES, np.random.default_rng(1).normal(size=200))
CLINICAL = pd.DataFrame({"plate": PLATES, "site": ["Oslo"] * 72 + ["Rome"] * 18}, TABLE.index.rename("id"))
QUICK = {"k": 2, "resamples": 48, "null_references": 20}


def run(spec):
    return consensa.run(spec, progress=False)


@pytest.mark.parametrize("recursive", [False, True])
@pytest.mark.parametrize("source", [{"dataset": SHIFTED}, {"views": {"a": SHIFTED.iloc[:, :100], "b": SHIFTED[8:]}}])
def test_a_subset_with_batches_places_the_items_that_it_left_out(source, recursive):
    steps = QUICK | {"k": 2 if recursive else 3, "recursive": recursive, "preprocess": {"batch": "plate"}}
    model = run(Consensus(**source, annotations=CLINICAL, where=["site=Oslo"], **steps))
    assert adjusted_rand_score(model.clusters, TRUTH[:72]) == 1
    for standardize in (False, True):
        placed = run(Assign(**source, annotations=CLINICAL, model=model, standardize=standardize))
        assert (placed.clusters[:72], adjusted_rand_score(placed.clusters, TRUTH)) == (model.clusters, 1)
    assert run(Characterize(job=model, annotations=CLINICAL)).batch_effects == []
    assert run(Compare(jobs=[model], algorithms=["kmeans"], top_features=[], seeds=0)).moved == []


def test_annotations_of_other_items_stop_neither_a_subset_nor_a_tree():
    annotations = pd.concat([CLINICAL[TRUTH == 2], CLINICAL[:1].rename(index={"s0": "nobody"})])
    tree = run(Consensus(dataset=TABLE, annotations=annotations, recursive=True, **QUICK))
    assert adjusted_rand_score(tree.clusters, TRUTH) == 1
    part = run(Cluster(dataset=TABLE, annotations=annotations, within=tree, within_clusters=[tree.clusters[0]], k=2))
    assert any("annotations lack 30" in warning for warning in part.warnings)


def test_a_subset_does_not_hide_that_rows_cannot_be_paired():
    numbered = TABLE.set_axis(pd.Index([str(row) for row in range(1, 91)], name="id"))
    from_zero = CLINICAL.set_axis(pd.Index([str(row) for row in range(90)], name="id"))
    whole = run(Cluster(dataset=numbered, k=2))
    subset = {"within": whole, "within_clusters": [1], "k": 2}
    with pytest.raises(InvalidInput, match="neighbour's row"):
        run(Cluster(dataset=numbered, annotations=from_zero, **subset))
    with pytest.raises(InvalidInput, match="differ in length"):
        run(Cluster(views={"a": numbered, "b": numbered[:80]}, **subset))


def test_batches_from_annotations_carry_over_to_reruns_and_picks():
    job = run(Ensemble(dataset=SHIFTED, annotations=CLINICAL, preprocess={"batch": "plate"}, k=3, methods=["cvaa"]))
    assert run(Compare(jobs=[job], algorithms=["kmeans"], top_features=[])).moved == []
    picked = run(Pick(job=job, count=3))
    assert picked.preprocessing.batch == job.preprocessing.batch
    assert {pick.cluster for pick in picked.picks} == {1, 2, 3}


def test_characterize_takes_every_k_that_assign_does():
    points = np.repeat(30 * np.eye(13), 8, axis=0) + np.random.default_rng(0).normal(size=(104, 13))
    grown = run(Consensus(dataset=points))
    assert grown.k == 13
    assert [profile.size for profile in run(Characterize(job=grown, k=12)).clusters] == grown.at(12).sizes
    ensemble = run(Ensemble(dataset=TABLE, k=[2, 3], methods=["cvaa"]))
    assert (ensemble.k, run(Characterize(job=ensemble, k=3)).k) == (2, 3)
    with pytest.raises(InvalidInput, match="no clustering at `k` = 20"):
        run(Characterize(job=grown, k=20))


def test_a_mixed_table_is_tested_by_the_columns_that_it_set_aside_and_not_by_those_that_it_used():
    rng, classes = np.random.default_rng(0), np.arange(160) % 4
    patients = pd.DataFrame(np.outer(classes // 2, [40] * 6) + rng.normal(size=(160, 6))).add_prefix("x")
    patients = patients.assign(**{f"tissue {n}": np.array(list("abcd"))[classes] for n in range(2)})
    patients = patients.assign(**{f"y{n}": 8 * (classes % 2) + rng.normal(size=160) for n in range(3)})
    patients = patients.assign(os_months=rng.exponential(30, 160), os_status=rng.integers(2, size=160))
    tree = run(Consensus(dataset=patients.rename(index="p{}".format), metric="gower", recursive=True, **QUICK))
    assert tree.k > 2
    assert [entry.annotation for entry in tree.agreement] == ["os_status"]
    (survival,) = run(Characterize(job=tree, time_column="os_months", event_column="os_status")).associations
    assert survival.n_items == 160 - len(tree.outliers)


def test_a_sparse_table_is_undersampled_and_filtered_as_a_dense_one():
    counts, types = cell_counts(150, 300, shares=(0.7, 0.3), depth=100)
    obs = pd.DataFrame({"class": [f"type {type}" for type in types], "depth": np.arange(150.0)}, barcodes(150))
    cells = anndata.AnnData(counts, obs, pd.DataFrame(index=gene_names(300)))
    sparse, dense = consensa.read(cells), consensa.read(cells.to_df().assign(**{"class": obs["class"]}), items="rows")
    assert sparse.is_sparse
    balanced = run(Undersample(dataset=sparse, ratio=1, save=True))
    assert balanced.kept == run(Undersample(dataset=dense, ratio=1)).kept == list(balanced.table("balanced")["id"])
    assert run(Cluster(dataset=balanced.dataset, k=2)).ids == balanced.kept
    assert run(Pick(dataset=sparse, count=4, filters=["depth<100"])).n_filtered == 50


def test_cytometry_is_not_logged_again_in_a_cohort_or_in_a_balanced_table(tmp_path):
    rng, types = np.random.default_rng(0), np.minimum(np.arange(400) % 10, 2)
    signal = rng.lognormal(0, 0.8, (400, 2)) + np.eye(3, 2)[types] * rng.lognormal(6, 0.2, (400, 2))
    for name, rows in (("a", slice(100)), ("b", slice(100, None))):
        with (tmp_path / f"{name}.fcs").open("wb") as file:
            flowio.create_fcs(file, signal[rows].ravel().tolist(), ["Nd142Di", "Sm147Di"], ["CD19", "CD20"])
    cells = consensa.read(tmp_path)
    model = run(Consensus(dataset=cells, **QUICK | {"k": 3}))
    markers = run(Characterize(job=run(Assign(dataset=cells, model=model)), permutations=20)).markers
    brightest = max(marker.mean for marker in markers if marker.feature == "CD19")
    assert brightest == pytest.approx(np.arcsinh(signal[types == 0, 0] / 5).mean())
    balanced = run(Undersample(dataset=cells, label="sample", ratio=1, save=True)).dataset
    assert run(Consensus(dataset=balanced, **QUICK)).preprocessing.steps == model.preprocessing.steps
