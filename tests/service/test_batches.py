from consensa import Consensus
from consensa.jobs import Envelope
from consensa_store.database import in_project
from consensa_store.settings import Settings
from consensa_store.submission import JobRequest, Submitter
from testbed.requests import TABLE, endless, finished, refusal, small, submit, upload
from testbed.servers import wait_until

WAIT = {"Prefer": "wait=280"}


def test_bad_jobs_fail_alone_and_only_they_are_retried(http):
    dataset = upload(http)
    jobs = [
        small(dataset, external_id="good"),
        small(dataset, k=99, external_id="bad"),
        {"kind": "no such kind"},
        small(dataset, colour="red"),
        small({"text": ""}),
        small({"text": TABLE}, tags=["own"]),
    ]
    response = http.post("/v1/batches", json={"jobs": jobs, "tags": ["run-4"]}, headers=WAIT)
    batch = response.json()
    assert (response.status_code, response.headers["Location"]) == (202, f"/v1/batches/{batch['id']}")
    assert batch["state"] == "finished"
    assert batch["counts"] == {"queued": 0, "running": 0, "succeeded": 2, "failed": 4, "cancelled": 0}
    assert [job["index"] for job in batch["jobs"]] == list(range(6))
    codes = {job["index"]: job["error"]["code"] for job in batch["failures"]}
    assert codes == {1: "k_too_large", 2: "invalid_parameter", 3: "invalid_parameter", 4: "unreadable_file"}
    assert http.get(f"/v1/jobs/{batch['jobs'][5]['id']}").json()["tags"] == ["own", "run-4"]

    again = http.post(f"/v1/batches/{batch['id']}/retry", headers=WAIT).json()
    assert again["retry_of"] == batch["id"]
    assert {job["index"]: job["error"]["code"] for job in again["jobs"]} == codes
    assert again["jobs"][0]["external_id"] == "bad"
    assert http.get(f"/v1/batches/{batch['id']}").json() == batch


def test_an_entry_that_is_no_object_fails_alone(http):
    jobs = [None, "consensus", [small("ds_1")], 7, small(upload(http))]
    batch = http.post("/v1/batches", json={"jobs": jobs}, headers=WAIT).json()
    assert [job["state"] for job in batch["jobs"]] == ["failed"] * 4 + ["succeeded"]
    assert {job["error"]["detail"] for job in batch["failures"]} == {"A job must be a JSON object."}
    assert http.post(f"/v1/batches/{batch['id']}/retry").json()["counts"]["failed"] == 4


def test_a_fault_in_checking_one_job_fails_that_job_alone(embedded, local):
    class Faulty(Consensus):
        def cost(self, inputs):
            raise ZeroDivisionError

    fields = small(upload(embedded.http()))
    orders = {n: JobRequest(fields, Envelope(), kind(**fields)) for n, kind in enumerate([Faulty, Consensus])}
    with in_project(embedded.engine, "default") as db:
        id = Submitter(db, Settings(), "default").submit_batch(orders, Envelope())
    faulty, sound = local.batch(id, wait=280).jobs
    assert (faulty.error.code, sound.state) == ("internal_error", "succeeded")


def test_a_batch_without_failures_has_nothing_to_retry(http):
    batch = http.post("/v1/batches", json={"jobs": [small(upload(http))]}, headers=WAIT).json()
    assert refusal(http.post(f"/v1/batches/{batch['id']}/retry")) == (409, "nothing_to_retry")


def test_a_small_job_passes_long_jobs_and_a_batch_of_ten_thousand(http):
    long = [submit(http, request)["id"] for request in [endless(http)] * 3]
    dataset = upload(http)
    assert refusal(http.post("/v1/batches", json={"jobs": [small(dataset)] * 10_001})) == (422, "invalid_parameter")
    batch = http.post("/v1/batches", json={"jobs": [small(dataset, seed=n) for n in range(10_000)]}).json()
    path = f"/v1/batches/{batch['id']}"
    assert len({job["id"] for job in batch["jobs"]}) == 10_000

    finished(http, small(dataset))
    wait_until(lambda: http.get("/v1/jobs", params={"batch": batch["id"], "state": "succeeded"}).json()["items"])
    assert {http.get(f"/v1/jobs/{id}").json()["state"] for id in long} <= {"queued", "running"}
    assert refusal(http.delete(path)) == (409, "in_use")
    cancelled = http.post(f"{path}/cancel").json()
    assert cancelled["state"] == "finished"
    assert cancelled["counts"]["cancelled"] + cancelled["counts"]["succeeded"] == 10_000
    assert cancelled["counts"]["cancelled"] > 5000
    assert [each["id"] for each in http.get("/v1/batches?state=finished").json()["items"]] == [batch["id"]]
    assert http.delete(path).status_code == 204
    assert http.get("/v1/jobs", params={"batch": batch["id"]}).json()["items"] == []
