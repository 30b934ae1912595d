import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import consensa
from consensa import Assign, Cluster, Compare, Consensus, Explore, InvalidInput
from testbed.subtypes import nested

TABLE, TRUTH = nested(np.random.default_rng(0), 60, 600)


def run(spec):
    return consensa.run(spec, progress=False)


def clustering_of(**labels):
    """A job whose clusters are these, by id."""
    points = pd.DataFrame({"x": 10.0 * pd.Series(labels), "y": np.linspace(0, 0.1, len(labels))})
    return run(Cluster(dataset=points, k=len(set(labels.values())), preprocess={"auto": False}))


def test_labels_are_matched_by_id_and_the_movers_are_named():
    first = clustering_of(a=0, b=0, c=0, d=0, e=1, f=1, g=1, only=1)
    second = clustering_of(g=0, f=0, e=0, d=0, c=1, b=1, a=1, new=2)
    result = run(Compare(jobs=[first, second], names=["id", "later"]))
    own, other = (dict(zip(result.ids, each.matched, strict=True)) for each in result.clusterings)
    assert [id for id in "abcdefg" if own[id] != other[id]] == result.moved == ["d"]
    assert (own["new"], other["only"], other["new"]) == (None, None, 3)
    assert result.ari[0][1] == pytest.approx(adjusted_rand_score([0, 0, 0, 0, 1, 1, 1], [0, 0, 0, 1, 1, 1, 1]))
    assert [fate.jaccard for fate in result.fates] == [[0.75], [0.75]]
    assert sorted(result.table("cross_table")["items"]) == [1, 3, 3]
    assert result.table("moved")["id"].tolist() == ["d"]
    assert "The other clustering keeps 85% of the samples in their clusters." in result.summary[2]
    assert ["'only'" in warning for warning in result.warnings] == [True, False]


def test_noise_and_assigned_items_can_be_compared():
    model = run(Cluster(dataset="wine", k=3, algorithm="kmeans"))
    dense = run(Cluster(dataset="wine", algorithm="hdbscan"))
    result = run(Compare(jobs=[model, run(Assign(dataset="wine", model=model)), dense]))
    assert result.clusterings[1].n_moved == 0
    assert result.clusterings[2].labels == dense.clusters
    assert result.ari[0][2] == pytest.approx(adjusted_rand_score(model.clusters, dense.clusters))
    assert result.file("report.html")


def test_true_clusters_survive_every_rerun_of_a_consensus():
    result = run(Compare(jobs=[run(Consensus(dataset=TABLE, k=3))]))
    assert [each.name for each in result.clusterings[1:]] == [
        *("hierarchical", "kmeans", "pam", "spectral", "250 features", "500 features", "seed 1", "seed 2", "seed 3")
    ]
    assert [fate.verdict for fate in result.fates] == ["survives"] * 3
    assert b"<h1>All 3 clusters are found again</h1>" in result.file("report.html")
    assert result.summary[0].endswith(
        "9 times, with one change each time: the algorithm (hierarchical, kmeans, pam and spectral), "
        "the features kept (250 and 500) or the random seed."
    )


def test_slices_of_one_cloud_do_not_survive_beside_a_true_cluster():
    values = np.random.default_rng(0).normal(size=(120, 300))
    values[:20, :40] += 5
    job = run(Cluster(dataset=values, k=4, algorithm="kmeans"))
    result = run(Compare(jobs=[job]))
    assert [fate.cluster for fate in result.fates if fate.verdict == "survives"] == [job.clusters[0]]


def test_a_rerun_is_the_job_that_its_name_says():
    result = run(
        Compare(
            jobs=[run(Explore(dataset=TABLE, k=[4], metric="euclidean", preprocess={"scale": "none"}))],
            algorithms=["pam"],
            top_features=[30],
        )
    )
    assert result.clusterings[1].labels == run(Cluster(dataset=TABLE, k=4, algorithm="pam")).clusters
    assert result.clusterings[2].labels == run(Cluster(dataset=TABLE, k=4, preprocess={"top_features": 30})).clusters


def test_reruns_of_a_job_without_clusters_say_whether_they_agree():
    job = run(Consensus(dataset=np.random.default_rng(0).normal(size=(50, 20))))
    result = run(Compare(jobs=[job], algorithms=["kmeans"], seeds=1))
    assert result.summary[1] == "The job found no clusters, and neither did 2 of its 2 reruns."


@pytest.mark.parametrize(
    ("others", "parameters", "named"),
    [
        (1, {"names": ["a"]}, "`names`"),
        (1, {"seeds": 2}, "`seeds`"),
        (0, {"top_features": [50]}, "`top_features` has 50"),
        (0, {"algorithms": ["pooled"]}, "pooled"),
        (0, {"algorithms": []}, "nothing to rerun"),
    ],
)
def test_bad_parameters_are_refused_by_name(others, parameters, named):
    with pytest.raises(InvalidInput, match=named):
        run(Compare(jobs=[run(Cluster(dataset="wine", k=3))] * (1 + others), **parameters))


def test_jobs_without_a_common_item_are_refused():
    with pytest.raises(InvalidInput, match="no item in common"):
        run(Compare(jobs=[clustering_of(a=0, b=1, c=1), clustering_of(d=0, e=1, f=1)]))
