"""What the service runs on: other SQLites, Postgreses, brokers, certificates, folders and consoles."""

import os
import shutil
import sqlite3
import ssl
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import httpx
import psycopg
import pytest
import redis
import trustme

from consensa import ConsensaError, InvalidInput, Unavailable
from consensa_migrations import upgrade
from consensa_store import keys
from consensa_store.database import connect
from consensa_store.settings import Settings
from consensa_worker import broker
from consensa_worker.celery_app import create_celery
from testbed.receiver import receiver
from testbed.requests import TABLE, small
from testbed.servers import (
    CONSENSA,
    Deployment,
    Process,
    can_mount,
    clean_environment,
    free_port,
    unprivileged,
    wait_until,
)

GREEK = TABLE.replace("x0", "TNFα").replace("s1,", "σ1,")


def exercise(deployment):
    """Every sort of statement that the service makes."""
    key = deployment.new_project()
    client = deployment.client(key)
    with receiver() as hook:
        batch = client.submit_batch(
            [small({"text": GREEK}, seed=n) for n in range(8)], callback_url=hook.url, tags=["α"]
        )
        assert [ended.result.ids[1] for ended in client.batch_results(batch)] == ["σ1"] * 8
        wait_until(lambda: hook.calls)
    assert [dataset.first_features[0] for dataset in client.datasets()] == ["TNFα"]
    assert len(list(client.jobs(tag="α"))) == 8
    assert client.table(batch.jobs[0])["id"][1] == "σ1"
    client.delete(batch)
    assert deployment.command("keys", "revoke", key).startswith("Revoked")


def test_a_sqlite_without_returning_runs_everything():
    """`OLD_SQLITE` is such a library. It lacks a function that Python names, so Python's own is loaded behind it."""
    if not (old := os.environ.get("OLD_SQLITE")):
        pytest.skip("OLD_SQLITE does not name a libsqlite3 before 3.35")
    own = next(line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines() if "libsqlite3" in line)
    with Deployment(variables={"LD_PRELOAD": f"{old} {own}"}, callback_hosts="127.0.0.1") as deployment:
        check = "import sqlite3; assert sqlite3.sqlite_version_info < (3, 35)"
        subprocess.run([sys.executable, "-c", check], env=deployment.environment, check=True)
        exercise(deployment)


def test_a_sqlite_that_is_too_old_is_named_at_once(monkeypatch, tmp_path):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 7, 17))
    with pytest.raises(InvalidInput, match="conda"):
        connect(Settings(data_dir=tmp_path))


def test_a_lasting_fault_of_the_database_is_no_outage(tmp_path):
    engine = connect(Settings(data_dir=tmp_path))
    upgrade(engine)
    with engine.connect() as db:
        db.exec_driver_sql("PRAGMA query_only = ON")
        with pytest.raises(ConsensaError, match="readonly") as raised:
            keys.create(db, "lab")
    assert raised.value.status == 500


def test_a_folder_on_the_network_gets_no_write_ahead_log_and_spares_another_hosts_job(monkeypatch):
    def on_nfs(deployment):
        mounts = [("/", "ext4"), (str(deployment.folder), "autofs"), (str(deployment.folder), "nfs4")]
        upgrade(deployment.engine)  # As an earlier release left it.
        deployment.engine.dispose()
        monkeypatch.setattr(
            "psutil.disk_partitions", lambda all: [SimpleNamespace(mountpoint=m, fstype=t) for m, t in mounts]
        )
        connect(Settings(data_dir=deployment.folder / "data"))
        del deployment.engine

    with Deployment(restore=on_nfs, callback_hosts="127.0.0.1") as deployment:
        held = deployment.client().submit(small({"text": TABLE}), wait=200)
        deployment.sql(
            "INSERT INTO tasks (job_id, project, rank, quick, attempt, losses, host, pid, lease_ends_at) "
            "VALUES (:id, 'default', 1, 0, 1, 0, 'another-node', 2147483647, 1e12)",
            id=held.id,
        )
        exercise(deployment)
        assert deployment.sql("SELECT losses, host FROM tasks") == [(0, "another-node")]
        assert deployment.sql("PRAGMA journal_mode") == [("delete",)]


