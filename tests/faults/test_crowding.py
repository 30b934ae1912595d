"""One project's heavy work, beside another's small work. benchmarks/flood.py measures the delays."""

import os
import socket
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

import consensa
from consensa_store.scheduling import SMALL_SECONDS
from consensa_worker import scratch
from consensa_worker.subprocesses.calls import LoadReaders
from testbed.data import planted
from testbed.floods import copy_job, inline_rows, smiles_file
from testbed.requests import TABLE, csv_of, endless, finished, refusal, small, submit, upload
from testbed.servers import Deployment, wait_until


def metric(http, name, **labels):
    samples = (
        sample for family in text_string_to_metric_families(http.get("/metrics").text) for sample in family.samples
    )
    return sum(
        each.value for each in samples if each.name == f"consensa_{name}" and labels.items() <= each.labels.items()
    )


def readers(server):
    """The subprocesses in which a server reads and makes what is not small."""
    children = psutil.Process(server.popen.pid).children(recursive=True)
    return [child for child in children if child.cmdline()[-1:] == [LoadReaders.__name__]]


def many_cuts(http):
    """A quick job whose tables are large."""
    return {"kind": "cluster", "dataset": upload(http, csv_of((2000, 2000), 2)), "k": list(range(2, 30))}


@contextmanager
def held(processes):
    for process in processes:
        process.suspend()
    try:
        yield
    finally:
        for process in processes:
            process.resume()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    variables = {"TMPDIR": str(tmp_path_factory.mktemp("spool"))}
    with Deployment(threads=1, body_timeout=2, variables=variables) as deployment:
        yield deployment


@pytest.fixture
def http(server):
    return server.http(server.new_project())


def test_small_uploads_and_files_pass_large_ones_and_a_file_is_made_once(server, http):
    other = server.http(server.new_project())
    large = finished(http, many_cuts(http))
    path = f"/v1/jobs/{large['id']}/files/tables.xlsx"
    with ThreadPoolExecutor(8) as pool:
        with held(readers(server.api)):
            workbooks = [pool.submit(http.get, path) for _ in range(4)]
            wait_until(lambda: metric(http, "helper_calls", lane="large", state="running"))
            middling = upload(other, csv_of((500, 500), 20))
            for caller in (other, http):
                job = finished(caller, small(upload(caller)))
                caller.get(f"/v1/jobs/{job['id']}/files/assignments.csv").raise_for_status()
            assert not any(workbook.done() for workbook in workbooks)
            assert metric(http, "helper_calls") == 1
        assert len({workbook.result().raise_for_status().content for workbook in workbooks}) == 1
    assert other.get(f"/v1/datasets/{middling}").json()["n_items"] == 1000


@pytest.fixture(scope="module")
def hasty(plant):
    """A replica that leaves to the workers whatever takes it more than a moment."""
    api = plant.add_api(overrun_seconds=0.05)
    with httpx.Client(base_url=api.url, headers={"Authorization": f"Bearer {plant.key}"}, timeout=300) as http:
        yield http
    api.stop()


LIBRARY = smiles_file(500_000)


def test_heavy_reading_moves_to_a_worker_outlives_it_and_leaves_nothing_behind(plant, hasty):
    (worker,) = plant.workers
    with ThreadPoolExecutor() as pool:
        heavy = pool.submit(hasty.post, "/v1/datasets?filename=library.smi&tags=a", content=LIBRARY)
        wait_until(lambda: readers(worker))[0].suspend()
        assert metric(hasty, "chores", state="running") == 1
        upload(plant.http(plant.new_project()), csv_of((500, 500), 20))
        worker.stop()
        worker.start()
        dataset = heavy.result().raise_for_status().json()
    assert (dataset["n_items"], dataset["tags"]) == (LIBRARY.count("\n"), ["a"])
    assert hasty.get("/v1/datasets?tag=a").json()["items"] == [dataset]
    assert plant.sql("SELECT owner FROM chunks WHERE name = 'upload' UNION SELECT id FROM chores") == []


