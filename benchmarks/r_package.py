"""The R package beside ConsensusClusterPlus: the same call in one R session, with the transfer and the plots.

The private server is running already; its start is timed apart. `--full` runs the peer on every resample of the
large table; otherwise its time is scaled up from 1 and 51 resamples.
"""

import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import median_abs_deviation

from benchmarks.harness import comparison, comparison_header, seconds
from testbed.data import ROOT, SHARED_DATA, planted
from testbed.servers import clean_environment

SCRIPT = ROOT / "benchmarks/peers/r_package.R"
FIRST_UPLOAD = "cat(system.time(consensa::upload_dataset(diag(3)))[[3]])"


def main():
    genes = pd.read_csv(SHARED_DATA / "expression/all_chiaretti.tsv.gz", sep="\t", index_col=0).to_numpy()
    genes = genes[np.argsort(-median_abs_deviation(genes, axis=1))[:5000]]
    small = (genes - np.median(genes, axis=1, keepdims=True)).T
    large = planted([400, 300, 200, 100], 2000, separation=0.3)[0]
    with tempfile.TemporaryDirectory() as name:
        folder, command = Path(name), Path(sysconfig.get_path("scripts"), "consensa")
        environment = clean_environment(data_dir=folder / "data", command=command) | {"R_LIBS": name}

        def output(*words):
            done = subprocess.run(list(map(str, words)), env=environment, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            return done.stdout

        output("R", "CMD", "INSTALL", "-l", folder, ROOT / "clients/r")
        comparison_header()
        some = 1000 if "--full" in sys.argv else 51
        cases = [(small, 6, 1000, "png"), (small, 6, 1000, "pdf"), (large, 10, some, "png")]
        for points, most, resamples, plot in cases:
            points.astype(np.float64).tofile(folder / "points")
            times = output("Rscript", SCRIPT, folder / "points", len(points), most, resamples, plot)
            theirs, ours, default = map(float, times.split())
            size = f"{points.shape[0]:,} × {points.shape[1]:,}"
            peer = "ConsensusClusterPlus" + ("" if resamples == 1000 else f", scaled from {resamples} resamples")
            work = f"{size}, `ConsensusClusterPlus()`, k 2–{most}, 1,000 resamples, {plot.upper()} plots"
            comparison(work, peer, theirs, ours)
            comparison(f"{size}, `consensus()` with its verdict", peer, theirs, default)
        start = float(output("Rscript", "-e", FIRST_UPLOAD))
        print(f"\nStarting the private server, and a first upload: {seconds(start)}")


if __name__ == "__main__":
    main()
