"""What every kind says of its clusters of molecules."""

import numpy as np
import pytest
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

from consensa import Consensus, InvalidInput, JobFailed
from consensa.kinds.cluster import Cluster
from consensa_analysis.compounds.activity import interpret
from testbed.data import sheet_of


def with_activity(drugs, name, cells):
    return f"id,smiles,{name}\n" + "".join(
        f"{d['id']},{d['smiles']},{cell}\n" for d, cell in zip(drugs, cells, strict=True)
    )


@pytest.mark.parametrize("kind", [Cluster, Consensus])
def test_each_cluster_is_described_as_rdkit_and_plain_counting_would(local, upload, drugs, similarity, kind, tmp_path):
    cells = np.random.default_rng(0).choice(["1", "0", "0", ""], len(drugs))
    result = local.run(kind(dataset=upload("a.csv", with_activity(drugs, "active", cells)), k=7))
    labels, overall = np.array(result.clusters), (cells == "1").sum() / (cells != "").sum()
    assert result.provenance.parameters["metric"] == "jaccard"
    assert sorted(cluster.cluster for cluster in result.compounds.clusters) == sorted(set(labels))
    for cluster in result.compounds.clusters:
        members = np.flatnonzero(labels == cluster.cluster)
        within, own = similarity[np.ix_(members, members)], cells[members]
        medoid = drugs[members[within.sum(axis=1).round(5).argmax()]]
        assert (cluster.size, cluster.medoid, cluster.smiles) == (len(members), medoid["id"], medoid["smiles"])
        assert cluster.scaffold == MurckoScaffoldSmiles(medoid["smiles"])
        assert cluster.mean_similarity == pytest.approx(within[np.triu_indices(len(members), 1)].mean(), abs=1e-6)
        assert (cluster.tested, cluster.hits) == ((own != "").sum(), (own == "1").sum())
        assert cluster.enrichment * overall == pytest.approx(cluster.hit_rate) == cluster.hits / cluster.tested
    sheet = sheet_of(local, result, "compound_clusters.csv", tmp_path)
    assert sheet["medoid"].tolist() == [cluster.medoid for cluster in result.compounds.clusters]
    assert any("RDKit" in citation for citation in result.provenance.citations)


def test_classes_are_named_with_their_own_enrichment(local, library):
    result = local.run(Cluster(dataset=library, k=12))
    by_class = {cluster.activity_class: cluster for cluster in result.compounds.clusters}
    assert (by_class["penicillin"].hits, by_class["penicillin"].enrichment) == (5, pytest.approx(12))


def test_activities_may_come_from_another_file_which_need_not_list_every_compound(local, upload):
    dataset = upload("a.smi", "CCCCO a\nCCCCCO b\nCCCCCCO c\nc1ccccc1N d\nc1ccccc1NC e\n")
    assay = upload("assay.csv", "id,IC50\nc,5\na,>1000\nz,1\nd,300\n", type="annotations")
    result = local.run(Cluster(dataset=dataset, k=2, assay=assay, hit="<100"))
    found = [(c.size, c.tested, c.hits, c.enrichment, c.scaffold) for c in result.compounds.clusters]
    assert found == [(3, 2, 1, 1.5, None), (2, 1, 0, 0, "c1ccccc1")]
    with pytest.raises(JobFailed, match="No id of the annotations"):
        local.run(Cluster(dataset=dataset, k=2, assay=upload("b.csv", "id,active\nx,1\n", type="annotations")))


@pytest.mark.parametrize(
    ("cells", "hit", "expected"),
    [
        (["Active", "inactive", ""], None, [[""], [], None]),
        (["a;b", "b", "inactive", ""], None, [["a", "b"], ["b"], [], None]),
        (["a;b", "B", "c", ""], "b", [[""], [""], [], None]),
        (["7", "6.9", "<7", ">5", ">=7", "failed"], ">=7", [[""], [], [], None, [""], None]),
        (["7,5", "1,250"], "> 2", [[""], []]),
        (["750", "1,250"], ">2", [[""], None]),
        (["7.5", "6"], None, None),
    ],
)
def test_untested_is_never_taken_for_inactive(cells, hit, expected):
    assert interpret("result", cells, hit).hits == expected


