"""The consensus job through the API, without its verdict."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_wine
from sklearn.metrics import adjusted_rand_score

from consensa import Consensus, InvalidInput, JobFailed, Preprocess
from testbed.data import file_of, planted, sheet_of
from testbed.servers import Deployment
from tests.support.pages import open_report

POINTS, TRUTH = planted([14, 12, 10], 12, separation=4)
EXPRESSION = [
    "leukemia_golub",
    "cns_pomeroy",
    "lymphoma_alizadeh",
    "srbct_khan",
    "lung_gordon",
    "all_chiaretti",
    "bladder_dyrskjot",
]


def plain(dataset, **parameters):
    return Consensus(dataset=dataset.id, **{"resamples": 60, "null_references": 0, **parameters})


def upload_text(client, folder, text, **options):
    (folder / "table.csv").write_text(text, encoding="utf-8")
    return client.upload(folder / "table.csv", **options)


@pytest.fixture(scope="module")
def three(local):
    return local.upload(POINTS)


@pytest.mark.parametrize(
    "parameters",
    [
        *({"linkage": name} for name in ["single", "complete", "average", "weighted", "ward", "centroid", "median"]),
        *({"metric": name} for name in ["manhattan", "chebyshev", "pearson", "spearman", "cosine"]),
        *({"algorithm": "kmeans", "metric": name, "restarts": 3} for name in ["euclidean", "manhattan", "pearson"]),
        {"algorithm": "pam"},
        {"feature_fraction": 0.7},
        {"item_fraction": 1},
        {"preprocess": Preprocess(top_features=9, scale="zscore", pca=4)},
    ],
    ids=str,
)
def test_every_method_finds_three_planted_clusters(local, three, parameters):
    result = local.run(plain(three, k=[3, 5], **parameters))
    assert result.k == 3
    assert adjusted_rand_score(result.clusters, TRUTH) == 1
    assert all(result.at(3).core)


@pytest.mark.parametrize("metric", ["jaccard", "hamming"])
@pytest.mark.parametrize("algorithm", ["hierarchical", "kmeans", "pam"])
def test_binary_tables_cluster_under_their_metrics(local, metric, algorithm):
    bits = planted([14, 12, 10], 60, separation=6)[0] > 0
    result = local.run(plain(local.upload(bits * 1), k=3, metric=metric, algorithm=algorithm))
    assert adjusted_rand_score(result.at(3).labels, TRUTH) == 1


def test_uploaded_distances_give_what_their_table_gives(local, three):
    names = [f"s{n}" for n in range(len(POINTS))]
    distances = local.upload(pd.DataFrame(squareform(pdist(POINTS)), names, names), type="distances")
    by_distances, by_table = local.run(plain(distances)), local.run(plain(three, preprocess=Preprocess(scale="none")))
    assert [(k.pac, k.labels) for k in by_distances.by_k] == [(k.pac, k.labels) for k in by_table.by_k]
    with pytest.raises(InvalidInput, match="PAM"):
        local.submit(plain(distances, algorithm="kmeans"))


def test_the_files_agree_with_the_result(client, tmp_path):
    result = client.run(plain(client.upload(POINTS), k=[2, 6]))
    assignments = sheet_of(client, result, "assignments.csv", tmp_path)
    assert list(assignments)[:4] == ["id", "cluster", "k2", "k6"]
    assert assignments["k6"].tolist() == result.at(6).labels
    matrix = sheet_of(client, result, "consensus_k6.csv", tmp_path).set_index("id")
    assert list(matrix.index) == list(matrix.columns) == result.ids
    pairs = squareform(matrix.to_numpy(), checks=False)
    assert result.at(6).pac == np.mean((pairs > 0.1) & (pairs <= 0.9))
    tree = file_of(client, result, "tree_k6.nwk", tmp_path).decode()
    assert tree.count(",") == tree.count("(") == len(POINTS) - 1
    assert file_of(client, result, "heatmap_k6.png", tmp_path).startswith(b"\x89PNG")


def test_one_seed_gives_one_result_on_any_number_of_threads(local):
    points = planted([300, 300], 150, separation=0.1)[0]
    with Deployment(threads=1) as one, Deployment(threads=5) as five:
        for algorithm in ["hierarchical", "kmeans"]:
            first, second = (
                client.run(Consensus(dataset=client.upload(points).id, algorithm=algorithm, resamples=70, seed=3))
                for client in (one.client(), five.client())
            )
            assert first.model_dump(exclude={"provenance"}) == second.model_dump(exclude={"provenance"})
    assert local.run(plain(local.upload(points), algorithm="kmeans", resamples=70, seed=4)).at(5).pac != first.at(5).pac


def test_ids_come_back_exactly_as_sent(local, tmp_path):
    ids = ["007", "1E5", "NA", "TCGA-04-1331", "1.50", "<b>é</b>", "it's", "id"]
    rows = [f"{id},{x},{y}" for id, (x, y) in zip(ids, POINTS[:, :2], strict=False)]
    result = local.run(plain(upload_text(local, tmp_path, "\n".join(["id,x,y", *rows]))))
    assert result.ids == ids
    path = local.download(result, "assignments.csv", tmp_path)
    assert pd.read_csv(path, dtype=str, keep_default_na=False)["id"].tolist() == ids
    assert "'it''s'" in file_of(local, result, "tree_k2.nwk", tmp_path).decode()


def test_wine_is_scikit_learns_and_is_z_scored(local):
    dataset, wine = local.sample("wine"), load_wine()
    result = local.run(plain(dataset, k=3))
    assert (dataset.first_features, dataset.annotations) == (wine.feature_names[:10], ["class"])
    assert result.at(3) == local.run(plain(local.upload(wine.data), k=3)).at(3)
    assert result.preprocessing.scale == "zscore"
    assert result.summary[0].startswith("Clustered 178 samples (rows) × 13 features")


@pytest.mark.parametrize("name", EXPRESSION)
def test_expression_sets_run_and_are_not_z_scored(local, shared_data, name):
    dataset = local.upload(shared_data / f"expression/{name}.tsv.gz", items="columns")
    labels = pd.read_csv(shared_data / f"expression/{name}.labels.tsv", sep="\t", dtype=str)
    for preprocess in [Preprocess(reduce=False), Preprocess(reduce=False, top_features=50)]:
        result = local.run(plain(dataset, preprocess=preprocess))
        assert result.preprocessing.scale == "none"
        assert result.ids == labels["sample"].tolist()
        assert result.preprocessing.imputed == (12_269 if name == "lymphoma_alizadeh" else 0)


def test_a_table_that_may_be_genes_by_samples_is_asked_about(local, shared_data):
    with pytest.raises(InvalidInput, match=r"items=columns.*items=rows"):
        local.submit(plain(local.upload(shared_data / "expression/srbct_khan.tsv.gz")))


SMALL = "id,x,y,z\na,1,2,3\nb,1,2,3\nc,4,4,4\nd,9,1,NA\ne,1,2,3\nf,-1,5,2\n"


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"k": 5}, "`k` = 5 is larger than the subsample"),
        ({"k": 5, "item_fraction": 1}, "larger than the number of distinct items, 4"),
        ({"metric": "pearson"}, "'c' are constant"),
        ({"preprocess": Preprocess(impute="none")}, "'d'"),
        ({"preprocess": Preprocess(pca=4)}, "preprocess.pca"),
        ({"preprocess": Preprocess(log2=True)}, "preprocess.log2"),
        ({"metric": "jaccard"}, "jaccard"),
        ({"algorithm": "kmeans", "metric": "chebyshev"}, "PAM"),
    ],
)
def test_a_doomed_job_is_refused_at_submission(local, tmp_path, parameters, words):
    with pytest.raises(InvalidInput, match=words):
        local.submit(plain(upload_text(local, tmp_path, SMALL), **parameters))


@pytest.mark.parametrize(("name", "value"), [("k", 1), ("k", []), ("k", "two"), ("item_fraction", 0), ("resample", 5)])
def test_a_bad_parameter_is_named(embedded, three, name, value):
    answer = embedded.http().post("/v1/jobs", json={"kind": "consensus", "dataset": three.id, name: value})
    assert (answer.status_code, answer.headers["content-type"]) == (422, "application/problem+json")
    assert f"`{name}`" in answer.json()["detail"]


def test_an_item_that_turns_constant_is_named_when_the_job_fails(local, tmp_path):
    dataset = upload_text(local, tmp_path, "id,x,y,z\na,1,9,0\nflat,5,5,0.1\nc,9,1,0\nd,0,7,0.1\n")
    with pytest.raises(JobFailed, match="'flat'"):
        local.run(plain(dataset, metric="pearson", preprocess=Preprocess(top_features=2, scale="none")))


def test_pairs_never_drawn_together_are_reported_and_left_empty(local, three, tmp_path):
    result = local.run(plain(three, resamples=2, item_fraction=0.5, k=2))
    matrix = sheet_of(local, result, "consensus_k2.csv", tmp_path).set_index("id")
    assert 2 * result.unsampled_pairs == matrix.isna().to_numpy().sum() > 0
    np.testing.assert_allclose(np.load(local.download(result, "consensus.npy", tmp_path)), [matrix], rtol=1e-15)
    assert any("never drawn together" in warning for warning in result.warnings)


@pytest.mark.parametrize("n", [20, 5000])
def test_the_report_is_whole_and_light_at_20_items_and_at_5000(local, browser, tmp_path, n):
    table = pd.DataFrame(planted([n // 2, n // 4, n // 4], 8)[0], [f"<script>alert({i})</script>$" for i in range(n)])
    result = local.run(plain(local.upload(table, items="rows"), k=[2, 3, 4], resamples=20))
    report = local.download(result, "report.html", tmp_path)
    page = open_report(browser, report)
    assert f"{result.k} clusters" in page.inner_text("h1")
    assert page.locator("img").count() >= 8
    assert page.locator("script:not([type='application/json'])").count() == 1
    assert "Monti" in page.inner_text("main")
    assert report.stat().st_size < 3e6


def test_a_fill_value_that_would_round_the_rest_away_is_named(local):
    points = planted([20, 20, 20], 4)[0]
    points[6, 0] = 9.97e36
    for kind in ("consensus", "cluster", "ensemble", "linkage_grid"):
        with pytest.raises(JobFailed, match="They are in items: '7'"):
            local.run({"kind": kind, "dataset": local.upload(points).id})


def test_values_too_large_to_add_up_are_refused(local):
    dataset = local.upload(np.random.default_rng(0).normal(size=(20, 3)) * 1e307)
    with pytest.raises(InvalidInput, match="too large to add up"):
        local.submit(Consensus(dataset=dataset.id))
