"""Cutoffs, folds, picks, undersampling and new chemistry, in the caller's process and against RDKit."""

import io
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem
from rdkit.Chem import Descriptors
from rdkit.ML.Cluster.Butina import ClusterData

import consensa
from consensa import Assign, Cluster, InvalidInput, Pick, Undersample

CUTOFFS = [0.7, 0.3, 0.5, 0.6, 0.8]
PAINS = {"quinone": "O=C1C=CC(=O)C=C1C", "rhodanine": "O=C1NC(=S)SC1=Cc1ccccc1", "azo": "Oc1ccc(cc1)N=Nc1ccccc1"}


@pytest.fixture(scope="module")
def frame(drugs):
    return pd.DataFrame(drugs)[["id", "smiles", "class"]]


def run(kind, frame, **fields):
    return consensa.run(kind(dataset=consensa.read(frame, type="molecules"), **fields))


def test_a_sweep_has_rdkits_clusters_and_singletons_at_each_cutoff(frame, similarity):
    result = run(Cluster, frame, algorithm="butina", max_distance=CUTOFFS)
    expected = [ClusterData(1 - similarity, len(frame), cutoff, isDistData=True) for cutoff in sorted(CUTOFFS)]
    table = result.table("by_cutoff")
    assert table.clusters.tolist() == [len(clusters) for clusters in expected]
    assert table.singletons.tolist() == [sum(len(cluster) == 1 for cluster in clusters) for clusters in expected]
    alone = run(Cluster, frame, algorithm="butina", max_distance=0.7)
    assert result.clusters == alone.clusters == result.table()["d0.7"].tolist()
    nearest = np.max(similarity - np.eye(len(frame)), axis=1)
    assert result.nearest_neighbours.counts == np.histogram(nearest, np.arange(21) / 20)[0].tolist()


def test_assign_takes_a_sweeps_cutoff_by_its_k(frame):
    sweep = run(Cluster, frame, algorithm="butina", max_distance=CUTOFFS)
    placed = run(Assign, frame, model=sweep, k=sweep.by_cutoff[2].k)
    assert (placed.cutoff, placed.clusters) == (0.6, sweep.by_cutoff[2].labels)


def test_molecules_beyond_the_cutoff_are_new_chemistry_and_grouped_among_themselves(frame, similarity):
    known = (frame["class"].factorize()[0] % 2 == 0) & (np.arange(len(frame)) % 3 > 0)
    model = run(Cluster, frame[known], algorithm="butina", max_distance=0.6)
    result = run(Assign, frame[~known], model=model)
    beyond = 1 - similarity[np.ix_(~known, known)].max(axis=1) > 0.6
    assert 0 < beyond.sum() < len(beyond)
    assert (np.array(result.clusters) == -1).tolist() == beyond.tolist()
    assert set(result.table()[beyond].confidence) == {0}
    assert result.table()[beyond].outlier.all()
    rows = np.flatnonzero(~known)[beyond]
    groups = ClusterData(1 - similarity[np.ix_(rows, rows)], len(rows), 0.6, isDistData=True)
    assert {frozenset(group.ids) for group in result.new_chemistry} == {
        frozenset(frame.id[rows[list(g)]]) for g in groups
    }
    assert sorted(result.table("new_chemistry").id) == sorted(frame.id[rows])
    assert b"New chemistry" in result.file("report.html")


def test_folds_keep_clusters_whole_and_even_out_sizes_and_hits(frame, similarity):
    tested = frame.assign(active=frame["class"].factorize()[0] < 3).drop(columns="class")
    result = run(Cluster, tested, algorithm="butina", max_distance=0.6, folds=3)
    table = result.table().assign(active=tested.active)
    assert set(table.groupby("cluster").fold.nunique()) == {1}
    largest = max(result.sizes)
    for column in (table.groupby("fold").size(), table.groupby("fold").active.sum()):
        assert 0 < column.min() >= column.max() - largest
    assert [fold.hits for fold in result.folds.folds] == table.groupby("fold").active.sum().tolist()
    across = np.where(table.fold.values[:, None] != table.fold.values, similarity, 0).max(axis=1)
    assert result.folds.nearest == pytest.approx(np.median(across), abs=1e-6)
    assert result.folds.nearest < result.folds.nearest_at_random
    with pytest.raises(InvalidInput, match="only 2"):
        run(Cluster, frame, k=2, folds=3)


def test_a_caption_never_puts_another_class_beside_the_medoids_name(frame):
    result = run(Cluster, frame, k=4)
    classes, page = dict(zip(frame.id, frame["class"], strict=True)), result.file("report.html").decode()
    ties = 0
    for cluster in result.compounds.clusters:
        counts = Counter(frame["class"][np.equal(result.clusters, cluster.cluster)])
        n_tied = list(counts.values()).count(max(counts.values()))
        ties += n_tied > 1
        if n_tied > 1:
            assert f"{cluster.medoid} ({classes[cluster.medoid]}) · {n_tied} classes tie" in page
        elif counts[classes[cluster.medoid]] == max(counts.values()):
            assert f"{cluster.medoid} · {classes[cluster.medoid]} " in page
        else:
            assert f"{cluster.medoid} ({classes[cluster.medoid]}) · commonest class: " in page
    assert ties


