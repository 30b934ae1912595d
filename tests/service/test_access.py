"""Keys, projects, and the guard of a server that needs no key. The routes come from the OpenAPI document."""

import re

import httpx
import pytest

from consensa_service.api.loopback import is_loopback
from testbed.requests import TABLE, finished, refusal, small, upload

OPEN = {"/healthz", "/readyz", "/metrics"}


def routes(deployment):
    paths = httpx.get(f"{deployment.url}/openapi.json").json()["paths"]
    return [(method.upper(), path) for path, methods in paths.items() for method in methods]


def test_every_route_but_the_probes_needs_a_valid_key(production):
    with httpx.Client(base_url=production.url) as http:
        for method, path in routes(production):
            for headers, code in [({}, "key_required"), ({"Authorization": "Bearer csa_wrong"}, "key_invalid")]:
                response = http.request(method, re.sub(r"{\w+}", "x", path), headers=headers)
                assert response.status_code == 200 if path in OPEN else refusal(response) == (401, code), path


def test_no_route_shows_or_changes_another_projects_data(deployment, http):
    other = deployment.http(deployment.new_project())
    dataset, twin = upload(http, tags="shared", external_id="e"), upload(other)
    job = finished(http, small(dataset, tags=["shared"], external_id="e"))["id"]
    request = {"jobs": [small(dataset), small(dataset, k=99)]}
    batch = http.post("/v1/batches", json=request, headers={"Prefer": "wait=200"}).json()["id"]
    file = http.post("/v1/files", content=TABLE).json()["id"]
    ids = {"files": file, "datasets": dataset, "jobs": job, "batches": batch}
    for name in ("report", "files/assignments.csv"):
        http.get(f"/v1/jobs/{job}/{name}").raise_for_status()

    for method, path in routes(deployment):
        if "{id}" in path:
            mine = ids[path.split("/")[2]]
            url, absent = (path.format(id=id, name="assignments.csv") for id in (mine, f"{mine[:-24]}{'0' * 24}"))
            response = other.request(method, url, params={"cascade": True} if method == "DELETE" else {})
            assert response.status_code == 404, (method, path)
            assert refusal(response) == refusal(other.request(method, absent))
        elif method == "GET" and "{" not in path:
            assert not any(id in other.get(path).raise_for_status().text for id in ids.values()), path
    for query in ({"tag": "shared"}, {"external_id": "e"}, {"batch": batch}, {"q": "t.csv"}, {"input": dataset}):
        assert other.get("/v1/jobs", params=query).json()["items"] == []
    assert refusal(other.post("/v1/jobs", json=small(dataset))) == (404, "dataset_not_found")
    borrowed = other.post("/v1/batches", json={"jobs": [small(dataset)]}).json()
    assert borrowed["failures"][0]["error"]["code"] == "dataset_not_found"
    assert other.get("/v1/callbacks/secret").json() != http.get("/v1/callbacks/secret").json()

    # The same bytes in another project are another dataset, whose deletion takes nothing from the first.
    assert twin != dataset
    assert other.delete(f"/v1/datasets/{twin}").status_code == 204
    assert finished(http, small(dataset, seed=1))
    assert http.get(f"/v1/jobs/{job}/result").is_success


def test_a_job_cannot_build_on_another_projects_job(deployment, http):
    job = finished(http, small(upload(http)))["id"]
    other = deployment.http(deployment.new_project())
    request = {"kind": "characterize", "job": job}
    assert refusal(other.post("/v1/jobs", json=request)) == (404, "job_not_found")


def test_a_key_is_stored_hashed_and_ends_when_revoked(deployment):
    key = deployment.new_key("revoked-soon")
    http = deployment.http(key)
    assert http.get("/v1/jobs").is_success
    listing = deployment.command("keys", "list")
    assert key[4:] not in listing + str(deployment.sql("SELECT * FROM api_keys")) + deployment.api.log.read_text()
    deployment.command(
        "keys", "revoke", next(line for line in listing.splitlines() if "revoked-soon" in line).split()[0]
    )
    assert refusal(http.get("/v1/jobs")) == (401, "key_invalid")


def test_a_leaked_key_is_revoked_by_its_own_text(embedded):
    key = embedded.new_project()
    assert key not in embedded.command("keys", "revoke", key)
    assert refusal(embedded.http(key).get("/v1/jobs")) == (401, "key_invalid")


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"Host": "lab.example"}, "foreign_host"),
        ({"Host": "localhost.lab.example:8000"}, "foreign_host"),
        ({"Origin": "https://lab.example"}, "foreign_origin"),
        ({"Origin": "http://127.0.0.1:1"}, "foreign_origin"),
        ({"Origin": "null"}, "foreign_origin"),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, "foreign_origin"),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"}, "foreign_origin"),
    ],
)
def test_a_keyless_server_refuses_other_sites_pages(embedded, headers, code):
    http = embedded.http()
    for method, path in routes(embedded):
        assert refusal(http.request(method, re.sub(r"{\w+}", "x", path), headers=headers)) == (403, code)


def test_a_keyless_server_answers_its_own_pages(embedded):
    for headers in ({}, {"Origin": embedded.url}, {"Host": "localhost:8000"}, {"Host": "[::1]:8000"}):
        assert embedded.http().get("/v1/jobs", headers=headers).is_success


def test_only_loopback_addresses_go_without_keys():
    assert all(map(is_loopback, ["127.0.0.1", "localhost", "::1"]))
    assert not any(map(is_loopback, ["0.0.0.0", "::", "", "192.0.2.1", "lab.example"]))
