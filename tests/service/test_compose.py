"""docker-compose.yml and the Dockerfile, as far as they can be tried without Docker."""

import json
import os
import shutil
import subprocess
import sys
import tomllib

import httpx
import pytest

from consensa import Client, Unavailable
from consensa_store import keys
from consensa_store.database import connect
from consensa_store.settings import Settings
from testbed.data import ROOT
from testbed.requests import TABLE, small
from testbed.servers import CONSENSA, Process, clean_environment, free_port, wait_until


def config(**variables):
    if not shutil.which("docker-compose"):
        pytest.skip("docker-compose is not on PATH")
    command = ["docker-compose", "--env-file", os.devnull, "config", "--format", "json"]
    environment = {"PATH": os.environ["PATH"], **variables}
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services():
    done = config(POSTGRES_PASSWORD="p@ss/word")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


def test_there_is_no_default_password():
    assert config().returncode != 0
    assert "POSTGRES_PASSWORD" in config().stderr


def test_only_the_api_is_published_and_all_that_lasts_has_a_health_check(services):
    assert {name: service["ports"][0]["host_ip"] for name, service in services.items() if "ports" in service} == {
        "api": "127.0.0.1"
    }
    assert {name for name in services if "healthcheck" in services[name]} == {"postgres", "redis", "api", "worker"}
    for name in ("api", "worker"):
        assert services[name]["depends_on"]["migrate"]["condition"] == "service_completed_successfully"
    assert "container_name" not in services["worker"]


def test_every_setting_reaches_the_containers(services):
    names = {f"CONSENSA_{name.upper()}" for name in Settings.model_fields if name != "data_dir"}
    assert set(services["worker"]["environment"]) == {*names, "PGPASSWORD"}


def test_the_image_holds_every_package_and_a_cache_for_its_user():
    dockerfile = (ROOT / "Dockerfile").read_text()
    copies = [line.split() for line in dockerfile.splitlines() if line.startswith("COPY") and "--from" not in line]
    copied = {word for words in copies for word in words[1:-1]}
    build = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    assert {package.split("/")[0] for package in build["targets"]["wheel"]["packages"]} <= copied
    assert all((ROOT / path).exists() and f"!{path}\n" in (ROOT / ".dockerignore").read_text() for path in copied)
    assert all(part in dockerfile for part in ("NUMBA_CACHE_DIR=/cache", "MPLCONFIGDIR=/cache", "USER consensa"))


def test_the_commands_work_as_local_processes(services, production, request):
    """Only the addresses differ: loopback for the containers' names, and a fresh database on the tests' Postgres."""
    url, port = httpx.URL(production.database_url), str(free_port())
    with production.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as db:
        db.exec_driver_sql("CREATE DATABASE consensa")
    fresh = production.database_url.removesuffix("postgres") + "consensa"
    swaps = {
        "postgres:5432": f"127.0.0.1:{url.port}",
        "redis://redis:6379/0": production.broker_url.removesuffix("0") + "1",
        "p@ss/word": url.password,
        "0.0.0.0": "127.0.0.1",
    }

    def local(word):
        return [word := word.replace(*swap) for swap in swaps.items()][-1]

    def command(words):
        program = {"consensa": CONSENSA, "python": [sys.executable]}[words[0]]
        return [*program, *(local(word.replace("8000", port)) for word in words[1:])]

    environment = clean_environment() | {name: local(value) for name, value in services["api"]["environment"].items()}

    def run(words):
        return subprocess.run(command(words), env=environment, capture_output=True, text=True)

    assert "consensa migrate" in run(services["worker"]["healthcheck"]["test"][1:]).stderr
    for name in ("api", "worker"):
        assert run(services[name]["command"]).stderr.endswith("Run `consensa migrate`.\n")
    with pytest.raises(Unavailable, match="consensa migrate"), connect(Settings(database_url=fresh)).connect() as db:
        keys.every(db)
    assert run(services["migrate"]["command"]).returncode == 0
    for name in ("api", "worker"):
        process = Process(
            command(services[name]["command"]), production.folder / f"compose-{name}.log", env=environment
        )
        request.addfinalizer(process.stop)
    for name in ("api", "worker"):
        wait_until(lambda name=name: run(services[name]["healthcheck"]["test"][1:]).returncode == 0)
    with Client(f"http://127.0.0.1:{port}", run(["consensa", "keys", "create"]).stdout.strip()) as client:
        assert client.run(small({"text": TABLE})).n_items == 20
