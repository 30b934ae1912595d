"""Jobs on some of a dataset's items or features, and trees of sub-clusters."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score

import consensa
from consensa import Assign, Characterize, Cluster, Compare, Consensus, InvalidInput
from testbed.subtypes import nested, tree_table
from tests.support.pages import open_report

TABLE, TRUTH = nested(np.random.default_rng(0), 120, 400)
LINEAGE = pd.DataFrame({"lineage": np.where(TRUTH < 2, "B", "T"), "age": np.arange(120)}, TABLE.index.rename("id"))
B = TABLE[TRUTH < 2]


def run(spec):
    return consensa.run(spec, progress=False)


@pytest.fixture(scope="module")
def dataset():
    return consensa.read(TABLE)


@pytest.fixture(scope="module")
def top(dataset):
    return run(Consensus(dataset=dataset, k=2))


@pytest.fixture(scope="module")
def tree(dataset):
    return run(Consensus(dataset=dataset, k=2, recursive=True, annotations=LINEAGE))


def test_a_subset_gives_what_an_upload_of_its_items_does_and_so_does_all_that_builds_on_it(dataset, top):
    uploaded = run(Consensus(dataset=B))
    by_cluster = run(Consensus(dataset=dataset, within=top, within_clusters=[top.clusters[0]]))
    by_value = run(Consensus(dataset=dataset, annotations=LINEAGE, where=["lineage=B"]))
    assert (uploaded.k, adjusted_rand_score(uploaded.clusters, TRUTH[TRUTH < 2])) == (2, 1)
    for subset in (by_cluster, by_value):
        assert (subset.ids, subset.by_k, subset.warnings) == (uploaded.ids, uploaded.by_k, [])
        assert subset.provenance.parameters["k"] == uploaded.provenance.parameters["k"]
        assert subset.file("clustered.gct") == uploaded.file("clustered.gct")
        assert b"Took the 80 of 120" in subset.file("report.html")
    traits = run(Characterize(job=by_value, annotations=LINEAGE))
    assert traits.markers == run(Characterize(job=uploaded)).markers
    assert traits.mismatches.without_items == []
    placed, expected = (run(Assign(dataset=dataset, model=model)) for model in (by_value, uploaded))
    assert (placed.n_items, placed.clusters, placed.distance) == (120, expected.clusters, expected.distance)
    assert all(fate.verdict == "survives" for fate in run(Compare(jobs=[by_value], algorithms=["pam"], seeds=0)).fates)


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        (["age>=100"], LINEAGE.age >= 100),
        (["lineage != B", "age<60"], (LINEAGE.lineage == "T") & (LINEAGE.age < 60)),
        (["age=3.0", "age=4", "age=5"], LINEAGE.age.between(3, 5)),
    ],
)
def test_conditions(dataset, where, expected):
    assert run(Cluster(dataset=dataset, annotations=LINEAGE, where=where)).ids == list(TABLE.index[expected])


def test_subsets_of_distances_of_labels_by_position_and_of_new_items(dataset, top, tmp_path):
    distances = pd.DataFrame(squareform(pdist(TABLE)), TABLE.index, TABLE.index)
    (tmp_path / "a.cls").write_text(f"120 2 1\n# B T\n{' '.join(LINEAGE.lineage)}\n")
    result = run(Cluster(dataset=distances, annotations=tmp_path / "a.cls", where=["class=B"], k=2))
    assert result.clusters == run(Cluster(dataset=B, k=2)).clusters
    assert run(Assign(dataset=dataset, model=top, annotations=LINEAGE, where=["lineage=B"])).ids == list(B.index)


def test_a_subset_of_molecules():
    whole = run(Cluster(dataset="drugs", k=3))
    part = run(Cluster(dataset="drugs", within=whole, within_clusters=[1], algorithm="butina"))
    assert part.ids == [id for id, cluster in zip(whole.ids, whole.clusters, strict=True) if cluster == 1]
    assert sum(part.sizes) == whole.sizes[0]
    assert part.file("report.html")


def test_the_memory_limit_is_that_of_the_subset(monkeypatch):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(6000, 8))).add_prefix("f")
    dataset = consensa.read(table.assign(site=np.where(table.index < 100, "a", "b")), items="rows")
    monkeypatch.setenv("CONSENSA_MEMORY_LIMIT", "100MB")
    assert run(Cluster(dataset=dataset, where=["site=a"])).n_items == 100
    with pytest.raises(InvalidInput, match=r"The subset has 5,900 items.*CONSENSA_MEMORY_LIMIT"):
        run(Cluster(dataset=dataset, where=["site=b"]))


def test_listed_features_are_clustered_after_depth_is_corrected_by_all(tmp_path):
    rng, raised = np.random.default_rng(1), np.arange(60) % 2
    means = np.outer(rng.uniform(0.5, 2, 60), np.exp(rng.normal(4, 1.5, 600)))
    means[raised == 1, :20] *= 3  # Corrected by the listed genes alone, this would pass for depth.
    means[:30, 100:200] *= np.resize([5, 0.2], 100)
    counts = (
        pd.DataFrame(rng.poisson(means * rng.lognormal(0, 0.2, means.shape)))
        .add_prefix("Gene")
        .rename(index="s{}".format)
    )
    (tmp_path / "panel.txt").write_text("\n".join(f"GENE{number}" for number in range(10, 20)) + "\nABSENT\n")
    result = run(Consensus(dataset=counts, features=list(counts.columns[:10]), feature_list=tmp_path / "panel.txt"))
    assert adjusted_rand_score(result.clusters, raised) == 1
    assert result.preprocessing.features == list(counts.columns[:20])
    assert "20 listed features" in result.preprocessing.summary
    assert result.table("absent_features")["feature"].tolist() == ["ABSENT"]
    assert run(Assign(dataset=counts, model=result)).clusters == result.clusters
    markers = run(Characterize(job=result)).table("markers")
    assert (len(markers), markers["used_in_clustering"].sum()) == (2 * 600, 2 * 20)


@pytest.mark.parametrize(
    ("parameters", "code", "named"),
    [
        ({"within_clusters": [1]}, "invalid_parameter", "`within`"),
        ({"within": True}, "invalid_parameter", "`within_clusters`"),
        ({"within": True, "within_clusters": [7]}, "unknown_cluster", "has 7"),
        ({"where": ["lineage"]}, "invalid_parameter", "'lineage' is no condition"),
        ({"where": ["sex=F"]}, "unknown_column", "'sex'"),
        ({"where": ["lineage=NK"]}, "unknown_value", "'NK'.*'B', 'T'"),
        ({"where": ["lineage>1"]}, "invalid_parameter", "'lineage'"),
        ({"where": ["age>500"]}, "empty_subset", "age>500"),
        ({"where": ["age=5"]}, "too_few_items", "1 item"),
        ({"where": ["age<6"], "k": 9}, "k_too_large", "subset has 6 items"),
        ({"features": ["TP53"]}, "unknown_features", "'TP53'"),
        ({"recursive": True, "null_references": 0}, "invalid_parameter", "`recursive`"),
    ],
)
def test_bad_subsets_are_refused_by_name(dataset, top, parameters, code, named):
    within = {"within": top} if "within" in parameters else {}
    with pytest.raises(InvalidInput, match=named) as raised:
        run({"kind": "consensus", "dataset": dataset, "annotations": LINEAGE, **parameters, **within})
    assert raised.value.code == code


def test_the_tree_finds_the_sub_clusters_and_stops_there(tree, top):
    assert [(node.path, node.k) for node in tree.tree.nodes] == [("all", 2), ("1", 2), ("1.1", 1), ("1.2", 1), ("2", 1)]
    assert (tree.k, adjusted_rand_score(tree.clusters, TRUTH)) == (3, 1)
    assert tree.tree.first_split.clusters == top.clusters
    assert sum(leaf.level for leaf in tree.tree.leaves) == pytest.approx(0.05)
    assert tree.table()["cluster"].tolist() == tree.clusters
    assert set(tree.table()["path"]) == {"1.1", "1.2", "2"}


def test_new_items_go_down_the_tree_and_its_leaves_have_markers(tree, top, dataset):
    new, truth = nested(np.random.default_rng(1), 60, 400)
    leaf_of = dict(zip(TRUTH, tree.clusters, strict=True))
    for cohort, standardize in ((new, False), (3 * new + np.arange(400), True)):
        placed = run(Assign(dataset=cohort, model=tree, standardize=standardize))
        assert placed.clusters == [leaf_of[label] for label in truth]
        assert all(other not in (None, own) for own, other in zip(placed.clusters, placed.runner_up, strict=True))
    groups = run(Characterize(job=placed)).reproduction
    assert [(group.path, group.cluster) for group in groups] == [("1", None), ("1.1", 1), ("1.2", 2), ("2", 3)]
    assert all(group.reproduces for group in groups)
    assert [profile.size for profile in run(Characterize(job=tree)).clusters] == tree.sizes
    assert run(Assign(dataset=dataset, model=tree, k=2)).clusters == top.clusters


def test_a_tree_of_views_and_a_subset_of_it():
    views = {"first": TABLE, "second": nested(np.random.default_rng(2), 120, 100)[0][5:]}
    tree = run(Consensus(views=views, k=2, recursive=True, resamples=40))
    assert adjusted_rand_score(tree.clusters, TRUTH) == 1
    assert run(Assign(views=views, model=tree, standardize=True)).clusters == tree.clusters
    assert run(Cluster(views=views, within=tree, within_clusters=[1, 2], k=2)).ids == list(B.index)


def test_a_subset_of_sparse_counts_is_that_of_the_dense_ones():
    counts = np.random.default_rng(3).poisson(np.exp(TABLE / 2 - 2))
    results = []
    for table in (counts, csr_matrix(counts)):
        dataset = consensa.read(table, items="rows")
        whole = run(Cluster(dataset=dataset, k=2))
        results.append(run(Cluster(dataset=dataset, within=whole, within_clusters=[1], k=2)))
    assert dataset.is_sparse
    assert (results[0].ids, results[0].clusters) == (results[1].ids, results[1].clusters)


def test_a_trees_report_and_files(tree, browser, tmp_path):
    tree.save(tmp_path)
    text = open_report(browser, tmp_path / "report.html").inner_text("body")
    assert "The tree" in text
    assert "prepared afresh" in text


@pytest.mark.parametrize("family", ["independent", "correlated", "counts"])
def test_the_recursion_seldom_splits_a_true_cluster(family):
    extra = 0
    for seed in range(6):
        values, labels = tree_table(family, seed, n=90)
        result = run(Consensus(dataset=consensa.read(values, items="rows"), recursive=True))
        extra += result.k > max(result.tree.first_split.k, labels.max() + 1)
    assert extra <= 1


def test_noise_gives_a_tree_of_one_leaf():
    result = run(Consensus(dataset=np.random.default_rng(0).normal(size=(60, 30)), recursive=True))
    assert (result.k, result.evidence, [node.cluster for node in result.tree.nodes]) == (1, "none", [1])
    assert result.figure("tree").svg


def test_pick_says_that_it_does_not_follow_a_list_of_features():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 4)), columns=["height", "mass", "pulse", "urea"])
    job = consensa.run(consensa.Cluster(dataset=table, features=["height", "mass"], k=3))
    assert any("go by all the features" in text for text in consensa.run(consensa.Pick(job=job, count=3)).warnings)
