"""R's answers on batches, mixed tables and NMF."""

import json

from testbed.data import ROOT

ORACLE = json.loads((ROOT / "tests/oracles/study.json").read_text())
