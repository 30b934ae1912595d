"""Kakraba's pipeline: four linkages, the indices and the gap at k = 2 to 5, a consensus, k-means and DBSCAN."""

import time

import fastcluster
import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import cophenet, fcluster
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import DBSCAN, KMeans

from benchmarks.peers.cluster import read, scored_cuts

NAME = "pandas, SciPy, fastcluster and scikit-learn, without a verdict; over 1,000 items, its loops are scaled from 10"
MAIN = "assignments.csv"

KS = range(2, 6)
METRICS = {"ward": "euclidean", "average": "cityblock", "complete": "cityblock", "single": "cityblock"}


def log_sums(points, tree):
    cuts = (fcluster(tree, k, "maxclust") for k in (1, *KS))
    return np.log([sum(points[cut == c].var(axis=0).sum() * (cut == c).sum() for c in set(cut)) for cut in cuts])


def gap(points, tree, linkage, references, rng):
    axes = np.linalg.svd(points, full_matrices=False)[2]
    scores, null = points @ axes.T, []
    for _ in range(references):
        box = rng.uniform(scores.min(axis=0), scores.max(axis=0), scores.shape) @ axes
        null.append(log_sums(box, fastcluster.linkage(pdist(box, METRICS[linkage]), linkage, preserve_input=False)))
    return np.mean(null, axis=0) - log_sums(points, tree)


def consensus(distances, linkage, k, resamples, rng):
    n = len(distances)
    labels = np.zeros((resamples, n), np.int8)
    for row in labels:
        drawn = np.sort(rng.choice(n, int(0.8 * n), replace=False))
        tree = fastcluster.linkage(squareform(distances[drawn][:, drawn], checks=False), linkage, preserve_input=False)
        row[drawn] = fcluster(tree, k, "maxclust")
    members = np.concatenate([labels == cluster for cluster in range(1, k + 1)]).astype(np.float32)
    drawn = (labels > 0).astype(np.float32)
    return members.T @ members / np.maximum(drawn.T @ drawn, 1)


def run(paths, out, _):
    began, rng, table = time.perf_counter(), np.random.default_rng(0), read(paths[0])
    points = ((table - table.mean()) / table.std(ddof=0)).to_numpy().copy("C")
    condensed = {metric: pdist(points, metric) for metric in set(METRICS.values())}
    trees = {linkage: fastcluster.linkage(condensed[metric], linkage) for linkage, metric in METRICS.items()}
    linkage = max(trees, key=lambda name: cophenet(trees[name], condensed[METRICS[name]])[0])
    distances = squareform(condensed[METRICS[linkage]])
    cuts, indices = scored_cuts(points, distances, trees[linkage], KS)
    k, repeats, before = max(indices, key=indices.get), 10 if len(table) > 1000 else 1, time.perf_counter()
    gap(points, trees[linkage], linkage, 100 // repeats, rng)
    consensus(distances, linkage, k, 100 // repeats, rng)
    loops = time.perf_counter() - before
    radius = np.quantile(np.partition(distances, 4)[:, 4], 0.9)
    others = {
        "kmeans": KMeans(k, n_init=10).fit_predict(points),
        "dbscan": DBSCAN(radius, metric="precomputed").fit_predict(distances),
    }
    pd.DataFrame({"cluster": cuts[k], **cuts, **others}, table.index).to_csv(out / MAIN)
    return 1 + (repeats - 1) * loops / (time.perf_counter() - began)
