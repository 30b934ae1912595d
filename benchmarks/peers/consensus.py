"""A careful script for consensus clustering: distances once, one tree for every k, and counts by matrix products."""

import time

import fastcluster
import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster
from scipy.spatial.distance import squareform
from sklearn.metrics.pairwise import euclidean_distances

NAME = "pandas, NumPy and fastcluster, without a verdict; over 1,000 items, its trees are scaled from 50"
MAIN = "assignments.csv"


def tree(square, linkage):
    return fastcluster.linkage(squareform(square, checks=False), linkage, preserve_input=False)


def resampled(distances, linkage, most, resamples):
    n, rng = len(distances), np.random.default_rng(0)
    labels = np.zeros((most + 1, resamples, n), np.int8)
    for resample in range(resamples):
        drawn = np.sort(rng.choice(n, int(0.8 * n), replace=False))
        merges = tree(distances[drawn][:, drawn], linkage)
        for k in range(2, most + 1):
            labels[k, resample, drawn] = fcluster(merges, k, "maxclust")
    return labels


def combined(labels):
    drawn, by_k = (labels[2] > 0).astype(np.float32), {}
    together = drawn.T @ drawn
    for k in range(2, len(labels)):
        members = np.concatenate([labels[k] == cluster for cluster in range(1, k + 1)]).astype(np.float32)
        by_k[f"k{k}"] = fcluster(tree(1 - members.T @ members / together, "average"), k, "maxclust")
    return by_k


def consensus_labels(distances, linkage, most, resamples):
    return combined(resampled(distances, linkage, most, resamples))


def run(paths, out, _):
    began = time.perf_counter()
    table = pd.read_csv(paths[0], index_col=0).select_dtypes("number")
    distances, repeats = euclidean_distances(table), 20 if len(table) > 1000 else 1
    before = time.perf_counter()
    labels = resampled(distances, "ward", 10, 1000 // repeats)
    trees = time.perf_counter() - before
    pd.DataFrame(combined(np.tile(labels, (1, repeats, 1))), table.index).to_csv(out / MAIN)
    return 1 + (repeats - 1) * trees / (time.perf_counter() - began)
