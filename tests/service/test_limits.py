import gzip
import threading

import psutil
import pytest

from consensa_store.settings import Settings
from testbed.requests import TABLE, csv_of, endless, refusal, small, upload


@pytest.fixture
def limited(strict):
    return strict.http(strict.new_project())


def test_uploads_past_the_limit_are_refused_however_they_come(limited):
    text = (TABLE + "s,1,2,3,4\n" * 200_000).encode()
    forms = [{"content": text}, {"content": iter([text])}, {"content": gzip.compress(text)}, {"files": {"file": text}}]
    for body in forms:
        assert refusal(limited.post("/v1/datasets", **body)) == (413, "upload_limit")
    assert refusal(limited.post("/v1/datasets", content=csv_of((1001,)))) == (413, "item_limit")
    assert limited.get("/v1/datasets").json()["items"] == []
    assert upload(limited, csv_of((1000,)))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('{"kind":' + "[" * 16 + "]" * 16 + "}", (422, "json_too_deep")),
        ("[" * 100_000, (422, "json_too_deep")),
        (" " * 3_000_001, (413, "request_limit")),
        ('{"kind": "consensus",}', (422, "invalid_json")),
        ('{"seed": NaN}', (422, "invalid_json")),
        ("[]", (422, "invalid_json")),
    ],
    ids=["deep", "very deep", "large", "comma", "nan", "list"],
)
def test_json_is_bounded(limited, body, expected):
    for route in ("jobs", "batches"):
        assert refusal(limited.post(f"/v1/{route}", content=body)) == expected


def test_resamples_and_inline_tables_are_bounded(limited):
    response = limited.post("/v1/jobs", json=small(upload(limited), resamples=100_001))
    assert refusal(response) == (422, "invalid_parameter")
    assert "`resamples`" in response.json()["detail"]
    assert refusal(limited.post("/v1/jobs", json=small({"text": "1\n" * 600_000}))) == (413, "inline_limit")


def test_a_full_queue_refuses_its_own_project_alone(strict, limited):
    job = endless(limited)
    assert refusal(limited.post("/v1/batches", json={"jobs": [job] * 41})) == (429, "queue_limit")
    batch = limited.post("/v1/batches", json={"jobs": [job] * 40}).raise_for_status().json()
    response = limited.post("/v1/jobs", json=job)
    assert refusal(response) == (429, "queue_limit")
    assert "Retry-After" in response.headers
    assert strict.http(strict.new_project()).post("/v1/jobs", json=small({"text": TABLE})).status_code == 202
    limited.post(f"/v1/batches/{batch['id']}/cancel").raise_for_status()
    assert limited.post("/v1/jobs", json=small({"text": TABLE})).status_code == 202


def test_the_defaults_admit_ten_thousand_jobs_and_a_million_items():
    assert Settings.model_fields["queue_limit"].default >= 10_000
    assert Settings.model_fields["item_limit"].default >= 1_000_000


def test_an_upload_neither_grows_the_api_nor_stalls_it(embedded):
    """Half a gigabyte arrives and is then abandoned. benchmarks/service.py reads a whole gigabyte."""
    http, api = embedded.http(), psutil.Process(embedded.api.popen.pid)
    sizes, answered = [api.memory_info().rss], threading.Event()

    def body():
        for count in range(512):
            yield b"1,2,3,4\n" * 2**17
            sizes.append(api.memory_info().rss)
            if count == 256 and embedded.http().post("/v1/datasets", content=TABLE).is_success:
                answered.set()
        raise LookupError

    with pytest.raises(LookupError):
        http.post("/v1/datasets", content=body())
    assert len(sizes) == 513
    assert answered.is_set()
    assert max(sizes) - sizes[0] < 64 * 2**20


def test_null_characters_get_a_refusal_from_either_database(http):
    requests = [
        ("GET", "/v1/jobs/a%00", {}),
        ("GET", "/v1/jobs?tag=%00", {}),
        ("POST", "/v1/datasets?filename=a%00.csv", {"content": TABLE}),
        ("POST", "/v1/jobs", {"json": small({"text": TABLE, "filename": "\0"})}),
        ("POST", "/v1/jobs", {"json": small({"text": TABLE}, external_id="\0")}),
    ]
    for method, path, body in requests:
        assert refusal(http.request(method, path, **body))[0] in (404, 422), path
    batch = http.post("/v1/batches", content='{"jobs": [{"kind": "\\u0000", "k": 1e999}]}').raise_for_status().json()
    assert http.get(f"/v1/jobs/{batch['failures'][0]['id']}").json()["state"] == "failed"
