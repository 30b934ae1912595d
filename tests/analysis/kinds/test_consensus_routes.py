"""A consensus job finds a route that fits its memory limit, or is refused."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from consensa import Consensus, InvalidInput
from consensa.schemas.matrix_use import needs_matrix, searches_points
from consensa_engine.cluster import narrow
from consensa_engine.cluster.kmeans import works_on_coordinates
from consensa_engine.space import Space
from testbed.data import planted, sheet_of
from testbed.servers import Deployment
from tests.support.pages import open_report

POINTS, TRUTH = planted([6000, 4000, 2000], 8, separation=6)


@pytest.fixture(scope="module")
def small_machine():
    with Deployment(memory_limit="300MB") as deployment:
        client = deployment.client()
        yield client, client.upload(POINTS, items="rows").id


@pytest.mark.parametrize(("algorithm", "words"), [(None, "through 1,250 of them"), ("kmeans", "sampled route")])
def test_many_items_take_a_route_that_fits_and_say_so(small_machine, browser, tmp_path, algorithm, words):
    client, dataset = small_machine
    result = client.run(Consensus(dataset=dataset, k=[2, 3, 4], resamples=30, algorithm=algorithm))
    assert (result.route, result.provenance.parameters["algorithm"]) == ("sampled", algorithm or "pooled")
    assert words in result.summary[0]
    assert 0 < result.pac_error < 0.001 if algorithm else result.pac_error == 0
    assert result.k == 3
    assert adjusted_rand_score(result.clusters, TRUTH) > 0.99
    assert sheet_of(client, result, "assignments.csv", tmp_path)["k3"].tolist() == result.at(3).labels
    matrix = sheet_of(client, result, "consensus_k3.csv", tmp_path).set_index("id")
    truth = TRUTH[matrix.index.astype(int) - 1]
    assert np.mean((matrix.to_numpy() > 0.5) == (truth[:, None] == truth)) > 0.99
    text = open_report(browser, client.download(result, "report.html", tmp_path)).inner_text("main")
    assert ("2,000" if algorithm else "1,250") in text


@pytest.mark.parametrize(
    "named", [{"algorithm": "hierarchical"}, {"algorithm": "pam"}, {"linkage": "ward"}, {"route": "exact"}]
)
def test_a_named_method_that_cannot_fit_is_refused_with_the_alternative(small_machine, named):
    client, dataset = small_machine
    with pytest.raises(InvalidInput, match=r"limit is 0\.30 GB.*kmeans on the sampled `route`") as caught:
        client.submit(Consensus(dataset=dataset, **named))
    assert caught.value.code == "memory_limit"


@pytest.mark.parametrize("shape", [(1199, 3), (1200, 3), (1500, 150), (1500, 151), (20_001, 3)])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "hamming"])
def test_the_estimate_knows_when_k_means_needs_no_matrix(local, shape, metric):
    points = np.random.default_rng(0).normal(size=shape)
    dataset = local.upload(points, items="rows")
    spec = Consensus(dataset=dataset.id, metric=metric)
    assert needs_matrix(spec, "kmeans", dataset) != works_on_coordinates(Space(points, metric))


@pytest.mark.parametrize("shape", [(1999, 6), (2000, 6), (2000, 7)])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_the_estimate_knows_which_tables_are_long_and_narrow(local, shape, metric):
    points = np.random.default_rng(0).normal(size=shape)
    dataset = local.upload(points, items="rows")
    assert searches_points(
        Consensus(dataset=dataset.id, metric=metric), "hierarchical", "ward", dataset
    ) == narrow.is_long_and_narrow(Space(points, metric))


def test_ward_on_a_narrow_table_runs_where_its_matrix_would_not_fit(small_machine):
    client, _ = small_machine
    points, truth = planted([6000, 4000, 2000], 3, separation=12)
    result = client.run(
        Consensus(dataset=client.upload(points, items="rows").id, k=[2, 3], resamples=10, linkage="ward")
    )
    assert (result.route, result.provenance.parameters["algorithm"]) == ("sampled", "hierarchical")
    assert adjusted_rand_score(result.at(3).labels, truth) > 0.99


@pytest.mark.parametrize(
    ("n", "named", "expected"),
    [
        (20_001, {}, "pooled"),
        (20_001, {"algorithm": "hierarchical"}, "hierarchical"),
        (20_001, {"linkage": "ward"}, "hierarchical"),
    ],
)
def test_very_many_items_keep_the_algorithm_that_is_named(local, n, named, expected):
    dataset = local.upload(planted([n - 10_000, 10_000], 3, separation=12)[0], items="rows").id
    job = local.submit(Consensus(dataset=dataset, **named))
    local.cancel(job)
    assert (job.spec["algorithm"], job.spec["linkage"], job.spec["route"]) == (expected, "ward", "sampled")


def test_the_estimate_counts_the_overlaps_of_many_clusters(small_machine):
    client, dataset = small_machine
    with pytest.raises(InvalidInput, match=r"needs about 8\.\d+ GB"):
        client.submit(Consensus(dataset=dataset, k=1000, algorithm="kmeans"))
