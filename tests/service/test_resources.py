"""Idempotency, labels, paging, inline tables and deletion."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from testbed.requests import TABLE, csv_of, endless, finished, refusal, small, submit, upload


def ids(http, path, **query):
    return [item["id"] for item in http.get(path, params=query).raise_for_status().json()["items"]]


def stored(deployment, *owners):
    places = [
        ("chunks", "owner"),
        ("tags", "owner"),
        ("job_inputs", "job_id"),
        ("tasks", "job_id"),
        ("parts", "job_id"),
    ]
    queries = [f"SELECT count(*) FROM {table} WHERE {column} = :id" for table, column in places]
    return sum(deployment.sql(query, id=id)[0][0] for id in owners for query in queries)


@pytest.mark.parametrize("route", ["jobs", "batches", "datasets"])
def test_twin_requests_with_one_key_create_one_thing(deployment, http, route):
    def post(seed, client=http):
        job = small({"text": TABLE}, seed=seed)
        body = {"jobs": {"json": job}, "batches": {"json": {"jobs": [job]}}, "datasets": {"content": csv_of(seed=seed)}}
        return client.post(f"/v1/{route}", headers={"Idempotency-Key": "plate 17"}, **body[route])

    with ThreadPoolExecutor(6) as pool:
        (id,) = {response.raise_for_status().json()["id"] for response in pool.map(post, [0] * 6)}
    assert ids(http, f"/v1/{route}") == [id] == [post(0).json()["id"]]
    assert len(ids(http, "/v1/datasets")) == 1
    assert refusal(post(1)) == (422, "idempotency_key_reused")
    assert post(1, deployment.http(deployment.new_project())).raise_for_status().json()["id"] != id


def test_an_upload_with_a_used_key_is_judged_before_its_file_is_read(http):
    def post(content):
        return http.post("/v1/datasets", headers={"Idempotency-Key": "plate 18"}, content=content)

    assert refusal(post(b"id,a\n")) == (422, "unreadable_file")
    post(csv_of()).raise_for_status()
    assert refusal(post(b"id,a\n")) == (422, "idempotency_key_reused")


def test_things_are_found_by_the_callers_own_words(http):
    odd = "50% 'a_b' \"ü\"; --"
    dataset = upload(http, external_id=odd, tags=["a", odd])
    upload(http, tags="a")
    both = finished(http, small(dataset, external_id=odd, tags=["a", "b", "a"]))
    one = finished(http, small(dataset, external_id="other", tags=["a"]))
    assert (both["external_id"], both["tags"]) == (odd, ["a", "b"])
    assert "tags" not in both["spec"]
    assert ids(http, "/v1/datasets", external_id=odd) == ids(http, "/v1/datasets", tag=odd) == [dataset]
    assert ids(http, "/v1/jobs", tag="a", state="succeeded", kind="consensus") == [one["id"], both["id"]]
    assert ids(http, "/v1/jobs", tag=["a", "b"]) == ids(http, "/v1/jobs", external_id=odd) == [both["id"]]
    assert ids(http, "/v1/jobs", external_id="%") == ids(http, "/v1/jobs", state="failed") == []
    assert refusal(http.get("/v1/jobs", params={"tags": "a"})) == (422, "invalid_parameter")


def test_paging_meets_each_job_once_while_others_come_and_go(http):
    def add(count):
        return [job["id"] for job in http.post("/v1/batches", json={"jobs": [{}] * count}).json()["jobs"]]

    expected, seen, query = add(53), [], {"limit": 10}
    while True:
        page = http.get("/v1/jobs", params=query).json()
        seen += [job["id"] for job in page["items"]]
        if page["next_cursor"] is None:
            break
        query["cursor"] = page["next_cursor"]
        add(2)
        http.delete(f"/v1/jobs/{seen[-1]}").raise_for_status()
    assert sorted(seen) == sorted(expected)
    assert refusal(http.get("/v1/jobs", params={"cursor": "x"})) == (422, "invalid_parameter")


def test_an_inline_table_gives_what_an_uploaded_one_does_and_goes_with_its_job(deployment, http):
    lines = [line.split(",") for line in TABLE.splitlines()]
    rows = [lines[0], *([id, *map(float, cells)] for id, *cells in lines[1:])]
    uploaded = upload(http)
    jobs = [finished(http, small(source)) for source in (uploaded, {"text": TABLE}, {"rows": rows})]
    first, *others = (http.get(f"/v1/jobs/{job['id']}/result").json() for job in jobs)
    assert all((other["ids"], other["by_k"]) == (first["ids"], first["by_k"]) for other in others)
    assert refusal(http.post("/v1/jobs", json=small({"text": TABLE}, k=99))) == (422, "k_too_large")
    assert refusal(http.post("/v1/jobs", json=small({}))) == (422, "invalid_parameter")
    for job in jobs:
        http.delete(f"/v1/jobs/{job['id']}").raise_for_status()
    assert ids(http, "/v1/datasets") == [uploaded]
    assert stored(deployment, *(job["spec"]["dataset"] for job in jobs[1:])) == 0


def test_what_is_in_use_is_deleted_only_by_a_cascade(deployment, http):
    dataset, fresh = upload(http, tags="t"), upload(http, csv_of(seed=1))
    model = finished(http, small(dataset, tags=["t"]))["id"]
    user = finished(http, {"kind": "characterize", "job": model})["id"]
    http.get(f"/v1/jobs/{model}/files/assignments.csv").raise_for_status()
    for path in (f"/v1/datasets/{dataset}", f"/v1/jobs/{model}"):
        assert refusal(http.delete(path)) == (409, "in_use")
        assert user in http.delete(path).json()["detail"]
    assert stored(deployment, dataset, model, user) > 0
    assert http.delete(f"/v1/datasets/{dataset}?cascade=true").status_code == 204
    assert stored(deployment, dataset, model, user) == 0
    assert (ids(http, "/v1/jobs"), ids(http, "/v1/datasets")) == ([], [fresh])
    assert refusal(http.delete(f"/v1/datasets/{dataset}")) == (404, "dataset_not_found")


def test_an_unfinished_job_is_deleted_only_by_a_cascade(deployment, http):
    job = submit(http, endless(http))["id"]
    assert refusal(http.delete(f"/v1/jobs/{job}")) == (409, "in_use")
    assert http.delete(f"/v1/jobs/{job}?cascade=true").status_code == 204
    assert stored(deployment, job) == 0


def test_a_form_uploads_like_a_plain_body(http):
    form = http.post("/v1/datasets", files={"file": ("plate.csv", TABLE)}).json()
    plain = http.post("/v1/datasets?filename=plate.csv", content=TABLE).json()
    assert form | {"id": "", "created_at": ""} == plain | {"id": "", "created_at": ""}
    assert form["sha256"] == hashlib.sha256(TABLE.encode()).hexdigest()


def test_json_may_begin_with_a_byte_order_mark(http):
    assert http.post("/v1/jobs", content=json.dumps(small(upload(http))).encode("utf-8-sig")).status_code == 202


def test_a_form_may_hold_the_options(http):
    def send(query="", **fields):
        return http.post(f"/v1/datasets?{query}", files={"file": ("plate.csv", TABLE)}, data=fields)

    turned = send(items="columns", filename="turned.csv", tags=["a", "b"]).json()
    assert (turned["n_items"], turned["filename"], turned["tags"]) == (4, "turned.csv", ["a", "b"])
    assert send(annotation_columns="x0").json()["annotations"] == ["x0"]
    assert send("annotation_columns=x0,x1").json()["annotations"] == ["x0", "x1"]
    assert send("items=rows", items="columns").json()["n_items"] == 20
    assert refusal(send(items="diagonal")) == (422, "invalid_parameter")


def test_a_body_of_several_megabytes_is_hashed_whole(http):
    body = csv_of((200, 200), 900).encode()
    assert len(body) > 2 * 2**20
    assert http.post("/v1/datasets", content=body).json()["sha256"] == hashlib.sha256(body).hexdigest()


def test_files_fetched_in_turn_are_each_their_own_jobs(http):
    """The subprocess that makes them keeps the last job open."""
    jobs = {size: finished(http, small(upload(http, csv_of((size, size)))))["id"] for size in (6, 9)}
    for name in ("assignments.csv", "consensus_k2.csv"):
        for size, job in jobs.items():
            assert len(http.get(f"/v1/jobs/{job}/files/{name}").text.splitlines()) == 1 + 2 * size
    http.delete(f"/v1/jobs/{job}").raise_for_status()
    assert refusal(http.get(f"/v1/jobs/{job}/files/consensus_k3.csv")) == (404, "job_not_found")


def test_a_file_uploaded_again_shares_its_data_within_its_project_until_the_last_copy_goes(deployment, http):
    first, again, turned = upload(http, tags="a"), upload(http, tags="b"), upload(http, items="columns")
    foreign = upload(deployment.http(deployment.new_project()))
    owners = dict(deployment.sql("SELECT id, data_owner FROM datasets"))
    assert [owners[id] for id in (first, again, turned, foreign)] == [first, first, turned, foreign]
    assert ids(http, "/v1/datasets", tag="b") == [again]
    http.delete(f"/v1/datasets/{first}").raise_for_status()
    finished(http, small(again))
    http.delete(f"/v1/datasets/{again}?cascade=true").raise_for_status()
    assert stored(deployment, first, again) == 0


def test_a_quoted_key_is_the_bare_one_and_every_prefer_header_counts(http):
    def post(key):
        headers = [("Idempotency-Key", key), ("Prefer", "respond-async"), ("Prefer", "wait=200")]
        return http.post("/v1/jobs", json=small({"text": TABLE}), headers=headers).json()

    bare = post('plate "17"')
    assert (bare["state"], bare["id"]) == ("succeeded", post(r'"plate \"17\""')["id"])
