"""Three metrics × four linkages, with every cut's silhouette. scikit-learn reads the whole matrix for each cut."""

import time

import fastcluster
import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_score

from benchmarks.peers.cluster import read

NAME = "pandas, SciPy, fastcluster and scikit-learn; scaled from a few cuts and, over 5,000 genes, from one metric"
MAIN = "assignments.csv"


def run(paths, out, _):
    began, table = time.perf_counter(), read(paths[0])
    ks, points = range(2, min(200, len(table) - 1) + 1), table.to_numpy().copy("C")
    metrics, tried = ["euclidean", "cityblock", "chebyshev"], ks[::20]
    if len(table) > 5000:
        metrics, tried = ["euclidean"], [ks[len(ks) // 2]]
    best, scoring, reading = {}, 0, time.perf_counter() - began
    for metric in metrics:
        condensed = pdist(points, metric)
        square = squareform(condensed.astype(np.float32))
        for linkage in ("single", "complete", "average", "ward"):
            tree, before = fastcluster.linkage(condensed, linkage), time.perf_counter()
            cuts = [fcluster(tree, k, "maxclust") for k in tried]
            best[metric, linkage] = max(cuts, key=lambda cut, d=square: silhouette_score(d, cut, metric="precomputed"))
            scoring += time.perf_counter() - before
    computing = time.perf_counter() - began - reading
    pd.DataFrame(best, table.index).to_csv(out / MAIN)
    whole = (computing + (len(ks) / len(tried) - 1) * scoring) * 3 / len(metrics)
    return 1 + (whole - computing) / (time.perf_counter() - began)
