"""The R package, built, checked and installed as its users do it, against real servers."""

import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from testbed.data import ROOT
from testbed.servers import clean_environment

PACKAGE = ROOT / "clients/r"
MISSING_PACKAGES = """
fields <- read.dcf(commandArgs(TRUE), c("Imports", "Suggests"))
needed <- c(trimws(sub("[(].*", "", unlist(strsplit(fields, ",")))), "remotes", "ConsensusClusterPlus")
cat(setdiff(needed, .packages(all.available = TRUE)))
"""


@pytest.fixture(scope="module")
def run(embedded, tmp_path_factory):
    """Runs a command that must succeed. R finds a server, the `consensa` command and a library of its own."""
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    environment = clean_environment(
        url=embedded.url, api_key=embedded.new_project(), command=Path(sysconfig.get_path("scripts"), "consensa")
    )
    environment["R_LIBS"] = str(tmp_path_factory.mktemp("library"))
    # R CMD check would otherwise ask CRAN and Bioconductor for their lists of packages.
    profile = tmp_path_factory.mktemp("repository") / "Rprofile"
    (profile.parent / "src/contrib").mkdir(parents=True)
    (profile.parent / "src/contrib/PACKAGES").touch()
    profile.write_text(f'options(repos = c(CRAN = "{profile.parent.as_uri()}"))\n')
    environment["R_PROFILE_USER"] = str(profile)

    def run(*words, cwd=None):
        done = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    if missing := run("Rscript", "-e", MISSING_PACKAGES.strip().replace("\n", ";"), PACKAGE / "DESCRIPTION"):
        pytest.skip(f"R lacks the packages {missing}")
    return run


def test_r_cmd_check_is_clean_and_skips_no_test(run, tmp_path):
    run("R", "CMD", "build", PACKAGE, cwd=tmp_path)
    output = run("R", "CMD", "check", "--no-manual", *tmp_path.glob("*.tar.gz"), cwd=tmp_path)
    assert "Status: OK" in output, output
    tests = (tmp_path / "consensa.Rcheck/tests/testthat.Rout").read_text()
    assert "[ FAIL 0 | WARN 0 | SKIP 0 |" in tests, tests


def test_it_installs_from_a_git_url_and_agrees_with_consensus_cluster_plus(run, tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "clients/r")
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Add the package"]):
        run("git", *words, cwd=tmp_path)
    install = 'remotes::install_git(commandArgs(TRUE), subdir = "clients/r", upgrade = "never", git = "external")'
    run("Rscript", "-e", install, tmp_path.as_uri())
    run("Rscript", Path(__file__).with_name("beside_original.R"), cwd=tmp_path)
