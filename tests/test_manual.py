"""The manual says what the product does."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import consensa
import consensa_analysis
from consensa.kinds import KINDS
from testbed.data import ROOT
from testbed.servers import CONSENSA, clean_environment
from tests.support import reference


@pytest.fixture
def follow(local, monkeypatch, tmp_path, capsys):
    """Run a tutorial in `tmp_path`. Each block of code must print the text below it."""

    def run(name):
        text = (ROOT / "docs/guide" / name).read_text("utf-8")
        steps, names = re.findall(r"```python\n(.*?)```\s+```text\n(.*?)```", text, re.DOTALL), {}
        assert len(steps) == text.count("```python") > 0
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr("consensa.Client", lambda: local)
        for code, output in steps:
            exec(code, names)
            assert capsys.readouterr().out == output

    return run


def test_the_compound_selection_tutorial(follow, tmp_path):
    follow("compound-selection.md")
    assert (tmp_path / "picks.csv").read_text().startswith("id,rank,smiles")


def test_the_tumour_subtyping_tutorial(follow, shared_data, tmp_path):
    for path in [*shared_data.glob("expression/all_chiaretti.*"), *shared_data.glob("*/bulk/ds_armstrong_2002_v2.*")]:
        shutil.copy(path, tmp_path)
    follow("tumour-subtyping.md")
    assert "3 clusters" in (tmp_path / "report.html").read_text("utf-8")


def test_the_librarys_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs/reference/library.md").read_text("utf-8"), re.DOTALL):
        exec(code, names)
    assert names["result"].k == names["model"].n_clusters_ == 3
    assert (tmp_path / "results/report.html").exists()


def test_a_kind_is_two_new_files(tmp_path):
    for package in (consensa, consensa_analysis):
        shutil.copytree(Path(package.__file__).parent, tmp_path / package.__name__)
    text = (ROOT / "docs/operations/architecture.md").read_text("utf-8")
    for path, code in re.findall(r"`(?:clients/python|worker)/(\S+spread\.py)`.*?```python\n(.*?)```", text, re.DOTALL):
        (tmp_path / path).write_text(code)
    environment = clean_environment(data_dir=tmp_path / "data") | {
        "PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])
    }
    subprocess.run([*CONSENSA, "run", "spread", "wine", "--out", "out"], cwd=tmp_path, env=environment, check=True)
    assert "magnesium,92" in (tmp_path / "out/ranges.csv").read_text()


def test_every_kind_is_exported_and_on_the_generated_page():
    assert all(getattr(consensa, spec.__name__) is spec for spec in KINDS.values())
    assert reference.PAGE.read_text("utf-8") == reference.text(), "Run `python -m tests.support.reference`"


def test_the_index_links_to_every_page():
    linked = set(re.findall(r"]\(([^)#]+)", (ROOT / "docs/README.md").read_text("utf-8")))
    assert linked == {page.relative_to(ROOT / "docs").as_posix() for page in ROOT.glob("docs/*/*.md")}


@pytest.mark.parametrize("page", sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]), ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r'(?:]\(|src=")(?!http)([^)#\s"]*)#?([^)\s"]*)[)"]', page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
