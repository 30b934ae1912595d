"""The code in the manual runs as it stands."""

import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from testbed.data import ROOT
from testbed.servers import clean_environment


def run(page, language, deployment, folder):
    code = "\n".join(re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL))
    program = {"bash": ["bash", "-euo", "pipefail"], "python": [sys.executable]}[language]
    environment = clean_environment(url=deployment.url, api_key=deployment.new_project()) | {"no_proxy": "127.0.0.1"}
    done = subprocess.run(
        [*program, "-c", code], cwd=folder, env=environment, capture_output=True, text=True, timeout=500
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_the_lims_integration_in_curl_and_in_python(strict, tmp_path):
    assert '"external_id":"PLATE-17"' in run("guide/lims.md", "bash", strict, tmp_path)
    plate = pd.read_csv(tmp_path / "plate-17.csv")
    assert plate["id"].tolist() == ["S1", "S2"]
    assert not plate["outlier"].any()
    healthy, inflamed = plate["cluster"]
    assert healthy != inflamed
    printed = run("guide/lims.md", "python", strict, tmp_path)
    assert f"PLATE-18 {[healthy, inflamed]}" in printed
    assert f"PLATE-20 {[inflamed, healthy]}" in printed
    assert "PLATE-19 failed: ['S9'] [2, 3]" in printed
    assert "Plates with warnings: 1" in printed
    assert pd.read_csv(tmp_path / "night.csv")["id"].tolist() == ["S3", "S4", "S5", "S6"]
    assert f"inflammation@2 moved [('R01', {healthy}, {inflamed})]" in printed
    assert "Called back: PLATE-21 ['S7', 'S8']" in printed


def test_the_clients_page(embedded, tmp_path):
    assert len(re.findall(r"^[0-4] \d$", run("reference/client.md", "python", embedded, tmp_path), re.MULTILINE)) == 5
    assert (tmp_path / "results" / "report.html").exists()