def test_a_minus_beside_a_plus_is_a_tested_miss(local, upload, drugs):
    result = local.run(Cluster(dataset=upload("a.csv", with_activity(drugs, "active", ["+", "-", ""] * 20)), k=3))
    assert np.sum([(c.hits, c.tested) for c in result.compounds.clusters], axis=0).tolist() == [20, 40]


def test_measurements_without_a_threshold_give_medians_and_ask_for_one(local, upload, drugs):
    result = local.run(Cluster(dataset=upload("a.csv", with_activity(drugs, "ACTIVITY", np.arange(60) / 2)), k=3))
    for cluster in result.compounds.clusters:
        assert cluster.median_activity == np.median(np.flatnonzero(np.array(result.clusters) == cluster.cluster) / 2)
        assert cluster.hit_rate is None
    assert any("`hit`" in warning for warning in result.warnings)


@pytest.mark.parametrize(
    ("sample", "options", "message"),
    [
        ("drugs", {"activity": "potency"}, "'class', 'formula'"),
        ("drugs", {"hit": ">>7"}, "no comparison"),
        ("wine", {"activity": "class"}, "for molecules"),
        ("wine", {"fingerprint": "maccs"}, "for molecules"),
    ],
)
def test_mistakes_are_refused_at_submission(local, library, sample, options, message):
    with pytest.raises(InvalidInput, match=message):
        local.submit(Consensus(dataset=library if sample == "drugs" else local.sample(sample).id, **options))


@pytest.mark.parametrize(
    "options",
    [
        {"fingerprint": "maccs"},
        {"fingerprint": "crippen", "metric": "manhattan"},
        {"fingerprint": "fcfp4", "fingerprint_bits": 512, "algorithm": "kmeans"},
        {"metric": "euclidean", "preprocess": {"pca": 12}},
    ],
)
def test_other_descriptions_also_keep_the_penicillins_together(local, library, drugs, options):
    result = local.run(Consensus(dataset=library, k=6, resamples=30, null_references=0, **options))
    assert (
        len({label for label, drug in zip(result.clusters, drugs, strict=True) if drug["class"] == "penicillin"}) == 1
    )
    assert sum(cluster.size for cluster in result.compounds.clusters) == 60


def test_ready_fingerprints_have_a_summary_without_structures(local, upload, tmp_path):
    dataset = upload("a.fps", "#FPS1\n0f00\ta\n0700\tb\n00f0\tc\n0000\td\n0000\te\nxx\tf\n")
    result = local.run(Cluster(dataset=dataset, k=3))
    assert {(c.medoid, c.mean_similarity, c.smiles) for c in result.compounds.clusters} == {
        ("a", 0.75, None),
        ("c", None, None),
        ("d", 1, None),
    }
    assert sheet_of(local, result, "left_out.csv", tmp_path)[["id", "line"]].values.tolist() == [["f", 7]]
    flags = sheet_of(local, result, "molecules.csv", tmp_path)
    assert (flags["empty_fingerprint"].tolist(), flags["duplicate_of"].iloc[4]) == ([False] * 3 + [True] * 2, "d")
    assert b"medoid" in local.download(result, "report.html", tmp_path).read_bytes()
    with pytest.raises(InvalidInput, match="ready fingerprints"):
        local.submit(Cluster(dataset=dataset, fingerprint="maccs"))


def test_the_report_draws_a_thousand_medoids_and_the_table_has_the_rest(local, upload, tmp_path):
    parts = ["F", "Cl", "Br", "I", "O", "N", "S", "C", "C#N", "OC", "C=O"]
    smiles = [f"n1c({a})c({b})sc1{c}" for a in parts for b in parts for c in parts]
    dataset = upload("a.smi", "".join(f"{text}\t<i>{n}</i>\n" for n, text in enumerate(smiles)))
    result = local.run(Cluster(dataset=dataset, algorithm="butina", max_distance=0))
    assert result.compounds.n_clusters == len(sheet_of(local, result, "compound_clusters.csv", tmp_path)) > 1000
    report = local.download(result, "report.html", tmp_path).read_text()
    assert (report.count("<svg "), report.count("<i>")) == (1000, 0), "A browser is slow to load as many images"
    assert "&lt;i&gt;" in report
    assert len(report) < 4e6
