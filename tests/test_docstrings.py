"""The examples in docstrings run, and what a user calls has a docstring."""

import doctest
import inspect
import re
from importlib import import_module

import pytest

import consensa
from consensa.kinds import KINDS
from consensa.results import Figure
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


@pytest.mark.parametrize(
    "name", ["run", "read", "ConsensusClustering", "Client", *(k.__name__ for k in KINDS.values())]
)
def test_each_door_and_kind_documents_its_parameters(name):
    thing = getattr(consensa, name)
    documented = re.findall(r"\w+", " ".join(re.findall(r"(?m)^(?!>>>)\S.*", inspect.getdoc(thing).split("---\n")[1])))
    assert set(inspect.signature(thing).parameters) - {"kind"} <= set(documented)


@pytest.mark.parametrize("cls", [consensa.Client, consensa.Result, Figure], ids=lambda cls: cls.__name__)
def test_every_public_method_has_a_docstring(cls):
    methods = {
        name: method
        for name, method in inspect.getmembers_static(cls, inspect.isfunction)
        if method.__module__.startswith("consensa.")
    }
    assert [
        name for name, method in methods.items() if not name.startswith(("_", "model_")) and not method.__doc__
    ] == []
