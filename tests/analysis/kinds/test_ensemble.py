"""`ensemble`, through the service."""

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform
from scipy.stats import ttest_rel
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from consensa.errors import InvalidInput
from consensa.kinds.ensemble import Ensemble
from testbed.data import planted, sheet_of, upload_file
from testbed.ensembles import METHODS, noisy_members
from testbed.servers import Deployment
from tests.support.pages import open_report

POINTS, TRUTH = planted([40, 25, 15], 6, separation=4)
IDS = [f"s{item}" for item in range(len(TRUTH))]


@pytest.fixture(scope="module")
def table(local):
    frame = pd.DataFrame(POINTS, IDS, list("abcdef")).assign(tissue=np.array(["liver", "lung", "skin"])[TRUTH])
    return local.upload(frame).id


@pytest.fixture
def upload(local):
    def upload(text, type="partitions", **options):
        return upload_file(local, text, "file.csv", type=type, **options)

    return upload


def as_csv(labels, ids):
    columns = {f"m{m}": [f"group {label}" if label >= 0 else "" for label in row] for m, row in enumerate(labels)}
    return pd.DataFrame({"id": ids, **columns}).to_csv(index=False)


def entry(result, name):
    return next(found for found in result.beside() if found.name == name)


def test_a_table_alone_is_enough(local, table, tmp_path):
    result = local.run(Ensemble(dataset=table))
    sheet = sheet_of(local, result, "assignments.csv", tmp_path)
    assert list(sheet) == ["id", "cluster", *METHODS, "confidence"]
    assert sheet.id.tolist() == IDS
    assert (result.k, adjusted_rand_score(TRUTH, sheet.cluster)) == (3, 1)
    assert sheet.cluster.tolist() == sheet[result.method].tolist() == sheet.eac.tolist() == result.clusters
    assert result.anmi == pytest.approx(max(found.anmi for found in result.beside() if found.role == "consensus"))
    assert entry(result, "cvaa").reference == "ward"


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "pearson", "cosine"])
def test_the_members_are_scipys_and_the_scores_scikit_learns(local, table, metric, tmp_path):
    result = local.run(Ensemble(dataset=table, k=7, metric=metric, method="cspa", preprocess={"scale": "none"}))
    members = sheet_of(local, result, "members.csv", tmp_path).set_index("id")
    distances = pdist(POINTS, {"manhattan": "cityblock", "pearson": "correlation"}.get(metric, metric))
    assert list(members) == ["single", "complete", "average", "weighted", "ward", "kmeans"]
    for name in members.columns[:5]:
        assert adjusted_rand_score(members[name], fcluster(linkage(distances, name), 7, "maxclust")) == 1
    each = [normalized_mutual_info_score(result.clusters, members[m], average_method="geometric") for m in members]
    assert (result.method, result.anmi) == ("cspa", pytest.approx(np.mean(each)))
    known = entry(result, "ward").known
    assert known.ari == pytest.approx(adjusted_rand_score(TRUTH, members.ward))
    assert known.nmi == pytest.approx(normalized_mutual_info_score(TRUTH, members.ward))
    assert abs(entry(result, "ward").shuffled.ari) < 0.05


def test_one_wild_item_does_not_decide_k(local):
    points = np.vstack([POINTS, np.full(6, 300)])
    result = local.run(Ensemble(dataset=local.upload(points).id, k=[2, 3, 4, 5], preprocess={"scale": "none"}))
    assert (result.k, adjusted_rand_score([*TRUTH, 3], result.clusters)) == (4, 1)


def test_a_member_that_fails_is_recorded_and_the_rest_go_on(local):
    distances = local.upload(pd.DataFrame(squareform(pdist(POINTS)), IDS, IDS), type="distances")
    result = local.run(Ensemble(dataset=distances.id, k=3, reference="kmeans"))
    assert [(failure.name, failure.code) for failure in result.failures] == [("kmeans", "no_centre")]
    assert any("kmeans was left out" in warning for warning in result.warnings)
    assert adjusted_rand_score(TRUTH, result.clusters) == 1


def test_a_job_whose_only_member_fails_says_why(local, table):
    job = local.submit(Ensemble(dataset=table, k=3, metric="chebyshev", members=["kmeans"]), wait=300)
    assert (job.state, job.error.code) == ("failed", "no_centre")


def test_lists_give_the_same_scores_as_single_jobs_and_scipys_t_tests(local, table, browser, tmp_path):
    ks, methods = [4, 6, 8, 10], ["cvaa", "cspa", "hgpa"]
    result = local.run(Ensemble(dataset=table, k=ks, metrics=["euclidean", "cosine"], methods=methods))
    alone = local.run(Ensemble(dataset=table, k=8, metric="cosine", methods=methods))
    assert [found for found in result.scores if (found.metric, found.k) == ("cosine", 8)] == alone.scores
    assert (result.metric, len(result.scores), len(result.tests)) == ("euclidean", 2 * 4 * 9, 2 * 2 * 3)
    rows = sheet_of(local, result, "f_by_k.csv", tmp_path).set_index(["name", "metric"])
    expected = ttest_rel(rows.loc["CVAA", "cosine"], rows.loc["CSPA", "cosine"])
    test = next(t for t in result.tests if (t.metric, t.score, t.against) == ("cosine", "f", "cspa"))
    assert (test.p, test.lower, test.upper) == pytest.approx((expected.pvalue, *expected.confidence_interval()))
    for file in result.files:
        local.download(result, file.name, tmp_path)
    assert "Paired t-tests" in open_report(browser, local.download(result, "report.html", tmp_path)).inner_text("main")


