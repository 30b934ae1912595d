"""Small requests for the service's tests."""

import numpy as np

from testbed.data import planted


def csv_of(sizes=(10, 10), features=4, seed=0):
    values, _ = planted(sizes, features, seed=seed)
    lines = [",".join([f"s{n}", *map(str, np.round(row, 4))]) for n, row in enumerate(values)]
    return "\n".join([",".join(["id", *(f"x{n}" for n in range(features))]), *lines]) + "\n"


TABLE = csv_of()


def upload(http, text=TABLE, **query):
    answer = http.post("/v1/datasets", params={"filename": "t.csv", "items": "rows", **query}, content=text)
    return answer.raise_for_status().json()["id"]


def small(dataset, **fields):
    return {"kind": "consensus", "dataset": dataset, "k": [2, 3], "resamples": 20, "null_references": 0, **fields}


def endless(http, **fields):
    """A job of many minutes, which needs little memory."""
    dataset = upload(http, csv_of((300, 300), 20))
    return small(dataset, algorithm="kmeans", k=[9], restarts=1000, resamples=50_000, **fields)


def submit(http, request, wait=0):
    return http.post("/v1/jobs", json=request, headers={"Prefer": f"wait={wait}"}).raise_for_status().json()


def finished(http, request):
    job = submit(http, request, wait=280)
    assert job["state"] == "succeeded", job
    return job


def refusal(response):
    """The status and code of a problem document."""
    assert response.headers["content-type"] == "application/problem+json", response.text
    assert response.json()["status"] == response.status_code
    return response.status_code, response.json()["code"]


def answer(result):
    """A result without what differs from one run to the next."""
    return result.model_dump(exclude={"provenance"})
