"""The product as users install it: outside the checkout. Its dependencies are borrowed from this environment."""

import json
import os
import shutil
import subprocess
import sys
from importlib.metadata import distribution

import pytest

from testbed.data import ROOT
from testbed.servers import clean_environment


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "-q", *map(str, arguments), "--no-deps"], check=True)


def isolated(*paths, arguments, folder, **environment):
    """Python that sees these paths alone. No `.pth` file is read there, so the checkout is out of reach."""
    environment = (
        clean_environment(data_dir=folder / "data") | environment | {"PYTHONPATH": os.pathsep.join(map(str, paths))}
    )
    environment |= {"PYTHONNOUSERSITE": "1"}
    bare = folder / "bare"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", bare], check=True)
    done = subprocess.run(
        [bare / "bin/python", *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_main_job_runs_from_a_read_only_install(source, tmp_path):
    target = tmp_path / "installed"
    if source == "wheel":
        pip("wheel", ROOT, "--wheel-dir", tmp_path)
    elif not ((ROOT / ".git").exists() and shutil.which("git")):
        pytest.skip("This needs git, and a checkout")
    pip("install", "--target", target, next(tmp_path.glob("*.whl"), f"git+{ROOT.as_uri()}"), "--no-compile")
    web = (ROOT / "service/consensa_service/web").rglob("*.*")
    pages = [path.relative_to(ROOT / "service") for path in web if path.suffix != ".pyc"]
    assert pages
    assert [page for page in pages if not (target / page).is_file()] == []
    for folder in {path.parent for path in target.rglob("*.py")}:
        (folder / "__pycache__").touch()  # Nothing can be cached here now, not even by root.
    paths, command = (
        (target, distribution("numba").locate_file("")),
        [target / "bin/consensa", "run", "consensus", "wine"],
    )
    options = {"folder": tmp_path, "XDG_CACHE_HOME": str(tmp_path / "cache")}
    assert "Compiling" in isolated(*paths, arguments=command, **options).stderr
    assert json.loads((tmp_path / "consensa-results/result.json").read_text())["k"] == 3
    assert "Compiling" not in isolated(*paths, arguments=command, **options).stderr


def test_the_client_works_alone(embedded, tmp_path):
    target = tmp_path / "installed"
    subprocess.run(
        [sys.executable, "-m", "pip", "-q", "install", "--target", target, ROOT / "clients/python"], check=True
    )
    assert not list(target.glob("num*"))
    script = (
        f"from consensa import Client, Consensus; client = Client({embedded.url!r});"
        "print(client.run(Consensus(dataset=client.sample('wine').id, k=range(2, 6))).k)"
    )
    assert isolated(target, arguments=["-c", script], folder=tmp_path).stdout == "3\n"
    script = "from consensa import *\ntry: from consensa import run\nexcept ImportError as error: print(error)"
    assert "only Consensa's client is installed" in isolated(target, arguments=["-c", script], folder=tmp_path).stdout
