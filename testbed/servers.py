"""Real servers, on loopback or in network namespaces, each in a folder of its own. For tests and benchmarks."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import httpx
import psutil
import psycopg
import redis
from sqlalchemy import text

from consensa import Client
from consensa_store import keys
from consensa_store.database import connect
from consensa_store.settings import Settings
from consensa_worker.subprocesses.calls import LoadKind

CONSENSA = [sys.executable, "-m", "consensa_service"]


def clean_environment(**settings):
    """The environment with no Consensa setting but those given, such as `memory_limit="1GB"`."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("CONSENSA_")}
    return inherited | _variables(settings)


def _variables(settings):
    return {f"CONSENSA_{name.upper()}": str(value) for name, value in settings.items()}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=120, tolerate=()):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(*tolerate):
            if value := condition():
                return value
        time.sleep(0.05)
    raise TimeoutError(f"Not so after {seconds} s")


def gone(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def postgres_program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return str(debian[-1]) if debian else shutil.which(name)


def production_is_installed():
    return bool(postgres_program("initdb") and shutil.which("redis-server"))


def can_mount():
    return sys.platform == "linux" and os.geteuid() == 0


@contextmanager
def small_disk(megabytes):
    """A folder on a file system of its own, in memory, which a test may fill. It needs root."""
    with tempfile.TemporaryDirectory(prefix="consensa-disk-") as folder:
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={megabytes}m,mode=1777", "tmpfs", folder], check=True)
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


@dataclass(frozen=True)
class Host:
    """Where a server runs: on loopback, or in a network namespace."""

    address: str = "127.0.0.1"
    namespace: str | None = None

    def command(self, words):
        return ["nsenter", f"--net=/run/netns/{self.namespace}", *words] if self.namespace else words


def unprivileged(words):
    """Postgres and PgBouncer refuse to run as root."""
    return ["setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups", *words] if os.geteuid() == 0 else words


class Process:
    """A program in a process group of its own, which can be stopped and started again."""

    def __init__(self, command, log, ready=lambda: True, halt=signal.SIGTERM, **options):
        self.command, self.log, self._ready, self._halt, self._options = command, log, ready, halt, options
        self.start()

    def start(self):
        with self.log.open("ab") as log:
            self.popen = subprocess.Popen(self.command, stdout=log, stderr=log, start_new_session=True, **self._options)

        def ready():
            assert self.popen.poll() is None, self.log.read_text()
            return self._ready()

        wait_until(ready, tolerate=(httpx.TransportError, psycopg.OperationalError, redis.ConnectionError))

    def signal(self, number):
        """Send a signal to the whole group."""
        with suppress(ProcessLookupError):
            os.killpg(self.popen.pid, number)

    def kill(self):
        self.signal(signal.SIGKILL)
        self.popen.wait()

    def runners(self):
        """The subprocesses in which it computes jobs."""
        found = []
        for child in psutil.Process(self.popen.pid).children(recursive=True):
            with suppress(psutil.Error):
                if LoadKind.__name__ in child.cmdline():
                    found.append(child)
        return found

    def records(self, **fields):
        """The lines of its JSON log that have these fields."""
        lines = [json.loads(line) for line in self.log.read_text().split("\n")[:-1] if line.startswith('{"time"')]
        return [line for line in lines if fields.items() <= line.items()]

    def stop(self):
        if self.popen.poll() is None:
            self.signal(signal.SIGCONT)
            self.popen.send_signal(self._halt)
            with suppress(subprocess.TimeoutExpired):
                self.popen.wait(40)
            self.signal(signal.SIGKILL)
            self.popen.wait()


class Deployment(ExitStack):
    """`consensa serve`, embedded or with Postgres, Redis and Celery workers. Use it in a `with`.

    `restore` is given the deployment while its database is empty, before anything migrates it. `disk` is a folder for
    the database, `variables` are added to the environment, and `hosts` places servers by name, such as `worker0`.
    """

    def __init__(
        self, production=False, workers=1, restore=lambda _: None, *, disk=None, variables=None, hosts=None, **settings
    ):
        super().__init__()
        self.production, self._worker_count, self._restore, self._settings = production, workers, restore, settings
        self._disk, self._variables, self._hosts = disk, variables or {}, hosts or {}

    def __enter__(self):
        try:
            self._start()
        except BaseException:
            self.close()
            raise
        return self

    def command(self, *arguments):
        """The output of a `consensa` command that works on this deployment's database."""
        done = subprocess.run([*CONSENSA, *arguments], env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def new_key(self, project):
        return self.command("keys", "create", "--project", project).strip()

    def client(self, key=None):
        return self.enter_context(Client(self.url, key or self.key))

    def http(self, key=None):
        headers = {"Authorization": f"Bearer {key or self.key}"} if key or self.key else {}
        return self.enter_context(httpx.Client(base_url=self.url, headers=headers, timeout=300))

    def add_worker(self, **settings):
        """Its settings are the deployment's, but for those given."""
        name = f"worker{len(self.workers)}"
        self.workers.append(self._run(name, [*CONSENSA, "worker"], env=self.environment | _variables(settings)))
        return self.workers[-1]

    def add_api(self, **settings):
        """A replica, whose address is its `url`."""
        name, port = f"api{len(self.apis) or ''}", str(free_port())
        address = self._host(name).address
        url, command = f"http://{address}:{port}", [*CONSENSA, "serve", "--host", address, "--port", port]
        environment = self.environment | _variables(settings)
        self.apis.append(self._run(name, command, lambda: httpx.get(f"{url}/healthz").is_success, env=environment))
        self.apis[-1].url = url
        return self.apis[-1]

    @cached_property
    def engine(self):
        """The deployment's database, for looking behind the API."""
        engine = connect(Settings(**self._places))
        self.callback(engine.dispose)
        return engine

    def sql(self, statement, **parameters):
        with self.engine.begin() as db:
            result = db.execute(text(statement), parameters)
            return [tuple(row) for row in result] if result.returns_rows else None

    def new_project(self):
        """A key to a project that is empty."""
        with self.engine.begin() as db:
            return keys.create(db, f"project-{secrets.token_hex(4)}")[1]

    def new_database(self, encoding="UTF8"):
        """The URL of an empty database on this deployment's Postgres."""
        name = f"database_{secrets.token_hex(4)}"
        with psycopg.connect(self.database_url, autocommit=True) as db:
            db.execute(f"CREATE DATABASE {name} ENCODING '{encoding}' LOCALE 'C' TEMPLATE template0")
        return self.database_url.removesuffix("postgres") + name

    def _start(self):
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="consensa-test-")))
        self.key, self.workers, self.apis, self._disk = None, [], [], self._disk or self.folder
        places = {"data_dir": self._disk / "data"}
        if self.production:
            self.database_url, self.broker_url = self._start_postgres(), self._start_redis()
            places = {"database_url": self.database_url, "broker_url": self.broker_url}
        self._places = {"database_url": self._settings.get("database_url"), "broker_url": None} | places
        self.environment = clean_environment(**places, **self._settings) | self._variables
        self._restore(self)
        if self.production:
            self.command("migrate")
            for _ in range(self._worker_count):
                self.add_worker()
            self.key = self.new_key("lab")
        self.api = self.add_api()
        self.url = self.api.url

    def _host(self, name):
        return self._hosts.get(name, Host())

    def _run(self, name, command, *arguments, **options):
        process = Process(self._host(name).command(command), self.folder / f"{name}.log", *arguments, **options)
        self.callback(process.stop)
        return process

    def _start_postgres(self):
        home, port, password = self._disk / "postgres", free_port(), secrets.token_hex(16)
        address = self._host("postgres").address
        home.mkdir(mode=0o700)
        (home / "password").write_text(password)
        if os.geteuid() == 0:
            self.folder.chmod(0o711)
            shutil.chown(home, "nobody")
        options = ["-U", "consensa", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "--no-sync"]
        initdb = unprivileged([postgres_program("initdb"), "-D", "data", *options])
        subprocess.run(initdb, check=True, capture_output=True, cwd=home)
        with (home / "data" / "pg_hba.conf").open("a") as rules:
            rules.write("host all all samenet scram-sha-256\n")
        url = f"postgresql://consensa:{password}@{address}:{port}/postgres"
        self.postgres = self._run(
            "postgres",
            unprivileged([postgres_program("postgres"), "-D", "data", "-h", address, "-p", str(port), "-k", ""]),
            ready=lambda: psycopg.connect(url).close() or True,
            halt=signal.SIGINT,
            cwd=home,
        )
        return url

    def _start_redis(self):
        address, port = self._host("redis").address, free_port()
        url = f"redis://{address}:{port}/0"
        self.redis = self._run(
            "redis",
            ["redis-server", "--bind", address, "--port", str(port), "--save", "", "--protected-mode", "no"],
            ready=lambda: redis.from_url(url).ping(),
            cwd=self.folder,
        )
        return url
