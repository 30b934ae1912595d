"""Probes, metrics, logs, the schema, retention, and backups."""

import re
import shutil
import subprocess

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from prometheus_client.parser import text_string_to_metric_families

from consensa import Client, NotFound, Unavailable
from consensa_migrations import current, newest, upgrade
from consensa_store import deletion, orphans, retention
from consensa_store.settings import Settings
from consensa_store.tables import metadata
from testbed.data import ROOT, planted
from testbed.requests import TABLE, endless, finished, refusal, small, upload
from testbed.servers import Deployment, postgres_program, wait_until

MANUAL = ROOT / "docs" / "operations" / "operations.md"


def test_the_migrations_produce_the_declared_schema(deployment):
    with deployment.engine.connect() as db:
        assert compare_metadata(MigrationContext.configure(db), metadata) == []
        assert current(db) == newest()


def test_another_versions_schema_is_named_at_once_and_not_waited_for():
    with Deployment() as deployment:
        deployment.sql("DROP TABLE batches")
        with Client(deployment.url, retry_for=1e9) as client, pytest.raises(Unavailable, match="consensa migrate"):
            list(client.batches())
        deployment.sql("UPDATE alembic_version SET version_num = '9999'")
        assert refusal(deployment.http().get("/readyz")) == (503, "schema_too_new")
        with pytest.raises(Unavailable, match="later version"):
            upgrade(deployment.engine)


def test_the_database_url_must_be_postgres():
    with pytest.raises(ValueError, match="CONSENSA_DATA_DIR"):
        Settings(database_url="sqlite:///consensa.db")


def test_the_manual_lists_every_setting():
    assert [name for name in Settings.model_fields if f"`CONSENSA_{name.upper()}`" not in MANUAL.read_text()] == []


def test_metrics_count_jobs_and_requests_and_name_nothing(deployment, http):
    def scrape():
        families = text_string_to_metric_families(http.get("/metrics").text)
        return {(s.name, *sorted(s.labels.values())): s.value for family in families for s in family.samples}

    before = scrape()
    job = finished(http, small({"text": TABLE}))
    http.get(f"/v1/jobs/{job['id']}")
    after = scrape()
    for name in [("consensa_jobs", "succeeded"), ("consensa_http_request_seconds_count", "202", "submit_job")]:
        assert after[name] >= before.get(name, 0) + 1
    assert not re.search(r"job_[0-9a-f]{8}|project-", str(after))
    assert http.get("/readyz").json() == http.get("/healthz").json() == {"status": "ok"}


def test_the_logs_lead_from_a_request_to_its_job(deployment, http):
    response = http.post("/v1/jobs", json=small({"text": TABLE}), headers={"X-Request-ID": "lims-42"})
    job, worker = response.json()["id"], (deployment.workers or [deployment.api])[0]
    assert response.headers["X-Request-ID"] == "lims-42"
    wait_until(lambda: deployment.api.records(request_id="lims-42", job_id=job, status=202))
    wait_until(lambda: worker.records(job_id=job, outcome="succeeded"))
    assert http.get("/nowhere", headers={"X-Request-ID": "two words"}).headers["X-Request-ID"].startswith("req_")
    plain = [line for line in deployment.api.log.read_text().splitlines() if not line.startswith('{"time"')]
    assert set(plain) == (set() if deployment.production else {f"Open {deployment.url}/ in a browser."})


def test_retention_spares_what_is_recent_or_in_use(deployment, http, key):
    client, year = deployment.client(key), 365 * 86_400
    unused, under_old, under_model, recent = (upload(http) for _ in range(4))
    old, model = (finished(http, small(dataset))["id"] for dataset in (under_old, under_model))
    user = finished(http, {"kind": "characterize", "job": model})["id"]
    done = client.batch(client.submit_batch([small({"text": TABLE})]), wait=200)
    going = client.submit_batch([{}, endless(http)])
    aged = {
        "datasets": [unused, under_old, under_model, client.job(going.jobs[1]).spec["dataset"]],
        "jobs": [old, model, done.jobs[0].id, *(job.id for job in going.jobs)],
        "batches": [done.id, going.id],
    }
    for table, ids in aged.items():
        ended = "" if table == "datasets" else f", finished_at = finished_at - {year}"
        for id in ids:
            deployment.sql(f"UPDATE {table} SET created_at = created_at - {year}{ended} WHERE id = :id", id=id)
    retention.expire(deployment.engine, year / 2)
    assert {dataset.id for dataset in client.datasets()} == {under_model, recent, aged["datasets"][-1]}
    assert {job.id for job in client.jobs()} == {model, user, *(job.id for job in going.jobs)}
    assert [batch.id for batch in client.batches()] == [going.id]


