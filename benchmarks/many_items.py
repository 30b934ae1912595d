"""The default job on up to a million items, beside scanpy's neighbours and Leiden; and its answers on real cells.

    python -m benchmarks.many_items [--part speed|cells] [--items 10000 100000]

Ours is the whole job on a warm server, from submission to the result's JSON. scanpy is warm too, has the points in
memory as float32, and runs once.
"""

import argparse
import warnings

import anndata
import numpy as np
import pandas as pd
import scanpy as sc
from flowsom.models import FlowSOMEstimator
from sklearn.metrics import adjusted_rand_score

from benchmarks import accuracy
from benchmarks.harness import RUNS_JOBS, header, job_time, peak_memory, ratio, row, seconds, timed
from consensa import Consensus
from testbed.data import planted
from testbed.servers import Deployment

SHARES = (0.3, 0.2, 0.15, 0.12, 0.1, 0.07, 0.04, 0.02)


def leiden(points):
    cells = anndata.AnnData(points.astype(np.float32))
    sc.pp.neighbors(cells, use_rep="X")
    sc.tl.leiden(cells, flavor="igraph", n_iterations=2)
    return cells.obs["leiden"].cat.codes.to_numpy()


def flowsom(points, k):
    """Its usual grid of 10 × 10, or a smaller one where that would have more nodes than a quarter of the cells."""
    side = min(10, int(np.sqrt(len(points) / 4)))
    return FlowSOMEstimator(n_clusters=k, xdim=side, ydim=side, seed=0).fit_predict(points.astype(np.float32))


def with_a_rare_group(n):
    """Eight groups and a rare one, which is the last: 0.1% of the items, and at least 30."""
    rare = max(n // 1000, 30)
    sizes = [int(share * (n - rare)) for share in SHARES]
    sizes[0] += n - rare - sum(sizes)
    return planted([*sizes, rare], 30, separation=2.5, seed=n)


def speed(counts):
    header("items × 30", "ours", "peak memory", "ARI", "rare group, Jaccard", "scanpy", "its ARI", "ratio")
    leiden(with_a_rare_group(9000)[0])
    with Deployment() as server:
        client = server.client()
        for n in counts:
            points, truth = with_a_rare_group(n)
            spec = Consensus(dataset=client.upload(points, items="rows").id)
            with peak_memory(server, RUNS_JOBS) as peak:
                ours, result = job_time(server, spec, repeats=3 if n <= 100_000 else 1)
            theirs, labels = timed(lambda points=points: leiden(points), 3 if n <= 20_001 else 1)
            clusters, rare = np.array(result["clusters"]), truth == len(SHARES)
            holder = clusters == np.bincount(clusters[rare]).argmax()
            row(
                f"{n:,}",
                seconds(ours),
                f"{peak.bytes / 1e9:.2f} GB",
                f"{adjusted_rand_score(truth, clusters):.3f}",
                f"{(holder & rare).sum() / (holder | rare).sum():.2f}",
                seconds(theirs),
                f"{adjusted_rand_score(truth, labels):.3f}",
                ratio(theirs, ours),
            )


def cells():
    """The peers get our prepared values. FlowSOM cannot choose k, so it gets its usual 10, and also the true one."""
    sets = accuracy.index().query("family == 'cells' and group == 'real'")
    header("set", "cells", "ours", "Leiden", "FlowSOM, k = 10", "FlowSOM, told the true k")
    scores = {}
    for name in sets.index:
        classes, points = accuracy.classes_of(name, sets), accuracy.prepared(name, sets)[0]
        answers = (
            accuracy.run(name, sets).clusters,
            leiden(points),
            flowsom(points, 10),
            flowsom(points, classes.max() + 1),
        )
        scores[name] = [accuracy.ari(classes, labels) for labels in answers]
        row(name, f"{len(classes):,}", *(f"{score:.2f}" for score in scores[name]))
    row("mean", "", *(f"{mean:.2f}" for mean in pd.DataFrame(scores).mean(axis=1)))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--part", choices=["speed", "cells"])
    parser.add_argument("--items", type=int, nargs="+", default=[1250, 3000, 10_000, 20_001, 100_000, 1_000_000])
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    if options.part != "cells":
        speed(options.items)
        print()
    if options.part != "speed":
        cells()


if __name__ == "__main__":
    main()