def test_uploaded_partitions_may_have_text_gaps_and_unequal_k(local, upload, tmp_path):
    labels, truth = noisy_members([50, 30, 20], 9, missing=0.1)
    labels[0], labels[:, 7] = np.minimum(labels[0], 1), -1
    labels[1, :50] += 3 * (labels[1, :50] >= 0)
    result = local.run(Ensemble(dataset=upload(as_csv(labels, [f"{item:03}" for item in range(100)])).id))
    assert (result.k, result.ids[7], result.clusters[7], result.confidence[7]) == (3, "007", -1, 0)
    assert adjusted_rand_score(np.delete(truth, 7), np.delete(result.clusters, 7)) == 1
    assert [found.clusters for found in result.scores[:3]] == [2, 6, 3]
    assert entry(result, "cvaa").reference == max(result.scores[:9], key=lambda found: found.anmi).name
    assert any("'007'" in warning for warning in result.warnings)
    assert local.download(result, "report.html", tmp_path).stat().st_size


def test_the_reference_can_be_named_and_updated(local, upload):
    dataset = upload("id,a,b,c\n1,0,0,0\n2,0,0,0\n3,0,1,0\n4,1,1,1\n5,1,2,1\n6,1,2,2\n").id
    result = local.run(Ensemble(dataset=dataset, k=2, methods=["cvaa"], reference="a", update_reference=True))
    assert result.confidence == pytest.approx([35 / 36, 35 / 36, 29 / 36, 19 / 24, 23 / 24, 1], abs=1e-6)


def test_partitions_are_matched_to_a_table_by_id(local, table, upload):
    partitions = upload(as_csv([[*TRUTH[:0:-1], 0]] * 3, [*IDS[:0:-1], "stranger"])).id
    alone = local.run(Ensemble(dataset=table, partitions=partitions))
    assert alone.clusters[0] == -1
    assert adjusted_rand_score(TRUTH[1:], alone.clusters[1:]) == 1
    assert any("'stranger'" in warning for warning in alone.warnings)
    mixed = local.run(Ensemble(dataset=table, partitions=partitions, members=["ward"], methods=["mcla"]))
    assert [found.name for found in mixed.scores] == ["ward", "m0", "m1", "m2", "mcla"]
    assert adjusted_rand_score(TRUTH, mixed.clusters) == 1


@pytest.mark.parametrize("items", ["rows", "columns"])
def test_partitions_may_lie_either_way_and_bring_their_classes(local, upload, items):
    frame = pd.DataFrame({"a": [*"++---"], "b": [1, 1, "NA", 2, 2], "truth": [*"ppqqq"]}, [*"vwxyz"]).rename_axis("id")
    dataset = upload((frame if items == "rows" else frame.T).to_csv(), items=items, annotation_columns=["truth"])
    result = local.run(Ensemble(dataset=dataset.id, methods=["cvaa"], classes=["truth"]))
    assert (dataset.facts.n_missing, dataset.warnings) == (1, ["'NA' was read as no label."])
    assert (result.ids, result.clusters) == ([*"vwxyz"], [1, 1, 2, 2, 2])
    assert [(found.name, found.known.f) for found in result.scores][::2] == [("a", 100), ("cvaa", 100)]


def test_numbered_clusters_that_were_uploaded_as_a_table_are_pointed_out(local, table):
    datasets = (local.upload(noisy_members([20, 20, 20], 5)[0].T).id, table)
    results = [local.run(Ensemble(dataset=dataset, k=3, methods=["cvaa"])) for dataset in datasets]
    assert ["type=partitions" in str(result.warnings) for result in results] == [True, False]


def test_a_tall_table_is_clustered_by_its_rows(local, upload):
    points, truth = planted([1200, 900], 10, separation=8)
    dataset = upload(pd.DataFrame(points).add_prefix("x").to_csv(index=False), "table")
    result = local.run(Ensemble(dataset=dataset.id, k=2, methods=["cvaa"]))
    assert adjusted_rand_score(truth, result.clusters) == 1
    assert any("items=columns" in warning for warning in result.warnings)


