"""What a LIMS needs beside models: recipes, a batch's table and warnings, scopes, dates and dry runs."""

import csv
import io
import json
from datetime import timedelta

import pytest

from consensa import Cluster, Forbidden, InvalidInput
from testbed.requests import TABLE, csv_of, endless, finished, refusal, small, upload

WAIT = {"Prefer": "wait=200"}
PLATE = "id,x0,x1,x2,x3\np1,0,1,2,3\np2,4,5,6,7\n"
SHORT_PLATE = "id,x0,x1,x2\n=1+1,0,1,2\nµ2,4,5,6\n"


def with_model(http):
    job = finished(http, {"kind": "cluster", "dataset": upload(http), "k": 2})["id"]
    http.post("/v1/models", json={"name": "panel", "job": job}).raise_for_status()
    return job


def plate(text=PLATE, **fields):
    return {"kind": "assign", "model": "panel", "dataset": {"text": text}, **fields}


def test_a_recipe_fills_the_reading_and_the_parameters_and_the_request_wins(deployment, key):
    lab, marked = deployment.client(key), TABLE + "gap,-999,0,0,0\n"
    parameters = {"k": 3, "linkage": "average", "preprocess": {"scale": "zscore", "impute": "mean"}}
    lab.save_recipe("elisa", kind="cluster", parameters=parameters, reading={"missing_values": ["-999"]})
    job = lab.submit({"recipe": "elisa", "dataset": {"text": marked}, "preprocess": {"impute": "median"}})
    assert (job.recipe, job.spec["k"], job.spec["linkage"]) == ("elisa@1", [3], "average")
    assert (job.spec["preprocess"]["scale"], job.spec["preprocess"]["impute"]) == ("zscore", "median")
    assert lab.dataset(job.spec["dataset"]).facts.n_missing == 1
    assert deployment.http(key).post("/v1/datasets?recipe=elisa", content=marked).json()["facts"]["n_missing"] == 1
    unread = deployment.http(key).post("/v1/datasets", content=marked).json()["id"]
    with pytest.raises(InvalidInput, match="without the recipe's 'missing_values'"):
        lab.submit({"dataset": unread}, recipe="elisa")

    second = lab.save_recipe("elisa", job=lab.wait(job).id, parameters={"k": 2})
    assert (second.version, second.parameters["linkage"], second.parameters["k"]) == (2, "average", 2)
    assert lab.dry_run(Cluster(dataset=job.spec["dataset"]), recipe="elisa").spec["k"] == [2]
    assert lab.dry_run(Cluster(dataset=job.spec["dataset"]), recipe="elisa@1").spec["k"] == [3]


@pytest.mark.parametrize(
    "fields",
    [{}, {"kind": "cluster", "parameters": {"k": 1}}, {"kind": "cluster", "parameters": {"dataset": "ds_1"}}],
)
def test_a_recipe_that_could_never_run_is_refused(local, fields):
    with pytest.raises(InvalidInput):
        local.save_recipe("wrong", **fields)


def test_a_batch_has_one_table_and_counts_its_jobs_with_warnings(strict):
    http = strict.http(strict.new_project())
    with_model(http)
    jobs = [plate(external_id="P1"), plate("id,q\na,1\nb,2\n"), plate(SHORT_PLATE, external_id="P3")]
    batch = http.post("/v1/batches", json={"jobs": jobs, "callback_url": f"{strict.url}/x"}, headers=WAIT).json()
    assert (batch["with_warnings"], [job["n_warnings"] for job in batch["jobs"]]) == (1, [0, 0, 1])
    assert batch["failures"][0]["error"]["features"] == ["x0", "x1", "x2", "x3"]
    [(body,)] = strict.sql("SELECT body FROM callbacks WHERE about = :id", id=batch["id"])
    assert json.loads(body)["data"]["with_warnings"] == 1

    def rows():
        table = http.get(f"/v1/batches/{batch['id']}/files/assignments.csv").raise_for_status()
        return [(row["id"], row["external_id"], row["index"], row["model_version"]) for row in read(table.content)]

    def read(content):
        return csv.DictReader(io.StringIO(content.decode("utf-8-sig")))

    first = [("p1", "P1", "0", "1"), ("p2", "P1", "0", "1")]
    assert rows() == [*first, ("'=1+1", "P3", "2", "1"), ("µ2", "P3", "2", "1")]
    http.delete(f"/v1/jobs/{batch['jobs'][2]['id']}").raise_for_status()
    assert rows() == first
    assert refusal(http.get(f"/v1/batches/{batch['id']}/files/none.csv")) == (404, "file_not_found")


def test_an_unfinished_batch_has_no_table(http):
    batch = http.post("/v1/batches", json={"jobs": [endless(http)]}).json()
    assert refusal(http.get(f"/v1/batches/{batch['id']}/files/assignments.csv")) == (409, "no_result")


