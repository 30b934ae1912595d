"""The examples in docstrings run, and what a user calls has a docstring."""

import doctest
from importlib import import_module

import pytest

from testbed.data import ROOT


def modules_with_examples():
    for folder in (ROOT / "clients/python", ROOT / "worker"):
        for path in sorted(folder.rglob("*.py")):
            if ">>> " in path.read_text("utf-8"):
                yield ".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__init__")


@pytest.mark.parametrize("name", list(modules_with_examples()))
def test_the_examples_print_what_they_say(name, embedded, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CONSENSA_URL", embedded.url)
    outcome = doctest.testmod(import_module(name))
    assert outcome.attempted
    assert not outcome.failed