def test_a_job_split_by_setting_by_member_or_by_k_equals_a_whole_one(needs_production, local, tmp_path):
    def everything(client):
        table = client.upload(POINTS).id
        partitions = client.upload(noisy_members([30, 20, 10], 7)[0].T, type="partitions").id
        jobs = [{"dataset": table, "metrics": ["euclidean", "cosine", "manhattan"]}, {"dataset": table}]
        for fields in [*jobs, {"dataset": partitions}]:
            result = client.run(Ensemble(k=[2, 3, 4], **fields))
            sheet = sheet_of(client, result, "all_assignments.csv", tmp_path)
            yield result.scores, result.clusters, result.confidence, sheet.to_dict()

    with Deployment(production=True, workers=2, split_seconds=1e-9) as deployment:
        assert list(everything(deployment.client())) == list(everything(local))


def test_minus_one_is_noise_unless_it_is_one_side_of_a_split(upload):
    dataset = upload("id,dbscan,sign,blank\na,0,-1,NA\nb,-1,-1,NA\nc,1,1,NA\nd,1,1,NA\n")
    assert (dataset.annotations, dataset.facts.n_missing, dataset.facts.counts["clusters"]) == (
        ["dbscan", "sign"],
        1,
        4,
    )
    assert any("'dbscan'" in warning and "noise" in warning for warning in dataset.warnings)


@pytest.mark.parametrize("text", ["id,a\nx,1\nx,2\ny,1\n", "id\nx\ny\n"])
def test_partitions_with_repeated_ids_or_no_labels_are_refused(upload, text):
    with pytest.raises(InvalidInput):
        upload(text)


@pytest.mark.parametrize(
    ("text", "tested", "f"),
    [
        ("id,A,B\n1,1,0\n2,1,1\n3,,0\n4,0,1\n5,0,1\n6,0,\n", [5, 5], [100, 80]),
        ("id,target\n1,A\n2,A;B\n3,\n4,B\n5,B\n6,inactive\n", [5, 5], [100, 200 / 3]),
    ],
)
def test_an_item_may_have_several_classes_and_untested_is_not_inactive(local, upload, text, tested, f):
    dataset, classes = upload("id,m\n1,x\n2,x\n3,x\n4,y\n5,y\n6,y\n").id, upload(text, "annotations").id
    result = local.run(Ensemble(dataset=dataset, annotations=classes, methods=["cvaa"]))
    assert [(known.name, known.actives) for known in result.classes] == [("A", 2), ("B", 3)]
    assert [known.tested for known in result.classes] == tested
    assert entry(result, "cvaa").f_by_class == pytest.approx(f)


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"reference": "wart"}, "invalid_parameter"),
        ({"classes": ["organ"]}, "invalid_parameter"),
        ({"members": []}, "invalid_parameter"),
        ({"metrics": ["euclidean", "jaccard"]}, "invalid_parameter"),
        ({"fingerprints": ["maccs"]}, "invalid_parameter"),
        ({"k": 81}, "k_too_large"),
    ],
)
def test_what_cannot_work_is_refused_at_submission(local, table, fields, code):
    with pytest.raises(InvalidInput) as raised:
        local.submit(Ensemble(dataset=table, **fields))
    assert raised.value.code == code


def test_partitions_take_no_metric(local, upload):
    with pytest.raises(InvalidInput, match="`metric`"):
        local.submit(Ensemble(dataset=upload("id,m\na,x\nb,y\nc,y\n").id, metric="cosine"))


def test_molecules_run_under_the_papers_distances_and_fingerprints(local, shared_data, tmp_path):
    from rdkit import Chem, DataStructs
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

    frame = pd.read_csv(shared_data / "molecules" / "chembl_11_classes.csv", nrows=300)
    frame.to_csv(tmp_path / "some.csv", index=False)
    metrics = ["jaccard", "pearson", "cosine", "euclidean", "hamming", "manhattan"]
    dataset = local.upload(tmp_path / "some.csv").id
    result = local.run(
        Ensemble(dataset=dataset, k=[30, 40], metrics=metrics, fingerprints=["ecfp4", "crippen"], methods=["cvaa"])
    )
    assert (result.failures, len(result.scores), len(result.classes)) == ([], 12 * 2 * 7, 11)
    assert entry(result, "cvaa").known.qpi > 2 * entry(result, "cvaa").shuffled.qpi
    morgan, first = GetMorganGenerator(radius=2, fpSize=1024), result.classes[0]
    bits = [morgan.GetFingerprint(Chem.MolFromSmiles(s)) for s in frame.smiles[frame.activity_class == first.name]]
    pairs = [DataStructs.TanimotoSimilarity(a, b) for index, a in enumerate(bits) for b in bits[:index]]
    assert first.similarity["ecfp4"] == pytest.approx(np.mean(pairs), abs=1e-6)


def test_eac_needs_room_only_for_the_distinct_patterns_of_labels(local):
    labels, truth = noisy_members([40_000, 30_000, 20_000], 5, noise=0.02)
    dataset = local.upload(pd.DataFrame(labels.T).add_prefix("m"), type="partitions")
    assert dataset.facts.counts["patterns"] == len(np.unique(labels, axis=1).T)
    assert adjusted_rand_score(truth, local.run(Ensemble(dataset=dataset.id, methods=["eac"])).clusters) > 0.99
