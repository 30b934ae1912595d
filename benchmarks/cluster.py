"""`cluster` beside fastcluster, scikit-learn and FasterPAM, and its gap and branch support beside R's.

Ours is timed from submission to the result's JSON. Peers are timed without start-up or file reading.
R's times are scaled up from a few references or draws, as the rows say; `--full` runs them all.
"""

import os
import sys
import tempfile
import warnings
from pathlib import Path

import fastcluster
import kmedoids
import numpy as np
from scipy.cluster.hierarchy import fcluster
from sklearn import cluster, metrics
from sklearn.mixture import GaussianMixture

from benchmarks.harness import comparison, comparison_header, job_time, peer_time, peer_timed, r_value
from consensa.kinds.cluster import Cluster
from consensa.kinds.explore import Explore
from testbed.data import planted
from testbed.servers import Deployment

# The time of `count` repeats, from the times of `few` and of 2. x has the items in its columns.
SCALED = """
a <- commandArgs(TRUE); x <- matrix(readBin(a[1], "double", file.size(a[1]) / 8), ncol = 128)
count <- as.integer(a[2]); few <- as.integer(a[3]); %s
seconds <- function(n) system.time(run(n))[[3]]
least <- min(seconds(2), seconds(2)); cat(least + (seconds(few) - least) * (count - 2) / (few - 2))
"""
# clusGap asks for each k in turn, so the tree of the latest data is kept.
CLUSGAP = """
cut <- function(z, k) { if (k == 2) tree <<- hclust(dist(z), "ward.D2"); list(cluster = cutree(tree, k)) }
run <- function(n) cluster::clusGap(t(x), cut, K.max = 8, B = n, d.power = 2, verbose = FALSE)
"""
PVCLUST = 'run <- function(n) pvclust::pvclust(x, "average", a[4], use.cor = "all.obs", nboot = n, quiet = TRUE)'
UNSCALED = {"scale": "none"}


def with_indices(points, labels):
    """Less than `cluster` gives: no Dunn index, and no cophenetic correlation. Noise takes no part."""
    points, labels = points[labels >= 0], labels[labels >= 0]
    indices = metrics.silhouette_score, metrics.calinski_harabasz_score, metrics.davies_bouldin_score
    return [index(points, labels) for index in indices]


def ward(points, k):
    """fastcluster's method without a matrix is the faster on narrow tables."""
    tree = (fastcluster.linkage_vector if points.shape[1] <= 10 else fastcluster.linkage)(points, "ward")
    return fcluster(tree, k, "maxclust")


def faster_pam(points, k):
    return kmedoids.fasterpam(metrics.pairwise_distances(points.astype(np.float32)), k, random_state=0).labels


def spectral(points, k):
    """LOBPCG, since the default solver factorises the graph, which takes minutes beyond a few features."""
    settings = {"affinity": "nearest_neighbors", "assign_labels": "cluster_qr", "eigen_solver": "lobpcg"}
    with warnings.catch_warnings(action="ignore"):
        return cluster.SpectralClustering(k, n_jobs=-1, random_state=0, **settings).fit_predict(points)


# Each takes the points and our result, for its k or its radius.
PEERS = {
    "kmeans": ("scikit-learn", lambda x, ours: cluster.KMeans(ours["k"], n_init=10).fit_predict(x.astype("f4"))),
    "pam": ("FasterPAM, scikit-learn", lambda x, ours: faster_pam(x, ours["k"])),
    "gmm": ("scikit-learn", lambda x, ours: GaussianMixture(ours["k"], random_state=0).fit_predict(x)),
    "spectral": ("scikit-learn", lambda x, ours: spectral(x, ours["k"])),
    "dbscan": (
        "scikit-learn, given our radius",
        lambda x, ours: cluster.DBSCAN(ours["max_distance"], n_jobs=-1).fit_predict(x),
    ),
    "hdbscan": ("scikit-learn", lambda x, _: cluster.HDBSCAN(copy=False, n_jobs=-1).fit_predict(x)),
}


def trees(deployment):
    for features in (10, 50):
        points = planted([2000] * 5, features)[0]
        spec = Cluster(dataset=deployment.client().upload(points, items="rows").id, k=5, preprocess=UNSCALED)
        ours, result = job_time(deployment, spec)
        theirs, expected = peer_timed(lambda points=points: with_indices(points, ward(points, 5)))
        assert np.allclose([result[name] for name in ("silhouette", "calinski_harabasz", "davies_bouldin")], expected)
        comparison(f"Ward and its indices, 10,000 × {features}", "fastcluster, scikit-learn", theirs, ours)


def algorithms(deployment):
    for n, features in ((3000, 20), (20_000, 3), (20_000, 20)):
        points = planted([n // 5] * 5, features, 14 / features**0.5, seed=1)[0]
        given = {"dataset": deployment.client().upload(points, items="rows").id, "preprocess": UNSCALED}
        for algorithm, (peer, fit) in PEERS.items():
            spec = Cluster(**given, algorithm=algorithm, k=None if "dbscan" in algorithm else 5)
            ours, result = job_time(deployment, spec, 2)
            theirs = peer_time(lambda x=points, fit=fit, result=result: with_indices(x, fit(x, result)))
            comparison(f"`{algorithm}` and its indices, {n:,} × {features}", peer, theirs, ours)


def resampling(deployment, path, full):
    points = planted([50, 45, 33], 2000, separation=0.3)[0]
    points.tofile(path)
    given = {"dataset": deployment.client().upload(points).id, "preprocess": UNSCALED}

    few = 100 if full else 10
    theirs, peer = r_value(SCALED % CLUSGAP, path, 100, few), f"clusGap, from {few} references"
    ours, _ = job_time(deployment, Cluster(**given, k=range(2, 9), gap_references=100))
    comparison("Gap statistic, 128 × 2,000, k to 8, 100 references", peer, theirs, ours)
    ours, _ = job_time(deployment, Explore(**given, k=range(2, 9), metric="euclidean", linkage="ward"))
    comparison("The same, with all the rest of `explore`", peer, theirs, ours)

    few, cores = 1000 if full else 20, len(os.sched_getaffinity(0))
    for metric, name in (("pearson", "correlation"), ("euclidean", "euclidean")):
        theirs = r_value(SCALED % PVCLUST, path, 1000, few, name) / cores
        spec = Cluster(**given, k=3, metric=metric, linkage="average", branch_support=True)
        peer = f"pvclust, from {few} draws, as if perfectly parallel on {cores} cores"
        comparison(
            f"Branch support, 128 × 2,000, {metric}, 1,000 draws", peer, theirs, job_time(deployment, spec, 2)[0]
        )


def main():
    comparison_header()
    with Deployment() as deployment, tempfile.TemporaryDirectory() as folder:
        trees(deployment)
        algorithms(deployment)
        resampling(deployment, Path(folder, "points"), "--full" in sys.argv)


if __name__ == "__main__":
    main()
