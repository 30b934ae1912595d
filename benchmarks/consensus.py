"""`consensus` beside ConsensusClusterPlus, a careful NumPy script and a scikit-learn loop.

Ours is timed from submission to the result's JSON. Peers are timed without start-up, file reading or plots.
`--full` runs the slow peers on every resample; otherwise their time is scaled up, as the rows say.
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import median_abs_deviation
from sklearn.cluster import KMeans

from benchmarks.harness import (
    comparison,
    comparison_header,
    header,
    job_time,
    peak_memory,
    peer_time,
    r_value,
    row,
    seconds,
    timed,
)
from benchmarks.peers.consensus import consensus_labels
from consensa import Consensus
from testbed.data import SHARED_DATA, planted
from testbed.servers import Deployment

# ccRun is ConsensusClusterPlus's resampling alone. The final trees follow, as in the package, but not its plots.
CCP = """
a <- commandArgs(TRUE); d <- matrix(readBin(a[1], "double", file.size(a[1]) / 8), ncol = as.integer(a[2]))
suppressMessages(library(cluster)); most <- as.integer(a[3]); scale <- as.numeric(a[6])
run <- function(reps) system.time(m <<- ConsensusClusterPlus:::ccRun(d, most, reps, pItem = 0.8, pFeature = 1,
  innerLinkage = "average", distance = "pearson", clusterAlg = a[5], verbose = FALSE, corUse = "everything"))[[3]]
once <- min(run(1), run(1)); reps <- as.integer(a[4])
total <- once + (run(reps) - once) * (reps * scale - 1) / (reps - 1)
cat(total + system.time(for (k in 2:most) cutree(hclust(as.dist(1 - m[[k]]), "average"), k))[[3]])
"""


def consensus_cluster_plus(points, most, resamples, algorithm, folder, scale=1):
    points.tofile(folder / "points")
    return r_value(CCP, folder / "points", len(points), most, resamples // scale, algorithm, scale)


def scikit_learn_loop(points, most, resamples):
    """The resampled fits alone, in float32, its faster type."""
    rng, points = np.random.default_rng(0), points.astype(np.float32)
    for resample in range(resamples):
        drawn = points[rng.choice(len(points), int(0.8 * len(points)), replace=False)]
        for k in range(2, most + 1):
            KMeans(k, n_init=1, random_state=resample).fit(drawn)


def main():
    full = "--full" in sys.argv
    genes = pd.read_csv(SHARED_DATA / "expression/all_chiaretti.tsv.gz", sep="\t", index_col=0).to_numpy()
    genes = genes[np.argsort(-median_abs_deviation(genes, axis=1))[:5000]]
    small = np.ascontiguousarray((genes - np.median(genes, axis=1, keepdims=True)).T)
    large = planted([400, 300, 200, 100], 2000, separation=0.3)[0]
    with Deployment() as server:
        client = server.client()

        def ours(points, most, resamples, **parameters):
            dataset = client.upload(points, items="rows").id
            spec = Consensus(
                dataset=dataset,
                k=range(2, most + 1),
                resamples=resamples,
                null_references=0,
                preprocess={"auto": False},
                **parameters,
            )
            return job_time(server, spec, repeats=5)[0]

        def default(points):
            return job_time(server, Consensus(dataset=client.upload(points, items="rows").id), repeats=5)[0]

        tree = {"linkage": "average", "metric": "pearson"}
        comparison_header()
        theirs = consensus_cluster_plus(small, 6, 1000, "hc", server.folder)
        comparison(
            "`all_chiaretti`, 128 × 5,000, the default job", "ConsensusClusterPlus, k 2–6", theirs, default(small)
        )
        work = "the same, average + Pearson, k 2–6, 1,000 resamples"
        comparison(work, "ConsensusClusterPlus", theirs, ours(small, 6, 1000, **tree))
        scale, mine = 1 if full else 40, ours(large, 10, 1000, **tree)
        theirs = consensus_cluster_plus(large, 10, 1000, "hc", server.folder, scale)
        peer = "ConsensusClusterPlus" + ("" if full else f", scaled from {1000 // scale} resamples")
        comparison("1,000 × 2,000, the default job", peer, theirs, default(large))
        comparison("the same, average + Pearson, k 2–10, 1,000 resamples", peer, theirs, mine)
        theirs = peer_time(lambda: consensus_labels(1 - np.corrcoef(large), "average", 10, 1000))
        comparison("the same", "NumPy + fastcluster", theirs, mine)
        for points, most, resamples in [(small, 6, 1000), (large, 10, 500)]:
            some = resamples if full else 25
            theirs = peer_time(partial(scikit_learn_loop, points, most, some)) * resamples / some
            work = f"{points.shape[0]:,} × {points.shape[1]:,}, k-means, k 2–{most}, {resamples:,} resamples"
            peer = "scikit-learn loop" + ("" if full else f", scaled from {some} resamples")
            comparison(work, peer, theirs, ours(points, most, resamples, algorithm="kmeans"))
        theirs = consensus_cluster_plus(small, 6, 1000, "pam", server.folder)
        mine = ours(small, 6, 1000, algorithm="pam", metric="pearson")
        comparison("128 × 5,000, PAM + Pearson, k 2–6, 1,000 resamples", "ConsensusClusterPlus", theirs, mine)

        print()
        header("work", "time", "peak memory")
        dataset = client.upload(planted([4000, 3000, 2000, 1000], 50, separation=1)[0], items="rows").id
        with peak_memory(server) as peak:
            took, _ = timed(lambda: client.run(Consensus(dataset=dataset, resamples=100, linkage="ward")))
        row("10,000 × 50, Ward, k 2–10, 100 resamples", seconds(took), f"{peak.bytes / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