@pytest.mark.parametrize("strategy", ["one_per_cluster", "proportional", "diverse"])
def test_singletons_can_be_left_out_or_get_their_share(frame, strategy):
    sizes = Counter(run(Cluster, frame, algorithm="butina", max_distance=0.5).clusters)
    n_alone = list(sizes.values()).count(1)
    for policy, expected in (("exclude", 0), ("share", round(15 * n_alone / len(frame)))):
        result = run(Pick, frame, count=15, max_distance=0.5, strategy=strategy, singletons=policy)
        assert len({pick.id for pick in result.picks}) == 15
        assert [pick.cluster_size for pick in result.picks].count(1) == result.singletons_picked == expected
    assert expected
    with pytest.raises(InvalidInput, match="singletons"):
        run(Pick, frame, count=len(frame) - n_alone + 1, max_distance=0.5, strategy=strategy, singletons="exclude")


def test_filters_bar_picks_and_backups_and_say_why(frame):
    alerts = pd.DataFrame({"id": list(PAINS), "smiles": list(PAINS.values())})
    library = pd.concat([frame, alerts], ignore_index=True).assign(purity=">95")
    library.loc[:2, "purity"] = ["80", "", ">50"]
    result = run(Pick, library, count=20, max_distance=0.6, filters=["MW<=350", "purity>=90"], exclude_pains=True)
    heavy = {row.id for row in library.itertuples() if Descriptors.MolWt(Chem.MolFromSmiles(row.smiles)) > 350}
    reasons = dict(result.table("filtered").values)
    assert {id for id, why in reasons.items() if not why.startswith("PAINS")} == heavy | set(library.id[:3])
    assert all(reasons[id].startswith("PAINS") for id in PAINS)
    assert reasons[library.id[0]] == "purity is 80, not >= 90"
    assert reasons.keys().isdisjoint(each.id for pick in result.picks for each in (pick, *pick.backups))
    with pytest.raises(InvalidInput, match="'weight'"):
        run(Pick, library, filters=["weight<5"])


def test_each_pick_has_a_true_reason(frame, similarity):
    clusters = ClusterData(1 - similarity, len(frame), 0.7, isDistData=True)
    centres = [frame.id[cluster[0]] for cluster in clusters]
    result = run(Pick, frame, count=25, max_distance=0.7, include=[frame.id[0]], exclude=[centres[1]])
    assert result.picks[0].reason == "named in include"
    seen = {result.picks[0].cluster}
    for pick in result.picks[1:]:
        first = "a singleton" if pick.cluster_size == 1 else "centre" if pick.id in centres else "most central eligible"
        assert pick.reason.startswith("farthest" if pick.cluster in seen else first), pick
        seen.add(pick.cluster)


def test_the_sdf_and_the_plate_map_hold_the_picks(frame):
    noted = frame.assign(note="one\n\n$$$$\ntwo", **{"a>b": "$$$$"})
    result = run(Pick, noted, count=len(frame), plate_wells=24, empty_columns=[1, 6])
    records = list(Chem.ForwardSDMolSupplier(io.BytesIO(result.file("picks.sdf"))))
    assert [record.GetProp("_Name") for record in records] == [pick.id for pick in result.picks]
    assert list(map(Chem.MolToSmiles, records)) == [Chem.CanonSmiles(pick.smiles) for pick in result.picks]
    assert {record.GetProp("note") for record in records} == {"one $$$$ two"}
    wells, layout = result.table("plate_map"), result.table("plate_layout").set_index(["plate", "row"])
    assert wells.well[:17].tolist() == [f"{row}0{column}" for row in "ABCD" for column in (2, 3, 4, 5)] + ["A02"]
    assert [layout.loc[(row.plate, row.row), str(row.column)] for row in wells.itertuples()] == wells.id.tolist()
    assert [record.GetProp("well") for record in records] == wells.well.tolist()


def test_molecules_are_undersampled_and_can_be_clustered_again(frame):
    potent = frame.assign(pIC50=np.where(np.arange(len(frame)) % 10 == 0, 8.0, 5.0) + np.arange(len(frame)) / 100)
    result = run(Undersample, potent, label="pIC50", hit=">=7", ratio=2, save=True)
    assert [(each.label, each.n_items, each.n_kept) for each in result.classes] == [("miss", 54, 12), ("hit", 6, 6)]
    kept = result.table("balanced")
    assert kept.smiles.tolist() == potent.set_index("id").smiles[result.kept].tolist()
    again = consensa.run(Cluster(dataset=result.dataset, algorithm="butina", max_distance=0.7))
    assert again.clusters == run(Cluster, kept, algorithm="butina", max_distance=0.7).clusters
    assert b"ECFP4" in result.file("report.html")


def test_ready_fingerprints_are_undersampled_into_a_file_that_reads_back(tmp_path):
    bits = np.random.default_rng(0).random((40, 128)) < 0.2
    prints = ["".join(map(str, row)) for row in bits.astype(int)]
    table = pd.DataFrame(
        {"id": [f"m{n}" for n in range(40)], "fingerprint": prints, "active": ["yes"] * 8 + ["no"] * 32}
    )
    result = run(Undersample, table, ratio=1)
    (tmp_path / "kept.csv").write_bytes(result.file("balanced.csv"))
    assert consensa.read(tmp_path / "kept.csv", type="molecules").n_items == 16
    assert result.table("balanced").fingerprint.tolist() == table.set_index("id").fingerprint[result.kept].tolist()


def test_a_tables_picks_are_filtered_by_its_features():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 12))).add_prefix("x").rename(index="s{}".format)
    result = consensa.run(Pick(dataset=table, count=10, filters=["x11>0"]))
    assert (table.x11[[pick.id for pick in result.picks]] > 0).all()
    assert result.n_filtered == (table.x11 <= 0).sum()
