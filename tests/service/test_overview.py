"""The part of a result that the application's page loads."""

from collections import Counter

from testbed.requests import csv_of, small


def test_an_overview_has_the_sizes_and_nothing_of_each_item(deployment, key):
    lab = deployment.client(key)
    result = lab.run(small({"text": csv_of((14, 8), features=20)}, k=2))
    overview = lab.overview(result)
    assert (overview.summary, overview.files, overview.warnings) == (result.summary, result.files, result.warnings)
    assert overview.sizes == Counter(result.clusters) == {1: 14, 2: 8}
    assert (overview.is_clustering, overview.of_compounds, overview.new_dataset) == (True, False, None)
    assert '"s21"' not in overview.model_dump_json()


def test_a_job_that_has_none_stored_gives_the_same_one(embedded, local):
    result = local.run({"kind": "undersample", "dataset": "wine", "ratio": 1, "save": True})
    stored, job = local.overview(result), result.provenance.job
    assert (stored.sizes, stored.is_clustering, stored.new_dataset) == ({}, False, result.dataset)
    embedded.sql("DELETE FROM chunks WHERE owner = :job AND name LIKE 'file/%'", job=job)
    assert local.overview(result) == stored
