"""What Windows needs of a subprocess, as far as Linux can show it."""

import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from consensa_store.settings import Settings
from consensa_worker.subprocesses.calls import LoadKind
from consensa_worker.subprocesses.pool import Overran, Subprocess
from testbed.servers import gone, wait_until


def test_behind_a_launcher_the_real_process_is_measured_and_killed(monkeypatch, tmp_path):
    """In a virtual environment on Windows, python.exe starts the interpreter as its child, and does no work itself."""
    launcher = tmp_path / "python"
    launcher.write_text(f'#!/bin/sh\necho $$ > "{tmp_path}/pid"\n"{sys.executable}" "$@"\nexit $?\n')
    launcher.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(launcher))
    monkeypatch.setattr("consensa_worker.subprocesses.pool._PULSE", 0.01)
    with closing(Subprocess(Settings(data_dir=tmp_path / "data"), [])) as process:
        process.call(LoadKind("encode_sequences"))
        (real,) = psutil.Process(int((tmp_path / "pid").read_text())).children()
        assert Path(f"/proc/{real.pid}/fd/0").readlink() == Path("/dev/null")
        with pytest.raises(Overran):
            process.call(LoadKind("contact_model"), budget=0.01)
        wait_until(lambda: gone(real))
