"""Three metrics × four linkages, with every cut's silhouette. scikit-learn reads the whole matrix for each cut."""

import time

import fastcluster
import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_score

from benchmarks.peers.cluster import read

NAME = "pandas, SciPy, fastcluster and scikit-learn; its silhouettes are scaled from a few cuts of each tree"
MAIN = "assignments.csv"


def run(paths, out, _):
    began, table = time.perf_counter(), read(paths[0])
    ks, points = range(2, min(200, len(table) - 1) + 1), table.to_numpy().copy("C")
    tried, best, scoring = ks[len(ks) // 2 :][:1] if len(table) > 5000 else ks[::20], {}, 0
    for metric in ("euclidean", "cityblock", "chebyshev"):
        condensed = pdist(points, metric)
        square = squareform(condensed.astype(np.float32))
        for linkage in ("single", "complete", "average", "ward"):
            tree, before = fastcluster.linkage(condensed, linkage), time.perf_counter()
            cuts = [fcluster(tree, k, "maxclust") for k in tried]
            best[metric, linkage] = max(cuts, key=lambda cut, d=square: silhouette_score(d, cut, metric="precomputed"))
            scoring += time.perf_counter() - before
    pd.DataFrame(best, table.index).to_csv(out / MAIN)
    return 1 + (len(ks) / len(tried) - 1) * scoring / (time.perf_counter() - began)