def test_a_database_in_sql_ascii_works_through_pgbouncer_in_transaction_mode(production, request):
    if not (pgbouncer := shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")):
        pytest.skip("PgBouncer is not installed")
    direct, port = httpx.URL(production.new_database("SQL_ASCII")), free_port()
    folder = production.folder / "pgbouncer"
    folder.mkdir()
    (folder / "users").write_text(f'"consensa" "{direct.password}"')
    (folder / "pgbouncer.ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={direct.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
        f"listen_port = {port}\nunix_socket_dir =\nauth_type = scram-sha-256\nauth_file = users\n"
        "pool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1\n"
    )
    url = str(direct.copy_with(port=port))
    command = unprivileged([pgbouncer, "pgbouncer.ini"])
    pooler = Process(command, folder / "log", lambda: psycopg.connect(url).close() or True, cwd=folder)
    request.addfinalizer(pooler.stop)
    with Deployment(database_url=url, callback_hosts="127.0.0.1") as deployment:
        exercise(deployment)
        assert deployment.sql("SHOW idle_in_transaction_session_timeout") == [("30s",)]
    with psycopg.connect(url, client_encoding="utf8") as neighbour:
        assert neighbour.execute("SHOW idle_in_transaction_session_timeout").fetchone() == ("0",)


def test_latin1_is_refused_for_a_new_database_and_named_in_an_old_one(production, monkeypatch):
    engine = connect(Settings(database_url=production.new_database("LATIN1")))
    with pytest.raises(InvalidInput, match="createdb --encoding UTF8"):
        upgrade(engine)
    monkeypatch.setattr("consensa_migrations._check_encoding", lambda _: None)
    upgrade(engine)
    with engine.connect() as db:
        keys.create(db, "Zürich")
        with pytest.raises(InvalidInput, match="encoding"):
            keys.create(db, "TNFα")
    engine.dispose()


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    """A folder with a new authority's certificate, and one that it issued for 127.0.0.1."""
    folder, ca = tmp_path_factory.mktemp("tls"), trustme.CA()
    ca.cert_pem.write_to_path(folder / "ca.pem")
    ca.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    return folder


def test_the_brokers_certificate_and_name_are_verified(needs_production, authority, request):
    port, pem = free_port(), str(authority / "server.pem")
    tls = ["--tls-port", str(port), "--tls-cert-file", pem, "--tls-key-file", pem, "--tls-auth-clients", "no"]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", "0", "--save", "", *tls]
    url, trusting = f"rediss://127.0.0.1:{port}/0", f"?ssl_ca_certs={authority / 'ca.pem'}"
    server = Process(command, authority / "redis.log", lambda: redis.from_url(url + trusting).ping(), cwd=authority)
    request.addfinalizer(server.stop)

    def settings(url):
        return Settings(database_url="postgresql:///unused", broker_url=url)

    assert set(broker.queue_lengths(settings(url + trusting)).values()) == {0}
    for untrusted in (url, url.replace("127.0.0.1", "localhost") + trusting):
        with pytest.raises(Unavailable, match="certificate is not trusted"):
            broker.queue_lengths(settings(untrusted))
        with (
            create_celery(settings(untrusted)).connection_for_read() as connection,
            pytest.raises(Exception, match="CERT"),
        ):
            connection.ensure_connection(max_retries=0)


def test_another_programs_celery_settings_are_ignored(monkeypatch):
    """Nothing connects to either address."""
    for name in ("CELERY_BROKER_URL", "CELERY_BROKER_READ_URL", "CELERY_BROKER_WRITE_URL"):
        monkeypatch.setenv(name, "memory://")
    app = create_celery(Settings(database_url="postgresql:///unused", broker_url="redis://ours.invalid/3"))
    assert app.conf.broker_read_url == app.conf.broker_write_url == "redis://ours.invalid/3"


@contextmanager
def https_server(authority):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"[]")

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(authority / "server.pem")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"https://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.skipif(not can_mount(), reason="A private view of the system's certificates needs root on Linux")
def test_the_client_trusts_the_systems_certificates_and_no_others(authority):
    """The system's own are never changed: the child has a mount namespace in which our authority stands for them."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SSL_CERT")}
    system = ssl.get_default_verify_paths().openssl_cafile
    private = ["unshare", "--mount", "sh", "-c", 'mount --bind "$1" "$2" && shift 2 && exec "$@"', "sh"]
    with https_server(authority) as url:
        ask = [sys.executable, "-c", f"import consensa; print(consensa.Client({url!r}, retry_for=0).samples())"]
        assert (
            "CERTIFICATE_VERIFY_FAILED" in subprocess.run(ask, env=environment, capture_output=True, text=True).stderr
        )
        assert subprocess.check_output([*private, authority / "ca.pem", system, *ask], env=environment) == b"[]\n"


def test_a_console_in_cp1252_shows_help_and_lets_a_run_save(embedded, tmp_path):
    environment = clean_environment(url=embedded.url) | {"PYTHONIOENCODING": "cp1252"}
    (tmp_path / "α.csv").write_text(GREEK, encoding="utf-8")
    for words in (["consensus", "--help"], ["cluster", "α.csv", "--k", "2", "--out", "α"]):
        done = subprocess.run([*CONSENSA, "run", *words], cwd=tmp_path, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr
    assert rb"\u03b1" in done.stdout
    assert (tmp_path / "α" / "report.html").exists()
