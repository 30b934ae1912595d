"""Ward's tree, cut at k = 2 to 10, of which the best silhouette is kept. One matrix serves all the silhouettes."""

import fastcluster
import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster
from scipy.spatial.distance import squareform
from sklearn import metrics

NAME = "pandas, fastcluster and scikit-learn, without Dunn's index or the cophenetic correlation"
MAIN = "assignments.csv"


def read(path):
    return pd.read_csv(path, index_col=0).select_dtypes("number")


def scored_cuts(points, distances, tree, ks):
    """Each cut's labels and indices, by k."""
    cuts = {k: fcluster(tree, k, "maxclust") for k in ks}
    indices = {
        k: (
            metrics.silhouette_score(distances, labels, metric="precomputed"),
            metrics.calinski_harabasz_score(points, labels),
            metrics.davies_bouldin_score(points, labels),
        )
        for k, labels in cuts.items()
    }
    return cuts, indices


def run(paths, out, _):
    table = read(paths[0])
    points = table.to_numpy()
    distances = metrics.pairwise_distances(points.astype(np.float32))
    tree = fastcluster.linkage(squareform(distances, checks=False), "ward", preserve_input=False)
    cuts, indices = scored_cuts(points, distances, tree, range(2, 11))
    pd.DataFrame({"cluster": cuts[max(indices, key=indices.get)], **cuts}, table.index).to_csv(out / MAIN)
