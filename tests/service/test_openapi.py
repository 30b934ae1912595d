"""The OpenAPI document is whole, its examples work, and Schemathesis finds no fault in the server behind it."""

import json
import re
import subprocess
import sys

from consensa.kinds import KINDS
from testbed.requests import finished, small, upload
from tests.support.proteins import files_of, protein, zipped


def test_every_reference_resolves(embedded):
    document = embedded.http().get("/openapi.json").json()
    referenced = set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(document)))
    assert {"Problem", *(spec.__name__ for spec in KINDS.values())} <= referenced
    assert referenced <= set(document["components"]["schemas"])


def body_of(document, path):
    return document["paths"][path]["post"]["requestBody"]["content"]["application/json"]


def test_the_examples_run_as_given(embedded):
    http = embedded.http(embedded.new_project())
    document = http.get("/openapi.json").json()
    jobs = body_of(document, "/v1/jobs")["examples"]
    assert next(iter(jobs)) == "consensus"
    assert {"cluster", "encode_sequences", "pleiotropy", "inline table"} < set(jobs)
    ids = {name: finished(http, example["value"])["id"] for name, example in jobs.items()}

    def later_examples(path):
        text = json.dumps(body_of(document, path)["x-later-examples"])
        return json.loads(re.sub(r'"EXAMPLE:(\w+)"', lambda named: json.dumps(ids[named[1]]), text))

    later = later_examples("/v1/jobs")
    assert set(KINDS) <= {*jobs, *later}
    proteins = zipped(files_of({f"chain{seed}": protein(seed) for seed in range(2)}))
    archive = http.post("/v1/datasets?type=proteins", content=proteins).json()["id"]
    model = finished(http, later.pop("contact_model")["value"] | {"dataset": archive})["id"]
    finished(http, later.pop("contact_map")["value"] | {"dataset": archive, "model": model})
    for example in later.values():
        finished(http, example["value"])
    assert http.post("/v1/models", json=later_examples("/v1/models")["a clustering"]["value"]).status_code == 201
    batch = body_of(document, "/v1/batches")["examples"]["two jobs"]["value"]
    assert http.post("/v1/batches", json=batch, headers={"Prefer": "wait=200"}).json()["counts"]["succeeded"] == 2
    assert http.post("/v1/recipes", json=body_of(document, "/v1/recipes")["example"]).status_code == 201


def test_a_sample_that_a_job_names_goes_with_the_job(http):
    job = finished(http, {"kind": "cluster", "dataset": "wine", "k": 3})
    assert job["inputs"] == [{"id": job["spec"]["dataset"], "filename": "wine"}]
    http.delete(f"/v1/jobs/{job['id']}").raise_for_status()
    assert http.get("/v1/datasets").json()["items"] == []


def test_schemathesis_finds_no_server_error_and_no_answer_off_the_schema(deployment, http, key, tmp_path):
    dataset = upload(http)
    job = finished(http, small(dataset))["id"]
    batch = http.post("/v1/batches", json={"jobs": [small(dataset), {}]}).json()["id"]
    known = "".join(
        f'[[operations]]\ninclude-path-regex = "^/v1/{route}/."\ninclude-method = "GET"\n'
        f'parameters = {{ id = "{id}" }}\n'
        for route, id in {"datasets": dataset, "jobs": job, "batches": batch}.items()
    )
    (tmp_path / "schemathesis.toml").write_text(known)
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{deployment.url}/openapi.json", "--checks", checks]
    options = "--phases examples,fuzzing --max-examples 12 --seed 1 --generation-database none --request-timeout 200"
    done = subprocess.run(
        [*command, *options.split(), "--suppress-health-check", "all", "--header", f"Authorization: Bearer {key}"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-2000:]
    assert re.search(r"Tested: \d\d", done.stdout)
