"""`pick`, through the service."""

import numpy as np
import pytest
from rdkit.ML.Cluster.Butina import ClusterData
from scipy.spatial.distance import pdist, squareform

from consensa import InvalidInput, JobFailed
from consensa.kinds.cluster import Cluster
from consensa.kinds.pick import Pick
from testbed.data import planted, sheet_of

STRATEGIES = ["one_per_cluster", "proportional", "diverse"]


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("count", [2, 12, 40, 55])
def test_the_list_is_exact_and_honours_both_lists(local, library, drugs, similarity, strategy, count, tmp_path):
    ids, include = [drug["id"] for drug in drugs], ["oxazepam", "diazepam"]
    exclude = ["ampicillin", "amoxicillin", "caffeine", "procaine", "pefloxacin"]
    options = {"count": count, "strategy": strategy, "include": include, "exclude": exclude, "backups": 2}
    result = local.run(Pick(dataset=library, max_distance=0.61, **options))
    picked, spares = [pick.id for pick in result.picks], [b.id for pick in result.picks for b in pick.backups]
    assert sheet_of(local, result, "picks.csv", tmp_path)["id"].tolist() == picked
    assert (len(picked), picked[:2]) == (count, include)
    assert len({*picked, *spares, *exclude}) == count + len(spares) + len(exclude)
    nearest = 1 - similarity[[ids.index(id) for id in picked]].max(axis=0)
    assert result.coverage == pytest.approx(np.mean(nearest <= 0.61))
    assert sum(pick.covers for pick in result.picks) == np.sum(nearest <= 0.61)
    assert sheet_of(local, result, "coverage.csv", tmp_path)["distance"].tolist() == pytest.approx(nearest, abs=1e-6)


def test_one_a_cluster_takes_the_centres_of_rdkits_largest_clusters(local, library, drugs, similarity):
    clusters = sorted(ClusterData(1 - similarity, 60, 0.61, isDistData=True), key=len, reverse=True)[:10]
    result = local.run(Pick(dataset=library, count=10, max_distance=0.61))
    for pick, (centre, *others) in zip(result.picks, clusters, strict=True):
        assert (pick.id, pick.cluster_size) == (drugs[centre]["id"], len(others) + 1)
        assert pick.backups[0].id in [drugs[other]["id"] for other in others]
        assert pick.backups[0].distance == pytest.approx(1 - similarity[centre, others].max(), abs=1e-6)
    assert result.coverage > result.random_coverage


def test_an_excluded_centre_is_replaced_from_its_cluster(local, library):
    first = local.run(Pick(dataset=library, count=1, max_distance=0.61)).picks[0]
    second = local.run(Pick(dataset=library, count=1, max_distance=0.61, exclude=[first.id, "unobtainium"]))
    assert (second.picks[0].cluster, second.picks[0].id != first.id) == (first.cluster, True)
    assert any("unobtainium" in warning for warning in second.warnings)


def test_each_diverse_pick_is_the_farthest_from_those_before(local, library, drugs, similarity):
    ids = [drug["id"] for drug in drugs]
    picks = [ids.index(pick.id) for pick in local.run(Pick(dataset=library, count=15, strategy="diverse")).picks]
    for rank in range(1, 15):
        closeness = similarity[picks[:rank]].max(axis=0)
        assert closeness[picks[rank]] == pytest.approx(closeness.min())


def test_a_job_gives_its_dataset_settings_and_medoids(local, library):
    job = local.run(Cluster(dataset=library, k=6, fingerprint="maccs"))
    result = local.run(Pick(job=job.provenance.job, count=6))
    assert {(p.cluster, p.id) for p in result.picks} == {(c.cluster, c.medoid) for c in job.compounds.clusters}
    assert (result.provenance.parameters["fingerprint"], result.warnings) == ("maccs", [])
    assert "more than one" in local.run(Pick(job=job.provenance.job, count=7)).warnings[0]
    with pytest.raises(JobFailed, match="did not cluster"):
        local.run(Pick(job=job.provenance.job, dataset=local.sample("wine").id))


def test_a_table_is_picked_in_proportion_to_its_clusters(local):
    points, labels = planted([100, 60, 40], 5, separation=12)
    job = local.run(Cluster(dataset=local.upload(points).id, k=3)).provenance.job
    result = local.run(Pick(job=job, count=10, strategy="proportional"))
    assert np.bincount([labels[int(pick.id) - 1] for pick in result.picks]).tolist() == [5, 3, 2]
    assert all(labels[int(pick.backups[0].id) - 1] == labels[int(pick.id) - 1] for pick in result.picks)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_distances_need_no_threshold(local, strategy):
    points, labels = planted([20, 20, 20], 4, separation=15)
    dataset = local.upload(squareform(pdist(points)), type="distances").id
    result = local.run(Pick(dataset=dataset, count=3, strategy=strategy))
    assert sorted(labels[int(pick.id.lstrip("V")) - 1] for pick in result.picks) == [0, 1, 2]


def test_the_defaults_pick_a_tenth(local, library):
    result = local.run(Pick(dataset=library))
    assert (len(result.picks), result.max_distance) == (6, 0.35)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"count": 61}, InvalidInput, "there are 60"),
        ({"count": 1, "include": ["aspirin", "caffeine"]}, InvalidInput, "`count` is 1"),
        ({"include": ["aspirin"], "exclude": ["aspirin"]}, InvalidInput, "in both"),
        ({"hit": "NSAID"}, InvalidInput, "do not guide"),
        ({"dataset": ""}, InvalidInput, "Give a `dataset`"),
        ({"include": ["asprin"]}, JobFailed, "'asprin'"),
        ({"count": 60, "exclude": ["aspirin"]}, JobFailed, "59 items are left"),
    ],
)
def test_a_list_that_cannot_be_made_is_refused(local, library, options, error, message):
    with pytest.raises(error, match=message):
        local.run(Pick(**{"dataset": library, **options}))
