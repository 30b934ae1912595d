import sys

import consensa


def test_without_pymetis_as_on_windows_the_other_methods_go_on(monkeypatch):
    monkeypatch.setitem(sys.modules, "pymetis", None)
    result = consensa.run(consensa.Ensemble(dataset="wine", k=3, methods=["cvaa", "cspa", "mcla", "hbgf"]))
    assert [failure.code for failure in result.failures] == ["method_unavailable"] * 3
    assert len(set(result.clusters)) == 3