def test_a_server_applies_its_retention_period_and_the_file_shrinks():
    with Deployment(retention_days=4 / 86_400) as deployment:
        client = deployment.client()
        dataset = client.upload(planted([1000], 1000)[0])
        wait_until(lambda: not list(client.datasets()))
        with pytest.raises(NotFound):
            client.dataset(dataset.id)
        wait_until(lambda: (deployment.folder / "data" / "consensa.db").stat().st_size < 4e6)
        assert deployment.sql("SELECT count(*) FROM chunks") == [(0,)]


def test_the_chunks_of_an_upload_that_never_ended_are_dropped(deployment):
    deployment.sql("INSERT INTO orphans VALUES ('ds_cut', 0)")
    deployment.sql("INSERT INTO chunks VALUES ('ds_cut', 'data', 0, :data)", data=b"x")
    orphans.purge_stale(deployment.engine, 86_400)
    assert deployment.sql("SELECT name FROM chunks WHERE owner = 'ds_cut'") == []


def test_an_inline_table_whose_request_was_cut_off_is_dropped(deployment, http):
    job = finished(http, small({"text": TABLE}))
    used, stray, fresh = job["spec"]["dataset"], upload(http), upload(http)
    deployment.sql("UPDATE datasets SET inline = true WHERE id IN (:a, :b)", a=stray, b=fresh)
    deployment.sql("UPDATE datasets SET created_at = created_at - 90000 WHERE id IN (:a, :b)", a=stray, b=used)
    deletion.drop_stray_inline(deployment.engine, 86_400)
    assert {dataset["id"] for dataset in http.get("/v1/datasets").json()["items"]} == {used, fresh}


@pytest.mark.parametrize("back_end", ["embedded", "production"])
def test_a_backup_restores_keys_results_and_unfinished_jobs(back_end, request, tmp_path):
    """With the manual's commands, from a server that is running."""
    source = request.getfixturevalue(back_end)
    key = source.new_project()
    http, client = source.http(key), source.client(key)
    done, going = finished(http, small(upload(http))), client.submit(endless(http))
    with Deployment(source.production, lease=5, shutdown_grace=0) as target:
        for process in (target.api, *target.workers):
            process.stop()
        if source.production:
            assert "pg_dump --format=custom" in MANUAL.read_text()
            assert "pg_restore --clean --if-exists" in MANUAL.read_text()
            dump = [postgres_program("pg_dump"), "--format=custom", source.database_url]
            restore = [postgres_program("pg_restore"), "--clean", "--if-exists", "--dbname", target.database_url]
            subprocess.run(restore, input=subprocess.check_output(dump), check=True)
        else:
            assert "consensa data backup" in MANUAL.read_text()
            source.command("data", "backup", str(tmp_path / "consensa.db"))
            assert [(path.name, path.stat().st_mode & 0o777) for path in tmp_path.iterdir()] == [("consensa.db", 0o600)]
            shutil.rmtree(target.folder / "data")
            shutil.copytree(tmp_path, target.folder / "data")
        client.cancel(going)
        for process in (target.api, *target.workers):
            process.start()
        restored = target.client(key)
        assert restored.result(done["id"]) == client.result(done["id"])
        assert restored.run(done["spec"]).by_k == client.result(done["id"]).by_k
        wait_until(lambda: target.sql("SELECT 1 FROM tasks WHERE job_id = :id AND attempt > 0", id=going.id))
        restored.cancel(going)