def test_a_large_file_is_made_once_by_a_worker(plant, hasty):
    job = finished(plant.http(), many_cuts(plant.http()))
    done = len(plant.workers[0].records(message="Did a chore"))
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(hasty.get, [f"/v1/jobs/{job['id']}/files/tables.xlsx"] * 3))
    assert len({answer.raise_for_status().content for answer in answers}) == 1
    wait_until(lambda: len(plant.workers[0].records(message="Did a chore")) == done + 1)


def test_without_any_worker_the_api_reads_a_heavy_file_itself(plant, hasty):
    plant.workers[0].stop()
    assert hasty.post("/v1/datasets?filename=other.smi", content=LIBRARY).status_code == 201
    plant.workers[0].start()


def test_clusters_estimate_counts_the_restarts_and_every_k(http, monkeypatch):
    def estimate(dataset, **fields):
        request = {"kind": "cluster", "dataset": dataset, **fields}
        return http.post("/v1/jobs?dry_run=true", json=request).raise_for_status().json()

    tall = upload(http, csv_of((2500, 2500), 10))
    few, many = (estimate(tall, algorithm="kmeans", restarts=count)["seconds"] for count in (10, 1000))
    assert few < SMALL_SECONDS < many
    values, ks = planted((200, 200), 4)[0], list(range(2, 400))
    monkeypatch.setenv("CONSENSA_THREADS", "1")  # As on the server.
    consensa.run(consensa.Cluster(dataset=values, k=2))  # What is loaded once must not count.
    tracemalloc.start()
    consensa.run(consensa.Cluster(dataset=values, k=ks))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0.5 < peak / estimate(upload(http, csv_of((200, 200), 4)), k=ks)["memory"] < 2


def test_a_job_that_overruns_gives_up_the_small_slot_with_its_like(server, http):
    blocker = submit(http, endless(http))["id"]
    wait_until(lambda: http.get(f"/v1/jobs/{blocker}").json()["state"] == "running")
    wrong = [submit(http, endless(http, seed=seed))["id"] for seed in (1, 2, 3)]
    with server.engine.begin() as db:  # As if their estimate had been wrong.
        for id in wrong:
            db.exec_driver_sql("UPDATE jobs SET seconds = 0.5 WHERE id = ?", (id,))
            db.exec_driver_sql("UPDATE tasks SET quick = 1, rank = 0 WHERE job_id = ?", (id,))
    wait_until(lambda: server.api.records(job_id=wrong[0], outcome="overran"))
    finished(server.http(server.new_project()), small({"text": TABLE}))
    jobs = [http.get(f"/v1/jobs/{id}").json() for id in wrong]
    assert [(job["state"], job["lost_attempts"]) for job in jobs] == [("queued", 0)] * 3
    assert [bool(job["started_at"]) for job in jobs] == [True, False, False]
    for id in (*wrong, blocker):
        http.post(f"/v1/jobs/{id}/cancel").raise_for_status()


def test_a_large_deletion_goes_in_steps_between_which_others_work(deployment):
    http, other = (deployment.http(deployment.new_project()) for _ in range(2))
    dataset = upload(http)
    copy_job(deployment, finished(http, small(dataset))["id"], 3000)

    def left():
        return deployment.sql("SELECT count(*) FROM job_inputs WHERE input_id = :id", id=dataset)[0][0]

    assert "many more" in http.delete(f"/v1/datasets/{dataset}").json()["detail"]
    seen = set()
    with ThreadPoolExecutor(30) as pool:  # Twice as many as there are connections.
        deletions = [pool.submit(http.delete, f"/v1/datasets/{dataset}?cascade=true") for _ in range(30)]
        while not all(deletion.done() for deletion in deletions):
            other.get("/v1/jobs").raise_for_status()
            seen.add(left())
    assert {deletion.result().status_code for deletion in deletions} <= {204, 404}
    assert seen - {0, 3001}
    assert (left(), http.get("/v1/jobs").json()["items"]) == (0, [])
    assert deployment.sql("SELECT id FROM orphans") == []


