"""The package's names, some of which load on first use."""

import re
import subprocess
import sys
from pathlib import Path

import consensa


def test_one_kind_loads_neither_the_others_nor_httpx():
    script = "import sys; from consensa import Consensus; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert [name for name in loaded if name.startswith("consensa.kinds.")] == ["consensa.kinds.consensus"]
    assert "httpx" not in loaded


def test_type_checkers_see_the_names_that_programs_do():
    declared = set(re.findall(r"import (\w+) as \1", Path(consensa.__file__).read_text())) - {"__version__"}
    assert declared == set(consensa.__all__) <= set(dir(consensa))
    assert all(getattr(consensa, name).__name__ == name for name in declared)
    assert not hasattr(consensa, "Nonsense")


def test_the_package_and_the_algorithms_traits_load_no_library():
    script = "import sys, consensa.algorithms; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pydantic", "numpy", "consensa_analysis"} & set(loaded)