def test_a_key_can_be_read_only_or_limited_to_assign(embedded):
    def key(scope):
        return embedded.command("keys", "create", "--project", "scoped", "--scope", scope).strip()

    full, reader, assign_key = embedded.http(key("full")), embedded.http(key("read")), key("assign")
    assigner = embedded.http(assign_key)
    training = with_model(full)
    mixed = full.post("/v1/batches", json={"jobs": [plate(), small({"text": TABLE})]}, headers=WAIT).json()["id"]
    own = finished(assigner, plate())
    batch = assigner.post("/v1/batches", json={"jobs": [plate(), {}]}, headers=WAIT).json()["id"]

    assert own["submitted_by"] == embedded.sql("SELECT id FROM api_keys WHERE scope = 'assign'")[0][0]
    assert len(full.get("/v1/jobs", params={"submitted_by": own["submitted_by"]}).json()["items"]) == 3
    assert {job["kind"] for job in assigner.get("/v1/jobs").json()["items"]} == {"assign"}
    assert [each["id"] for each in assigner.get("/v1/batches").json()["items"]] == [batch]
    for path in (f"jobs/{own['id']}/files/assignments.csv", f"batches/{batch}/files/assignments.csv", "models/panel"):
        assert assigner.get(f"/v1/{path}").is_success
        assert reader.get(f"/v1/{path}").is_success
    for path in (f"jobs/{training}", f"jobs/{training}/result", f"batches/{mixed}", "datasets", "callbacks/secret"):
        assert refusal(assigner.get(f"/v1/{path}")) == (403, "key_scope")
    with pytest.raises(Forbidden):
        embedded.client(assign_key).submit_batch([plate(), small({"text": csv_of(seed=5)})])
    assert refusal(reader.get("/v1/callbacks/secret")) == (403, "key_scope")
    paths = full.get("/openapi.json").json()["paths"]
    del paths["/v1/session"]  # Any key may sign in and out.
    for path, methods in paths.items():
        url = path.format(id=own["id"], name="panel@1")
        for method in methods.keys() - {"get"}:
            assert refusal(reader.request(method, url)) == (403, "key_scope"), path
        if "delete" in methods:
            assert refusal(assigner.delete(url)) == (403, "key_scope"), path


def test_lists_filter_by_date(deployment, key):
    lab = deployment.client(key)
    first, second = (lab.run(small({"text": TABLE}, seed=seed)).provenance.job for seed in (0, 1))
    time = lab.job(second).created_at
    assert [job.id for job in lab.jobs(created_after=time)] == [second]
    assert [job.id for job in lab.jobs(created_before=time)] == [first]
    assert len(list(lab.datasets(created_before=(time + timedelta(days=1)).date()))) == 2
    assert not list(lab.datasets(created_after=(time + timedelta(days=1)).date()))


def test_a_dry_run_resolves_and_estimates_and_leaves_nothing(http):
    request = {"kind": "cluster", "dataset": {"text": TABLE}}
    answer = http.post("/v1/jobs?dry_run=true", json=request)
    assert answer.status_code == 200
    assert http.get("/v1/jobs").json()["items"] == http.get("/v1/datasets").json()["items"] == []
    dry = answer.json()
    assert dry["spec"] | {"dataset": ""} == finished(http, request)["spec"] | {"dataset": ""}
    assert dry["seconds"] > 0
    assert 0 < dry["memory"] < dry["memory_limit"]
    assert refusal(http.post("/v1/jobs?dry_run=true", json=request | {"k": 99})) == (422, "k_too_large")


def test_a_limited_key_gets_no_other_kind_by_a_repeat_or_a_refusal(embedded):
    def key(scope):
        return embedded.http(embedded.command("keys", "create", "--project", "repeats", "--scope", scope).strip())

    full, assigner, job = key("full"), key("assign"), small({"text": TABLE})
    for path, body in {"/v1/jobs": job, "/v1/batches": {"jobs": [job]}}.items():
        full.post(path, json=body, headers={"Idempotency-Key": "a"}).raise_for_status()
        assert refusal(assigner.post(path, json=body, headers={"Idempotency-Key": "a"})) == (403, "key_scope")
    assert refusal(assigner.post("/v1/batches", json={"jobs": [job | {"tags": 5}]})) == (403, "key_scope")


def test_an_uploads_idempotency_key_is_stored_as_earlier_releases_stored_it(embedded):
    """The hash is the one that 0.2.0 gives this request, so a repeat after an upgrade finds its dataset."""
    http = embedded.http(embedded.new_project())
    http.post("/v1/datasets?items=rows", content="id,x\na,1\nb,2\n", headers={"Idempotency-Key": "kept"})

    stored = embedded.sql("SELECT fingerprint FROM datasets WHERE idempotency_key = 'kept'")[0][0]
    assert stored == "2db7e73872a2509c89cd5a01da238a0be5b4f3c6dace305a77c3798f1d64b876"


def test_a_recipe_with_reading_options_takes_a_sample_by_name(local):
    local.save_recipe("by-rows", kind="cluster", parameters={"k": 3}, reading={"items": "rows"})
    assert local.dry_run({"dataset": "wine"}, recipe="by-rows").spec["k"] == [3]
    local.save_recipe("marked", kind="cluster", reading={"missing_values": ["-999"]})
    with pytest.raises(InvalidInput, match="without the recipe's 'missing_values'"):
        local.dry_run({"dataset": "wine"}, recipe="marked")