@contextmanager
def half_sent(server, path, start, length):
    """A request that has sent the start of its body."""
    url = httpx.URL(server.url)
    with socket.create_connection((url.host, url.port), timeout=120) as connection:
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n"
        connection.sendall(head.encode() + start)
        yield connection


def test_a_huge_inline_table_is_refused_before_it_has_all_arrived(server, http):
    body = inline_rows(30_000_000)
    with half_sent(server, "/v1/jobs", body[:4_000_000], len(body)) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"
    assert refusal(http.post("/v1/jobs", content=body)) == (413, "inline_limit")
    many = [{"kind": "no such kind", "dataset": {"rows": [[0] * 1000] * 400}}] * 4
    assert http.post("/v1/batches", json={"jobs": many}).status_code == 202
    long_list = {"kind": "pick", "dataset": {"text": "C"}, "exclude": ["rows", *["x" * 80] * 100_000]}
    assert http.post("/v1/jobs", json=long_list).status_code != 413


def test_a_stalled_or_dripping_upload_is_timed_out(server):
    with (
        half_sent(server, "/v1/datasets", b"id", 1000) as stalled,
        half_sent(server, "/v1/jobs", b"{", 1000) as dripping,
    ):
        for _ in range(3):
            time.sleep(0.6)
            dripping.sendall(b" ")
        for connection in (stalled, dripping):
            assert connection.makefile("rb").read().startswith(b"HTTP/1.1 408")


def test_a_killed_apis_spool_is_swept_and_a_live_one_is_not(server):
    folder = Path(server.environment["TMPDIR"])
    with half_sent(server, "/v1/datasets", b"id", 1000):
        (spool,) = wait_until(lambda: [path.parent for path in folder.glob("consensa-spool-*/upload")])
        server.api.kill()
    os.utime(spool, (0, 0))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tempfile.tempdir", str(folder))
        with scratch.scratch_file() as live:
            os.utime(live.parent, (0, 0))
            server.api.start()
            wait_until(lambda: not spool.exists())
            scratch.sweep()
            assert live.parent.exists()


def test_uploads_leave_no_descriptor_open(server, http):
    for _ in range(20):
        upload(http)
    descriptors = Path(f"/proc/{server.api.popen.pid}/fd")
    wait_until(lambda: not any("spool" in str(path.resolve()) for path in descriptors.iterdir()), 20, (OSError,))


def test_the_metrics_show_every_queue(plant):
    text = plant.http().get("/metrics").text
    queues = [
        *(f'tasks{{state="{state}"}}' for state in ("waiting", "waiting_small")),
        *(f'helper_calls{{lane="{lane}",state="waiting"}}' for lane in ("small", "trial", "large")),
        *(f'broker_messages{{queue="consensa.{queue}"}}' for queue in ("quick", "long", "chores")),
        *('chores{state="waiting"}', 'callbacks{state="pending"}', "orphans", "requests_waiting"),
    ]
    assert [queue for queue in queues if f"\nconsensa_{queue} " not in text] == []


def test_odd_parameters_are_refused_rather_than_crashed_on(http):
    job = finished(http, small(upload(http)))["id"]
    for name in ("categorical_columns", "numeric_columns", "batch_columns"):
        response = http.post("/v1/jobs", json={"kind": "characterize", "job": job, name: [""]})
        assert refusal(response) == (422, "unknown_column")
    derive = {"kind": "derive_descriptors", "dataset": http.post("/v1/samples/amino-acids").json()["id"]}
    assert refusal(http.post("/v1/jobs", json=derive | {"properties": 10**30})) == (422, "invalid_parameter")
    finished(http, derive | {"properties": 2**53})
