"""Named models: their versions, their numbers, and what they keep from deletion."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from consensa import Assign, Cluster, Conflict, InvalidInput, NotFound
from consensa_store import retention
from testbed.requests import refusal

CENTRES = {"a": (0, 0, 0), "b": (20, 0, 0), "c": (0, 20, 0), "d": (0, 0, 20)}


def samples(groups, prefix="", seed=0, size=12):
    """Ids such as `a3` say which group a sample was drawn from."""
    random = np.random.default_rng(seed)
    rows = {f"{prefix}{group}{n}": random.normal(CENTRES[group]) for group in groups for n in range(size)}
    return pd.DataFrame.from_dict(rows, "index", columns=["x", "y", "z"])


def clustered(client, frame, k):
    return client.run(Cluster(dataset=client.upload(frame), k=k, preprocess={"scale": "none"}))


def numbers(client, model, groups):
    """The cluster that the model gives to each group."""
    result = client.run(Assign(dataset=client.upload(samples(groups, "new-", 9, size=2)), model=model))
    return dict(zip(groups, result.clusters[::2], strict=True))


@pytest.fixture
def lab(deployment, key):
    return deployment.client(key)


@pytest.fixture
def bench(embedded):
    return embedded.client(embedded.new_project())


def test_a_new_version_keeps_the_numbers_and_lists_the_samples_that_moved(lab):
    first = lab.save_model("panel", clustered(lab, samples("abc"), 3))
    again = samples("cba")
    again.loc["a0"] = CENTRES["b"]
    second = lab.save_model("panel", clustered(lab, again, 3), description="Re-measured.")
    before = numbers(lab, "panel@1", "abc")
    assert (first.version, first.changes, first.moved) == (1, None, [])
    assert second.renumbered
    assert numbers(lab, "panel", "abc") == before
    assert [move.model_dump() for move in second.moved] == [{"id": "a0", "was": before["a"], "now": before["b"]}]
    assert (second.changes.matched_by, second.changes.n_compared) == ("ids", 36)
    assert (lab.model("panel"), lab.model("panel@1")) == (second, first)
    assert [version.reference for version in lab.models(name="panel")] == ["panel@2", "panel@1"]


def test_other_samples_are_matched_by_placement_and_no_number_is_used_again(bench):
    bench.save_model("panel", clustered(bench, samples("abc"), 3))
    before = numbers(bench, "panel", "abc")
    second = bench.save_model("panel", clustered(bench, samples("dba", "later-", 1), 3))
    assert (second.changes.matched_by, second.changes.added, second.changes.retired) == (
        "placement",
        [4],
        [before["c"]],
    )
    assert numbers(bench, "panel", "abd") == {"a": before["a"], "b": before["b"], "d": 4}
    bench.delete_model(second)
    third = bench.save_model("panel", clustered(bench, samples("da", "last-", 2), 2))
    assert (third.version, third.changes.since, third.changes.added) == (3, 1, [5])


def test_equal_wells_are_not_taken_for_equal_samples(bench):
    wells = [f"{row}{column}" for row in "ABC" for column in range(1, 13)]
    bench.save_model("panel", clustered(bench, samples("abc").set_axis(wells), 3))
    shuffled = samples("abc", seed=1).sample(frac=1, random_state=3).set_axis(wells)
    second = bench.save_model("panel", clustered(bench, shuffled, 3))
    assert (second.changes.matched_by, second.moved) == ("placement", [])
    assert numbers(bench, "panel@2", "abc") == numbers(bench, "panel@1", "abc")


def test_a_model_can_be_saved_at_another_k_which_it_then_keeps(bench):
    job = clustered(bench, samples("abc"), [2, 3, 4])
    assert len(bench.save_model("coarse", job, k=2).sizes) == 2 != job.k
    assert len(set(numbers(bench, "coarse", "abc").values())) == 2
    with pytest.raises(InvalidInput, match="never changes"):
        bench.run(Assign(dataset=job.provenance.inputs[0].id, model="coarse", k=3))
    with pytest.raises(InvalidInput, match="2, 3, 4"):
        bench.save_model("fine", job, k=5)


def test_each_row_names_its_model_version_and_external_id(bench):
    bench.save_model("panel", clustered(bench, samples("ab"), 2))
    result = bench.run(Assign(dataset=bench.upload(samples("ab", size=2)), model="panel"), external_id="PLATE-1")
    assert result.provenance.parameters["model"] == "panel@1"
    labels = result.table()[["model_name", "model_version", "external_id"]]
    assert labels.values.tolist() == [["panel", 1, "PLATE-1"]] * 4


def test_neither_retention_nor_a_cascade_takes_a_saved_model(deployment, lab):
    job = clustered(lab, samples("ab"), 2)
    saved, year = lab.save_model("panel", job), 365 * 86_400
    deployment.sql(f"UPDATE jobs SET finished_at = finished_at - {year} WHERE id = :id", id=saved.job)
    deployment.sql(f"UPDATE datasets SET created_at = created_at - {year} WHERE id = :id", id=saved.dataset)
    retention.expire(deployment.engine, year / 2)
    for thing in (saved.job, saved.dataset):
        with pytest.raises(Conflict, match="panel@1"):
            lab.delete(thing, cascade=True)
    with pytest.raises(InvalidInput, match="panel@1"):
        lab.delete_model("panel")
    lab.delete_model("panel@1")
    retention.expire(deployment.engine, year / 2)
    for ask, name in ((lab.model, "panel"), (lab.job, saved.job), (lab.dataset, saved.dataset)):
        with pytest.raises(NotFound):
            ask(name)


def test_versions_saved_at_once_follow_one_another_and_a_repeat_adds_none(lab):
    job = clustered(lab, samples("ab"), 2)
    with ThreadPoolExecutor(6) as pool:
        saved = list(pool.map(lambda key: lab.save_model("panel", job, key=key), "aabbcc"))
    assert sorted(each.version for each in saved) == [1, 1, 2, 2, 3, 3]
    assert all(each.changes.since == each.version - 1 for each in saved if each.version > 1)


def test_a_model_belongs_to_its_project_and_needs_a_plain_name(embedded, bench):
    job = clustered(bench, samples("ab"), 2).provenance.job
    bench.save_model("panel", job)
    other = embedded.http(embedded.new_project())
    for method in ("GET", "DELETE"):
        assert refusal(other.request(method, "/v1/models/panel@1")) == (404, "model_not_found")
    assert refusal(other.post("/v1/models", json={"name": "mine", "job": job})) == (404, "job_not_found")
    for name in ("job_1", "a@1", "a b", "", "x" * 65, "a\n"):
        assert refusal(other.post("/v1/models", json={"name": name, "job": job})) == (422, "invalid_parameter")


def test_a_saved_version_has_its_address_as_location(embedded):
    http = embedded.http(embedded.new_project())
    assert http.post("/v1/recipes", json={"name": "a", "kind": "cluster"}).headers["location"] == "/v1/recipes/a@1"
    job = http.post(
        "/v1/jobs", json={"kind": "cluster", "dataset": "wine", "k": 3}, headers={"Prefer": "wait=200"}
    ).json()
    assert http.post("/v1/models", json={"name": "a", "job": job["id"]}).headers["location"] == "/v1/models/a@1"
