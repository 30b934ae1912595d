"""`consensus` off its usual path, beside the fastest script that we know for each case.

Ours is the whole job through the server, without the verdict. The peer only clusters a few of the subsamples, with
no counting or statistics, and its time for them is scaled up.
"""

import fastcluster
import kmedoids
import numpy as np
from scipy.cluster.hierarchy import fcluster
from scipy.spatial.distance import pdist, squareform
from scipy.stats import rankdata
from sklearn.cluster import KMeans
from sklearn.metrics.pairwise import euclidean_distances, nan_euclidean_distances

from benchmarks.harness import comparison, comparison_header, job_time, peer_time, timed
from consensa import Consensus, Preprocess
from testbed.data import planted
from testbed.servers import Deployment

RNG = np.random.default_rng(5)
USUAL = range(2, 11)


def trees(distances, drawn, ks):
    tree = fastcluster.linkage(squareform(distances[drawn][:, drawn], checks=False), "ward", preserve_input=False)
    return [fcluster(tree, k, "maxclust") for k in ks]


def trees_on_some_features(points, drawn, ks):
    kept = RNG.choice(points.shape[1], int(0.8 * points.shape[1]), replace=False)
    return trees(euclidean_distances(points[drawn][:, kept]), slice(None), ks)


def vector_trees(points, drawn, ks):
    tree = fastcluster.linkage_vector(points[drawn], "ward")
    return [fcluster(tree, k, "maxclust") for k in ks]


def medoids(distances, drawn, ks):
    among = distances[drawn][:, drawn].astype(np.float32)
    return [kmedoids.fasterpam(among, k, random_state=0).labels for k in ks]


def means(points, drawn, ks):
    return [KMeans(k, n_init=1).fit(points[drawn].astype(np.float32)).labels_ for k in ks]


def cases():
    """The work, its points, our parameters, the peer, what it computes once, and what it does with a subsample."""
    wide, long = planted([250, 150, 100], 3000, 0.3, 5)[0], planted([2500, 1500, 1000], 30, 1, 5)[0]
    holed, narrow = np.where(RNG.random(wide.shape) < 0.05, np.nan, wide), planted([5000, 3000, 2000], 3, 3, 5)[0]
    tied, same, fast = RNG.integers(0, 3, (3000, 4)) * 1.0, np.asarray, "fastcluster"
    few, pairwise = {"resamples": 50}, {"preprocess": Preprocess(impute="pairwise")}
    return [
        ("80% of the features", wide, {"feature_fraction": 0.8, "resamples": 200}, fast, same, trees_on_some_features),
        ("Spearman", wide, {"metric": "spearman"}, fast, lambda x: 1 - np.corrcoef(rankdata(x, axis=1)), trees),
        ("Manhattan", wide, {"metric": "manhattan"}, fast, lambda x: squareform(pdist(x, "cityblock")), trees),
        ("5% missing, pairwise", holed, pairwise, fast, nan_euclidean_distances, trees),
        ("PAM", long, {"algorithm": "pam", "resamples": 20}, "FasterPAM", euclidean_distances, medoids),
        ("k = 100, 200, 400", long, {"k": [100, 200, 400], **few}, fast, euclidean_distances, trees),
        (
            "k-means, k = 100, 200, 400",
            long,
            {"k": [100, 200, 400], "algorithm": "kmeans", **few},
            "scikit-learn",
            same,
            means,
        ),
        ("tall and narrow", narrow, few, fast, same, vector_trees),
        ("k-means, tall and narrow", narrow, {"algorithm": "kmeans", "resamples": 200}, "scikit-learn", same, means),
        ("81 distinct items", tied, few, fast, euclidean_distances, trees),
    ]


def scaled_time(points, spec, prepare, fit):
    once, prepared = timed(lambda: prepare(points))
    each = []
    while len(each) < 2 or sum(each) < 0.7:
        drawn = np.sort(RNG.choice(len(points), int(0.8 * len(points)), replace=False))
        each.append(peer_time(lambda drawn=drawn: fit(prepared, drawn, spec.ks or USUAL)))
    return once + spec.resamples * np.median(each)


def main():
    comparison_header()
    with Deployment() as server:
        client = server.client()
        for work, points, parameters, peer, prepare, fit in cases():
            named = parameters if "algorithm" in parameters else {"linkage": "ward", **parameters}
            spec = Consensus(dataset=client.upload(points, items="rows").id, null_references=0, **named)
            shape = f"{points.shape[0]:,} × {points.shape[1]:,}, {spec.resamples:,} resamples"
            comparison(f"{work}: {shape}", peer, scaled_time(points, spec, prepare, fit), job_time(server, spec, 1)[0])


if __name__ == "__main__":
    main()
